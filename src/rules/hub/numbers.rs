//! Names and versions that are written as bare numbers, and so lose digits: YAML reads `4.20` as 4.2.

use crate::finding::Findings;
use crate::finding::fix::Fix;
use crate::finding::rule::Severity;
use crate::olm::Bundle;
use crate::olm::bundle::key;
use crate::olm::properties::{self, MAX_OPENSHIFT_VERSION};
use crate::rules::{BundleContext, Check, Group};
use crate::yaml::{self, Node};

rules! {
    DIGITS_LOST: "bundle-number-loses-digits", Default, Error,
        "`olm.maxOpenShiftVersion`, a channel or the OpenShift range is a bare number that reads as another.",
        "YAML reads `4.20` as 4.2. As `olm.maxOpenShiftVersion` that holds back every upgrade of the cluster. For a \
         channel, which only gets another name, it is a warning, and for the range too outside the hubs' suites. \
         In the CSV's `olm.properties` it is a warning, as only a catalog that opm writes in YAML loses the digit.",
        "put the value in quotes";
}

pub const GROUP: Group = Group { rules: RULES, check: Check::Bundle(check) };

fn check(context: &BundleContext<'_>, findings: &mut Findings) {
    let bundle = context.bundle;
    let of_range = if super::for_openshift(context.options) { Severity::Error } else { Severity::Warning };
    let annotations = [
        (key::CHANNELS, "the channel", Severity::Warning),
        (key::DEFAULT_CHANNEL, "the default channel", Severity::Warning),
        (key::OPENSHIFT_VERSIONS, "the OpenShift range", of_range),
    ];
    let annotations =
        annotations.into_iter().filter_map(|(key, what, severity)| Some((bundle.annotation(key)?, what, severity)));
    // OLM takes the text of the JSON that opm makes of the file (openshift/operator-framework-olm ebb467559,
    // pkg/controller/operators/openshift/helpers.go).
    let properties = bundle.metadata("properties").into_iter().flat_map(Node::items);
    let maximums = properties.filter(|property| property.get("type").str() == MAX_OPENSHIFT_VERSION);
    let maximums = maximums.map(|property| (property.get("value"), "`olm.maxOpenShiftVersion`", Severity::Error));
    for (node, what, severity) in annotations.chain(maximums) {
        if let Some(written) = written_number(bundle, node).filter(|written| *written != node.text()) {
            findings
                .add(
                    &DIGITS_LOST,
                    node,
                    format!("{what} `{written}` is a bare number, and is read as `{}`", node.text()),
                )
                .severity(severity)
                .fix(Fix::safe(format!("quote `{written}`")).set(node, written));
        }
    }
    if let Some(node) = bundle.csv().map(|csv| csv.annotations().get(properties::ANNOTATION))
        && let Some(place) = properties::bare_maximum(node.str())
    {
        let (before, number, after) =
            (&node.str()[..place.start], &node.str()[place.clone()], &node.str()[place.end..]);
        let message =
            format!("`{MAX_OPENSHIFT_VERSION}` `{number}` is a bare number, and loses its last 0 in a YAML catalog");
        findings
            .add(&DIGITS_LOST, node, message)
            .severity(Severity::Warning)
            .fix(Fix::safe(format!("quote `{number}`")).set(node, format!("{before}\"{number}\"{after}")));
    }
}

/// The text of a number in one of the bundle's files.
fn written_number(bundle: &Bundle, node: Node<'_>) -> Option<String> {
    let at = node.as_number().map(|_| node.location())?;
    let file = bundle.files_in("metadata").find(|file| *file.path == *at.path())?;
    let text = yaml::decode(file.bytes()?).ok()?;
    let line = text.lines().nth(at.line()? as usize - 1)?;
    Some(line.chars().skip(at.column()? as usize - 1).take(at.span.length as usize).collect())
}
