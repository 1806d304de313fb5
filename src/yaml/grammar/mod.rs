//! YAML as go-yaml v2 reads it, which is neither YAML 1.1 nor 1.2, nor what libyaml reads today.
//!
//! Source: go.yaml.in/yaml/v2 v2.4.4, scannerc.go and parserc.go. That reader queues tokens, because any node may
//! turn out to be a key. JSON has only scalar keys, so this one looks past one scalar and needs no queue.

mod block;
mod cursor;
mod flow;
mod properties;
mod scalars;

use std::borrow::Cow;
use std::sync::LazyLock;

use foldhash::HashMap;
use regex::Regex;

use super::build::Builder;
use super::{Leniency, Span, SyntaxError};
use cursor::Cursor;
use properties::AnchorAndTag;

type Parsed<T = ()> = Result<T, SyntaxError>;

/// The indentation of what holds a document's root.
const TOP: isize = -1;

/// The most characters from the start of a key to its colon.
const KEY_LENGTH: usize = 1024;

struct Reader<'a, 'b> {
    at: Cursor<'a>,
    builder: &'b mut Builder,
    /// The number of each anchor's latest definition.
    anchors: HashMap<&'a str, usize>,
    anchors_seen: usize,
}

/// What may be a key. It has been read, and is not yet in the tree.
enum Leaf<'a> {
    Scalar { text: Cow<'a, str>, is_plain: bool, span: Span },
    Alias { name: &'a str, span: Span },
}

/// Adds the document in `text`, which starts at `origin` and is all that lies between two `---` lines.
pub fn read(text: &str, origin: Span, builder: &mut Builder) -> Parsed {
    let text = cursor::with_uniform_breaks(text);
    Reader { at: Cursor::new(&text, origin), builder, anchors: HashMap::default(), anchors_seen: 0 }.documents()
}

impl<'a> Reader<'a, '_> {
    /// go-yaml reads the first document and stops. What follows its end is read here too, and marked.
    fn documents(&mut self) -> Parsed {
        self.at.skip_filler(false);
        if self.at.starts_directive() {
            return Err(self.at.error("Kubernetes reads no `%` directives", "remove this line"));
        }
        if self.at.is_marker("...") {
            return Err(self.at.error("this `...` ends no document", "remove this line"));
        }
        if self.at.is_marker("---") {
            self.at.pass_marker();
        }
        let mut has_ended = false;
        loop {
            let start = self.at.span(1);
            self.block_node(TOP)?;
            if self.builder.end_document(start)? && has_ended {
                self.builder.note(Leniency::AfterEnd, start);
            }
            self.anchors.clear();
            has_ended = true;
            self.pass_document_end()?;
            if self.at.is_done() {
                return Ok(());
            }
        }
    }

    fn pass_document_end(&mut self) -> Parsed {
        static DIRECTIVE: LazyLock<Option<Regex>> = LazyLock::new(|| {
            Regex::new(r"^%(YAML[ \t]+[0-9]{1,2}\.[0-9]{1,2}|TAG[ \t]+!([\w-]*!)?[ \t]+\S+)[ \t]*(#.*)?$").ok()
        });
        self.at.skip_filler(false);
        let is_directive = |line| DIRECTIVE.as_ref().is_some_and(|form| form.is_match(line));
        if self.at.starts_directive() && !is_directive(self.at.rest_of_line()) {
            return Err(self.at.error("a line cannot start with `%`", "indent it, quote it, or remove it"));
        }
        if !self.at.ends_document() {
            return Err(self.at.stray().unwrap_or_else(|| {
                let help = "indent it like the lines above, or start a new document with `---`";
                self.at.error("the document has ended above, and Kubernetes would drop this without a word", help)
            }));
        }
        while self.at.ends_document() && !self.at.is_done() {
            if self.at.starts_directive() {
                self.at.advance(self.at.rest_of_line().len());
            } else {
                self.at.pass_marker();
            }
            self.at.skip_filler(false);
        }
        Ok(())
    }

    /// The scalar or alias that starts here, if one does. `parent` is the indentation of the block that holds it.
    fn leaf(&mut self, parent: isize, in_flow: bool) -> Parsed<Option<Leaf<'a>>> {
        let start = self.at.span(0);
        let (text, is_plain, span) = match self.at.byte() {
            b'*' => {
                let name = self.at.anchor_name()?;
                return Ok(Some(Leaf::Alias { name, span: self.at.span_from(start) }));
            }
            b'"' | b'\'' => (self.at.quoted()?, false, self.at.span_from(start)),
            _ if self.at.starts_plain(in_flow) => {
                let (text, length) = self.at.plain(parent, in_flow)?;
                (text, true, Span { length, ..start })
            }
            _ => return Ok(None),
        };
        Ok(Some(Leaf::Scalar { text, is_plain, span }))
    }

    fn add(&mut self, leaf: Option<Leaf<'a>>, properties: &AnchorAndTag<'a>, place: Span) -> Parsed {
        match leaf.unwrap_or(Leaf::Scalar { text: Cow::Borrowed(""), is_plain: true, span: place }) {
            Leaf::Scalar { text, is_plain, span } => {
                let anchor = self.define(properties);
                self.builder.scalar(&text, is_plain, properties.tag.as_deref(), anchor, span)
            }
            Leaf::Alias { span, .. } if !properties.is_empty() => {
                Err(SyntaxError::new(span, "an alias cannot have an anchor or a tag", "remove it"))
            }
            Leaf::Alias { name, span } => match self.anchors.get(name) {
                Some(&anchor) => self.builder.alias(anchor, span),
                None => {
                    let help = "define it earlier in the same document; if the `*` is meant as text, quote the value";
                    Err(SyntaxError::new(span, format!("no anchor is named `{name}`"), help))
                }
            },
        }
    }

    fn add_null(&mut self, place: Span) -> Parsed {
        self.builder.scalar("", true, None, 0, place)
    }

    fn open(&mut self, is_map: bool, properties: &AnchorAndTag<'a>, span: Span) -> Parsed {
        let anchor = self.define(properties);
        self.builder.start(is_map, anchor, span)
    }

    /// The number for the node's anchor; 0 without one.
    fn define(&mut self, properties: &AnchorAndTag<'a>) -> usize {
        let Some(name) = properties.anchor else { return 0 };
        self.anchors_seen += 1;
        self.anchors.insert(name, self.anchors_seen);
        self.anchors_seen
    }
}
