//! Go's regular expressions, in which Kubernetes reads a `pattern`.
//!
//! The `regex` crate's dialect differs both ways: it refuses a literal `{` and `\Q`, nests classes, takes `a**`,
//! and has a Unicode `\w`. So a pattern is read by Go's rules here, and respelt for the crate.

use std::fmt::Write;
use std::sync::{Arc, LazyLock, Mutex};

use foldhash::HashMap;
use regex::Regex;

/// The most that counted repeats may multiply to.
const MOST_REPEATS: u32 = 1000;

const POSIX_CLASSES: &str = "alnum alpha ascii blank cntrl digit graph lower print punct space upper word xdigit";

/// Why Go would refuse `pattern`, if it would.
pub fn fault(pattern: &str) -> Option<&'static str> {
    respell(pattern).err()
}

/// Whether `pattern` matches anywhere in `text`; `None` if it cannot be compiled.
pub fn matches(pattern: &str, text: &str) -> Option<bool> {
    const MOST_KEPT: usize = 512;
    static COMPILED: LazyLock<Mutex<HashMap<String, Option<Arc<Regex>>>>> = LazyLock::new(Mutex::default);
    let known = COMPILED.lock().ok()?.get(pattern).cloned();
    let regex = known.or_else(|| {
        let regex = respell(pattern).ok().and_then(|ours| Regex::new(&ours).ok()).map(Arc::new);
        let mut compiled = COMPILED.lock().ok()?;
        if compiled.len() >= MOST_KEPT {
            compiled.clear();
        }
        compiled.insert(pattern.to_owned(), regex.clone());
        Some(regex)
    });
    Some(regex??.is_match(text))
}

type Respelt<T = ()> = Result<T, &'static str>;

fn respell(pattern: &str) -> Respelt<String> {
    let mut reader = PatternReader {
        rest: pattern,
        out: String::with_capacity(pattern.len() * 2),
        operand: None,
        most: 1,
        outer: vec![],
    };
    let mut was_repeat = false;
    while let Some(next) = reader.next() {
        was_repeat = match reader.repeat(next) {
            Some(_) if was_repeat => return Err("one repeat operator follows another"),
            Some(repeat) => reader.apply(repeat).map(|()| true)?,
            None => reader.term(next).map(|()| false)?,
        };
    }
    if reader.outer.is_empty() { Ok(reader.out) } else { Err("a `(` is never closed") }
}

struct PatternReader<'a> {
    rest: &'a str,
    out: String,
    /// How often the last term multiplies its innermost part; `None` when there is nothing to repeat.
    operand: Option<u32>,
    /// The highest such figure in this group, and in each group around it.
    most: u32,
    outer: Vec<u32>,
}

impl PatternReader<'_> {
    fn next(&mut self) -> Option<char> {
        let mut chars = self.rest.chars();
        let next = chars.next();
        self.rest = chars.as_str();
        next
    }

    fn eat(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    fn literal(&mut self, c: char) {
        if regex_syntax::is_meta_character(c) {
            self.out.push('\\');
        }
        self.out.push(c);
    }

    /// The bounds of the repeat that starts with `first`. A `{` that starts none is an ordinary character.
    fn repeat(&mut self, first: char) -> Option<(u32, Option<u32>)> {
        let number = |digits: &str| {
            let is_plain = digits.bytes().all(|b| b.is_ascii_digit()) && (digits == "0" || !digits.starts_with('0'));
            (is_plain && !digits.is_empty()).then(|| digits.parse().unwrap_or(u32::MAX))
        };
        match first {
            '*' => Some((0, None)),
            '+' => Some((1, None)),
            '?' => Some((0, Some(1))),
            '{' => {
                let end = self.rest.find(|c: char| !c.is_ascii_digit() && c != ',')?;
                let (bounds, rest) = (&self.rest[..end], self.rest[end..].strip_prefix('}')?);
                let (least, most) = bounds.split_once(',').unwrap_or((bounds, bounds));
                let bounds = (number(least)?, if most.is_empty() { None } else { Some(number(most)?) });
                self.rest = rest;
                Some(bounds)
            }
            _ => None,
        }
    }

    fn apply(&mut self, (least, most): (u32, Option<u32>)) -> Respelt {
        let inner = self.operand.ok_or("a repeat operator has nothing to repeat")?;
        let times = if most == Some(0) { 1 } else { inner.saturating_mul(most.unwrap_or(least).max(1)) };
        if times > MOST_REPEATS || most.is_some_and(|most| most < least) {
            return Err("a repeat count is out of order or, with the repeats around it, above 1000");
        }
        (self.operand, self.most) = (Some(times), self.most.max(times));
        self.eat("?");
        let _ = match most {
            Some(most) => write!(self.out, "{{{least},{most}}}"),
            None => write!(self.out, "{{{least},}}"),
        };
        Ok(())
    }

    fn term(&mut self, first: char) -> Respelt {
        let before = self.operand.replace(1);
        match first {
            '(' => return self.group(before),
            ')' => {
                self.operand = Some(self.most);
                self.most = self.most.max(self.outer.pop().ok_or("a `)` closes nothing")?);
                self.out.push(')');
            }
            '|' => {
                self.operand = None;
                self.out.push('|');
            }
            '^' | '$' | '.' => self.out.push(first),
            '[' => self.class()?,
            '\\' => self.escape_outside_class()?,
            other => self.literal(other),
        }
        Ok(())
    }

    fn group(&mut self, before: Option<u32>) -> Respelt {
        if ["?=", "?!", "?<=", "?<!"].iter().any(|start| self.rest.starts_with(start)) {
            return Err("Go has no lookahead or lookbehind");
        }
        let mut flags = "";
        if self.eat("?P<") || self.eat("?<") {
            let is_name = |name: &str| !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
            self.rest = self.rest.split_once('>').filter(|(name, _)| is_name(name)).ok_or("a group's name is bad")?.1;
        } else if self.eat("?") {
            const UNKNOWN: &str = "Go does not know what follows a `(?`";
            (flags, self.rest) = self.rest.split_at(self.rest.find(|c| !"imsU-".contains(c)).ok_or(UNKNOWN)?);
            let end = self.next();
            if flags.ends_with('-') || flags.matches('-').count() > 1 || !matches!(end, Some(':' | ')')) {
                return Err(UNKNOWN);
            }
            if end == Some(')') {
                self.operand = before;
                self.out.extend(["(?", flags, ")"].into_iter().filter(|_| !flags.is_empty()));
                return Ok(());
            }
        }
        self.out.extend(["(?", flags, ":"]);
        self.outer.push(std::mem::replace(&mut self.most, 1));
        self.operand = None;
        Ok(())
    }

    fn escape_outside_class(&mut self) -> Respelt {
        let anchors = [("A", r"\A"), ("z", r"\z"), ("b", r"(?-u:\b)"), ("B", r"(?-u:\B)")];
        if let Some((_, ours)) = anchors.into_iter().find(|(letter, _)| self.eat(letter)) {
            self.out.push_str(ours);
        } else if self.eat("Q") {
            let quoted;
            (quoted, self.rest) = self.rest.split_once(r"\E").unwrap_or((self.rest, ""));
            quoted.chars().for_each(|c| self.literal(c));
        } else if !self.escaped_class()? {
            let c = self.escaped_char()?;
            self.literal(c);
        }
        Ok(())
    }

    /// Reads `\d` or `\p{Greek}` after its backslash, if that is what follows.
    fn escaped_class(&mut self) -> Respelt<bool> {
        let Some(letter) = self.rest.chars().next().filter(|c| "dDsSwWpP".contains(*c)) else { return Ok(false) };
        self.next();
        let mut is_negated = letter.is_ascii_uppercase();
        let members = match letter.to_ascii_lowercase() {
            'd' => "0-9".into(),
            's' => r"\t\n\f\r ".into(),
            'w' => "0-9A-Za-z_".into(),
            _ => {
                const UNKNOWN: &str = "Go does not know the class after a `\\p`";
                let name;
                (name, self.rest) =
                    if self.eat("{") { self.rest.split_once('}') } else { self.rest.split_at_checked(1) }
                        .ok_or(UNKNOWN)?;
                is_negated ^= name.starts_with('^');
                let class = format!(r"\p{{{}}}", name.strip_prefix('^').unwrap_or(name));
                if name != "Cs" && (name.contains(['=', ':']) || regex_syntax::parse(&class).is_err()) {
                    return Err(UNKNOWN);
                }
                std::borrow::Cow::from(class)
            }
        };
        self.out.extend([if is_negated { "[^" } else { "[" }, &members, "]"]);
        Ok(true)
    }

    fn escaped_char(&mut self) -> Respelt<char> {
        const UNKNOWN: &str = "it has a backslash escape that Go does not know";
        let is_octal = |c: &u8| (b'0'..=b'7').contains(c);
        let octal = self.rest.bytes().take(3).take_while(is_octal).count();
        let (digits, radix);
        if octal > 1 || self.rest.starts_with('0') {
            ((digits, self.rest), radix) = (self.rest.split_at(octal), 8);
        } else if self.eat("x") {
            let split = if self.eat("{") { self.rest.split_once('}') } else { self.rest.split_at_checked(2) };
            ((digits, self.rest), radix) = (split.ok_or(UNKNOWN)?, 16);
        } else {
            return match self.next().ok_or("it ends in a backslash")? {
                '1'..='9' => Err("Go has no backreferences"),
                c if c.is_ascii() && !c.is_ascii_alphanumeric() => Ok(c),
                c => "afnrtv".find(c).map(|index| char::from(b"\x07\x0C\n\r\t\x0B"[index])).ok_or(UNKNOWN),
            };
        }
        let code = u32::from_str_radix(digits, radix).ok().filter(|&code| code <= char::MAX.into());
        Ok(char::from_u32(code.ok_or(UNKNOWN)?).unwrap_or(char::REPLACEMENT_CHARACTER))
    }

    fn class(&mut self) -> Respelt {
        let open = if self.eat("^") { "[^" } else { "[" };
        self.out.push_str(open);
        // A `]` in first place is a member.
        loop {
            self.class_member()?;
            if self.eat("]") {
                self.out.push(']');
                return Ok(());
            }
        }
    }

    fn class_member(&mut self) -> Respelt {
        if let Some((name, rest)) = self.rest.strip_prefix("[:").and_then(|rest| rest.split_once(":]")) {
            if !POSIX_CLASSES.split(' ').any(|known| known == name.strip_prefix('^').unwrap_or(name)) {
                return Err("Go does not know the class after a `[:`");
            }
            self.out.extend(["[:", name, ":]"]);
            self.rest = rest;
            return Ok(());
        }
        let start = self.rest;
        if self.eat("\\") && self.escaped_class()? {
            return Ok(());
        }
        self.rest = start;
        let low = self.class_char()?;
        self.literal(low);
        if !self.rest.starts_with("-]") && self.eat("-") {
            let high = self.class_char()?;
            if high < low {
                return Err("a range of characters runs backwards");
            }
            self.out.push('-');
            self.literal(high);
        }
        Ok(())
    }

    fn class_char(&mut self) -> Respelt<char> {
        match self.next().ok_or("a `[` is never closed")? {
            '\\' => self.escaped_char(),
            c => Ok(c),
        }
    }
}
