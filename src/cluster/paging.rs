//! Lists, a page at a time. Only one page of text and one decoded object are ever held.

use std::fmt;

use http::StatusCode;
use serde::de::{DeserializeSeed, Deserializer, Error as _, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::Value;

use super::client::{Answer, Client, JSON, RequestFailure};
use super::path::escape;

pub const PAGE_ITEMS: usize = 500;
/// For kinds whose objects may have hundreds of kilobytes each.
pub const LARGE_ITEMS: usize = 100;
const RESTARTS: usize = 3;
/// Ends a list that a broken server would never end.
const MOST_PAGES: usize = 100_000;

impl Client {
    /// Folds every object at `path`, which may have a query, into what `start` gives.
    ///
    /// The result is of one snapshot: when the server lets that expire, the fold starts again.
    pub fn fold<T>(&self, path: &str, start: impl Fn() -> T, add: impl FnMut(&mut T, Value)) -> Answer<T> {
        self.fold_pages(path, PAGE_ITEMS, start, add)
    }

    /// Like [`Self::fold`], in pages of `items`.
    pub fn fold_pages<T>(
        &self,
        path: &str,
        items: usize,
        start: impl Fn() -> T,
        mut add: impl FnMut(&mut T, Value),
    ) -> Answer<T> {
        let mut restarts = 0;
        loop {
            let mut state = start();
            match self.each(path, items, &mut |object| add(&mut state, object)) {
                Err(failure) if failure.is(StatusCode::GONE) && restarts < RESTARTS => restarts += 1,
                outcome => return outcome.map(|()| state),
            }
        }
    }

    /// What `keep` makes of each object at `path`.
    pub fn list<T>(&self, path: &str, keep: impl Fn(Value) -> T) -> Answer<Vec<T>> {
        self.fold(path, Vec::new, |kept, object| kept.push(keep(object)))
    }

    fn each(&self, path: &str, mut limit: usize, visit: &mut dyn FnMut(Value)) -> Answer<()> {
        let separator = if path.contains('?') { '&' } else { '?' };
        let mut resume = String::new();
        for _ in 0..MOST_PAGES {
            let bytes = match self.get_bytes(&format!("{path}{separator}limit={limit}{resume}"), JSON) {
                Err(RequestFailure::TooLarge) if limit > 4 => {
                    limit /= 5;
                    continue;
                }
                answer => answer?,
            };
            let token = serde_json::Deserializer::from_slice(&bytes)
                .deserialize_map(ListPage(visit))
                .map_err(|error| RequestFailure::Malformed(error.to_string()))?;
            // A short or empty page is not the end; only the missing token is.
            if token.is_empty() {
                return Ok(());
            }
            let next = format!("&continue={}", escape(&token));
            if next == resume {
                break;
            }
            resume = next;
        }
        Err(RequestFailure::Malformed("the list never ends".to_owned()))
    }
}

/// Hands over each item of a page, and gives the page's continue token.
struct ListPage<'a>(&'a mut dyn FnMut(Value));

impl<'de> Visitor<'de> for ListPage<'_> {
    type Value = String;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a page of objects")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<String, A::Error> {
        let (mut items, mut metadata) = (None, Value::Null);
        while let Some(key) = map.next_key::<String>()? {
            match key.as_str() {
                "items" => items = Some(map.next_value_seed(Items(self.0))?),
                "metadata" => metadata = map.next_value()?,
                _ => drop(map.next_value::<IgnoredAny>()?),
            }
        }
        items.ok_or_else(|| A::Error::missing_field("items"))?;
        Ok(metadata["continue"].as_str().unwrap_or_default().to_owned())
    }
}

struct Items<'a>(&'a mut dyn FnMut(Value));

impl<'de> DeserializeSeed<'de> for Items<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Items<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list of objects")
    }

    /// Go writes an empty list as `null`.
    fn visit_unit<E>(self) -> Result<(), E> {
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        while let Some(object) = items.next_element()? {
            (self.0)(Value::Object(object));
        }
        Ok(())
    }
}
