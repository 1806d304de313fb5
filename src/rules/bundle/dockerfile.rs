//! The labels of `bundle.Dockerfile` against the annotations.

use crate::finding::Findings;
use crate::olm::bundle::key;
use crate::rules::{BundleContext, Check, Group, fixes};
use crate::yaml::{self, Span};

rules! {
    LABEL_MISMATCH: "bundle-dockerfile-label", Default, Warning,
        "A label in `bundle.Dockerfile` differs from the annotation with the same key, or is missing.",
        "Some tools read the image's labels and others the annotations, so they disagree about the package, the \
         channels or the OpenShift releases.",
        "give the label the annotation's value";
}

pub const GROUP: Group = Group { rules: RULES, check: Check::Bundle(check) };

const KEYS: [&str; 7] = [
    key::MEDIA_TYPE,
    key::MANIFESTS,
    key::METADATA,
    key::PACKAGE,
    key::CHANNELS,
    key::DEFAULT_CHANNEL,
    key::OPENSHIFT_VERSIONS,
];

#[derive(Debug, PartialEq)]
pub struct Label {
    pub key: String,
    pub value: String,
    pub line: u32,
}

fn check(context: &BundleContext<'_>, findings: &mut Findings) {
    let bundle = context.bundle;
    let (Some(file), Some(annotations)) = (bundle.file("bundle.Dockerfile"), bundle.metadata("annotations")) else {
        return;
    };
    let Some(Ok(text)) = file.bytes().map(yaml::decode) else {
        return findings.not_checked(format!("the labels in {}", file.path.display()), "it cannot be read as text");
    };
    let labels = labels(&text);
    for key in KEYS {
        let annotation = annotations.get(key);
        let wanted = annotation.text();
        match labels.iter().rfind(|label| label.key == key) {
            // A build argument is known only when the image is built.
            Some(label) if label.value != wanted && !label.value.contains('$') => {
                let other = if annotation.exists() { format!("`{wanted}`") } else { "absent".to_owned() };
                let message = format!("the label `{key}` is `{}`, but the annotation is {other}", label.value);
                findings
                    .add(&LABEL_MISMATCH, file.location(Span { line: label.line, column: 1, length: 0 }), message)
                    .related(annotation, "the annotations")
                    .fix(fixes::label(file, Some(label.line), key, &wanted));
            }
            // The catalog pipelines add the OpenShift label themselves.
            None if !wanted.is_empty() && key != key::OPENSHIFT_VERSIONS => {
                findings
                    .add(&LABEL_MISMATCH, file, format!("the Dockerfile has no label `{key}`"))
                    .fix(fixes::label(file, None, key, &wanted));
            }
            _ => {}
        }
    }
}

pub fn labels(dockerfile: &str) -> Vec<Label> {
    let mut labels = Vec::new();
    let mut lines = (1..).zip(dockerfile.lines()).filter(|(_, text)| !text.trim().is_empty() && !is_comment(text));
    while let Some((line, first)) = lines.next() {
        let mut instruction = first.trim().to_owned();
        while instruction.ends_with('\\') {
            instruction.pop();
            instruction.push_str(lines.next().map_or("", |(_, text)| text.trim_end()));
        }
        match words(&instruction).as_slice() {
            [name, key, value @ ..] if name.eq_ignore_ascii_case("label") && !key.contains('=') => {
                labels.push(Label { key: key.clone(), value: value.join(" "), line });
            }
            [name, pairs @ ..] if name.eq_ignore_ascii_case("label") => {
                let pairs = pairs.iter().filter_map(|pair| pair.split_once('='));
                labels.extend(pairs.map(|(key, value)| Label { key: key.to_owned(), value: value.to_owned(), line }));
            }
            _ => {}
        }
    }
    labels
}

fn is_comment(line: &str) -> bool {
    line.trim_start().starts_with('#')
}

/// Splits at spaces outside quotes, and removes the quotes and escapes.
fn words(instruction: &str) -> Vec<String> {
    let (mut words, mut word, mut quote) = (Vec::new(), String::new(), None);
    let mut chars = instruction.chars();
    while let Some(c) = chars.next() {
        match c {
            '\\' if quote != Some('\'') => word.extend(chars.next()),
            '"' | '\'' if quote.is_none() => quote = Some(c),
            _ if quote == Some(c) => quote = None,
            _ if quote.is_none() && c.is_whitespace() => words.push(std::mem::take(&mut word)),
            _ => word.push(c),
        }
    }
    words.push(word);
    words.retain(|word| !word.is_empty());
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn labels_are_read_in_each_of_their_forms() {
        let text = "FROM scratch\r\n# LABEL no=1\r\nlabel a=\"x y\" \\\r\n  # between\r\n\t'b'==4\r\nLABEL c old form\nLABEL d=\\";
        let read: Vec<_> = labels(text).into_iter().map(|l| format!("{}:{}:{}", l.line, l.key, l.value)).collect();
        assert_eq!(read, ["3:a:x y", "3:b:=4", "6:c:old form", "7:d:"]);
    }
}
