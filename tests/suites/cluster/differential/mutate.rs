//! Random edits of a JSON document. They know nothing of Kubernetes, or of what olmkit checks.

use serde_json::{Value, json};

use crate::support::text;

const TEXTS: &[&str] = &[
    "",
    " ",
    "a",
    "A",
    "0",
    "-1",
    "1.5",
    "80",
    "50%",
    "200%",
    "true",
    "None",
    "a b",
    "a.b",
    "a/b",
    "a_b",
    "-a",
    "a-",
    ".",
    "..",
    "../a",
    "/",
    "/a",
    "*",
    "a\nb",
    "é",
    "10.0.0.1",
    "127.0.0.1",
    "1Gi",
    "1GB",
    "https://example.com",
];
const NUMBERS: &[i64] = &[-1, 0, 1, 2, 10, 101, 512, 1000, 65535, 65536, 1_000_000, 2_147_483_647, 2_147_483_648];
const MARKS: &[u8] = b" -_./:+*%()[]{}'\\?!=,A0z";

/// A value of some document, with the key that holds it or its list.
struct Part {
    pointer: String,
    key: String,
    value: Value,
}

pub struct Mutator {
    state: u64,
    /// What edits borrow from.
    parts: Vec<Part>,
}

impl Mutator {
    pub fn new(seed: u64, documents: &[Value]) -> Self {
        Self { state: seed, parts: documents.iter().flat_map(parts).collect() }
    }

    /// SplitMix64.
    fn below(&mut self, bound: usize) -> usize {
        self.state = self.state.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mixed = (self.state ^ (self.state >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
        ((mixed ^ (mixed >> 31)) % bound as u64) as usize
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> Option<T> {
        choices.get(self.below(choices.len().max(1))).cloned()
    }

    /// The index of a document, the larger ones more often.
    pub fn weighted(&mut self, documents: &[&Value]) -> usize {
        let sizes: Vec<usize> = documents.iter().map(|document| document.to_string().len()).collect();
        let mut rest = self.below(sizes.iter().sum());
        sizes.iter().position(|&size| rest.checked_sub(size).map(|less| rest = less).is_none()).unwrap()
    }

    fn borrow(&mut self, suits: impl Fn(&Part) -> bool) -> Option<Value> {
        let suitable: Vec<usize> = (0..self.parts.len()).filter(|&index| suits(&self.parts[index])).collect();
        self.pick(&suitable).map(|index| self.parts[index].value.clone())
    }

    /// Makes one edit, or sometimes two, below `apiVersion` and `kind`. Says what it did.
    pub fn mutate(&mut self, document: &mut Value) -> String {
        let edits = if self.below(5) == 0 { 2 } else { 1 };
        (0..edits).map(|_| self.edit(document)).collect::<Vec<_>>().join("; ")
    }

    fn edit(&mut self, document: &mut Value) -> String {
        let mut places = parts(document);
        places.retain(|part| !["/apiVersion", "/kind", "/metadata"].contains(&part.pointer.as_str()));
        loop {
            let part = &places[self.below(places.len())];
            if self.below(7) == 0 {
                crate::support::kettle::set(document, &part.pointer, json!("~remove"));
                return format!("{} removed", part.pointer);
            }
            if let Some(new) = self.replacement(part).filter(|new| *new != part.value) {
                let change = format!("{} {:.400}", part.pointer, news(&part.value, &new).to_string());
                *document.pointer_mut(&part.pointer).unwrap() = new;
                return change;
            }
        }
    }

    fn replacement(&mut self, part: &Part) -> Option<Value> {
        let same_type = |other: &Part| std::mem::discriminant(&other.value) == std::mem::discriminant(&part.value);
        match (self.below(16), &part.value) {
            (0, _) => self.pick(&[json!(null), json!(true), json!(7), json!(0.5), json!("text"), json!([]), json!({})]),
            (1..=3, _) => self.borrow(|other| other.key == part.key),
            (4, _) => self.borrow(same_type),
            (_, Value::Bool(flag)) => Some(json!(!flag)),
            (_, Value::Number(_)) => self.pick(NUMBERS).map(Value::from),
            (_, Value::String(old)) => self.text(old, &part.key).map(Value::from),
            (_, Value::Array(items)) => self.list(items.clone(), &part.key),
            (_, Value::Object(entries)) => self.map(entries.clone()),
            (_, Value::Null) => None,
        }
    }

    fn text(&mut self, old: &str, key: &str) -> Option<String> {
        let mut chars: Vec<char> = old.chars().collect();
        let at = self.below(chars.len() + 1);
        match self.below(if old.contains(' ') { 24 } else { 9 }) {
            0 | 1 => return self.pick(TEXTS).map(str::to_owned),
            2 => return Some(old.to_uppercase()),
            3 => return Some(format!("{old}{}", "x".repeat(self.pick(&[12, 60, 250])?))),
            4 => chars.truncate(at),
            5 if at < chars.len() => drop(chars.remove(at)),
            5..=7 => chars.insert(at, self.pick(MARKS)?.into()),
            _ => {
                let donor = self.borrow(|other| other.key == key && other.value.is_string())?;
                return self.swap_word(old, text(&donor));
            }
        }
        Some(chars.into_iter().collect())
    }

    /// Replaces a run of letters, of digits or of signs by one of its kind from `donor`.
    fn swap_word(&mut self, old: &str, donor: &str) -> Option<String> {
        let class = |byte: &u8| (byte.is_ascii_alphabetic(), byte.is_ascii_digit(), b"<>=!&|+-*".contains(byte));
        let runs =
            |text: &str| text.as_bytes().chunk_by(|a, b| class(a) == class(b)).map(<[u8]>::to_vec).collect::<Vec<_>>();
        let mut words = runs(old);
        let at = self.below(words.len().max(1));
        let wanted = Some(class(&words.get(at)?[0])).filter(|&wanted| wanted != (false, false, false))?;
        let alike: Vec<_> = runs(donor).into_iter().filter(|word| class(&word[0]) == wanted).collect();
        words[at] = self.pick(&alike)?;
        String::from_utf8(words.concat()).ok()
    }

    fn list(&mut self, mut items: Vec<Value>, key: &str) -> Option<Value> {
        match self.below(5) {
            0 => items.clear(),
            1 => items.reverse(),
            2 => items.push(self.pick(&items)?),
            _ => items.push(self.borrow(|other| other.key == key && !other.value.is_array())?),
        }
        Some(items.into())
    }

    fn map(&mut self, mut entries: serde_json::Map<String, Value>) -> Option<Value> {
        let keys: Vec<String> = entries.keys().cloned().collect();
        match self.below(8) {
            0 => entries.clear(),
            1 | 2 => {
                let old = self.pick(&keys)?;
                // OLM ignores the case of a key, and the server alone does not.
                let new = self.text(&old, "").filter(|new| !new.eq_ignore_ascii_case(&old))?;
                let value = entries.remove(&old)?;
                entries.insert(new, value);
            }
            _ => {
                let key = self.pick(&keys);
                let is_related = |other: &Part| {
                    other.value.as_object().is_some_and(|other| key.as_ref().is_none_or(|key| other.contains_key(key)))
                };
                let donor: Vec<_> = self.borrow(is_related)?.as_object()?.clone().into_iter().collect();
                entries.extend(self.pick(&donor));
            }
        }
        Some(entries.into())
    }
}

/// What `new` has and `old` does not.
fn news(old: &Value, new: &Value) -> Value {
    match (old, new) {
        (Value::Object(old), Value::Object(new)) => {
            new.clone().into_iter().filter(|(key, value)| old.get(key) != Some(value)).collect()
        }
        (Value::Array(old), Value::Array(new)) if new.len() > old.len() => new[old.len()..].into(),
        _ => new.clone(),
    }
}

/// Every value of a document but its root.
fn parts(document: &Value) -> Vec<Part> {
    fn collect(pointer: &str, key: &str, value: &Value, all: &mut Vec<Part>) {
        let entries = value.as_object().into_iter().flatten();
        let entries = entries.map(|(key, child)| (key.replace('~', "~0").replace('/', "~1"), key.as_str(), child));
        let items =
            value.as_array().into_iter().flatten().enumerate().map(|(index, child)| (index.to_string(), key, child));
        for (step, key, child) in entries.chain(items) {
            let pointer = format!("{pointer}/{step}");
            collect(&pointer, key, child, all);
            all.push(Part { pointer, key: key.to_owned(), value: child.clone() });
        }
    }
    let mut all = Vec::new();
    collect("", "", document, &mut all);
    all
}
