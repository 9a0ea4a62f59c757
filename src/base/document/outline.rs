//! Finds where each value of a RON text stands. The `ron` crate keeps no places once it has parsed.
//!
//! The scan is lenient: it refuses only repeated keys and what is past its limits, and leaves syntax to `ron`.

use std::{collections::BTreeMap, ops::Range};

const MAX_DEPTH: usize = 16;
const MAX_KEY_BYTES: usize = 256;
/// A learner's memory has the most, with one for each position of its game.
const MAX_ITEMS: usize = 10_000;

/// Dotted keys with the byte ranges of their values. List and tuple items are keyed by index.
#[derive(Clone, Debug, Default)]
pub(super) struct Outline {
    spans: BTreeMap<String, Range<usize>>,
    groups: BTreeMap<String, Group>,
}

/// What stands between one pair of brackets.
#[derive(Clone, Debug, Default)]
pub(super) struct Group {
    /// The dotted key of each item that has a name, and where that name starts.
    pub entries: Vec<(String, usize)>,
    pub has_unnamed_items: bool,
    pub ends_with_comma: bool,
}

pub(super) struct SyntaxFlaw {
    pub offset: usize,
    pub problem: String,
    pub remedy: &'static str,
}

impl Outline {
    pub fn scan(text: &str) -> Result<Self, SyntaxFlaw> {
        let mut scanner = Scanner { text, at: 0, outline: Self::default() };
        scanner.skip_blank();
        // `#![enable(…)]` lines.
        while scanner.peek() == Some(b'#') {
            scanner.skip_past("]");
            scanner.skip_blank();
        }
        scanner.value(String::new(), 0)?;
        Ok(scanner.outline)
    }

    pub fn span(&self, key: &str) -> Option<Range<usize>> {
        self.spans.get(key).cloned()
    }

    pub fn group(&self, key: &str) -> Option<&Group> {
        self.groups.get(key)
    }

    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.spans.keys().map(String::as_str)
    }

    pub fn last_end_before(&self, offset: usize) -> Option<usize> {
        self.spans.values().map(|span| span.end).filter(|&end| end <= offset).max()
    }

    /// Whether `offset` splits one word, as between `156` and `mm`.
    pub fn is_inside_word(&self, offset: usize) -> bool {
        let Some((key, span)) = self.key_at(offset).and_then(|key| self.spans.get_key_value(key)) else { return false };
        let prefix = format!("{key}.");
        let has_items = key.is_empty() || self.keys().any(|other| other.starts_with(&prefix));
        !has_items && offset > span.start
    }

    /// The key of the innermost value around `offset`.
    pub fn key_at(&self, offset: usize) -> Option<&str> {
        let around = self.spans.iter().filter(|(_, span)| (span.start..=span.end).contains(&offset));
        around.min_by_key(|(_, span)| span.len()).map(|(key, _)| key.as_str())
    }
}

struct Scanner<'a> {
    text: &'a str,
    at: usize,
    outline: Outline,
}

impl<'a> Scanner<'a> {
    fn rest(&self) -> &'a [u8] {
        self.text.as_bytes().get(self.at..).unwrap_or_default()
    }

    fn peek(&self) -> Option<u8> {
        self.rest().first().copied()
    }

    fn skip_past(&mut self, end: &str) {
        while self.peek().is_some() && !self.rest().starts_with(end.as_bytes()) {
            self.at += 1;
        }
        self.at = (self.at + end.len()).min(self.text.len());
    }

    fn skip_blank(&mut self) {
        loop {
            match self.rest() {
                [b'/', b'/', ..] => self.skip_past("\n"),
                [b'/', b'*', ..] => self.skip_past("*/"),
                [byte, ..] if byte.is_ascii_whitespace() => self.at += 1,
                _ => return,
            }
        }
    }

    /// Reads a string, a number or a name; nothing if a bracket or a separator comes first.
    fn atom(&mut self) -> &'a str {
        let start = self.at;
        if self.peek() == Some(b'"') {
            self.at += 1;
            while let Some(byte) = self.peek() {
                self.at = (self.at + if byte == b'\\' { 2 } else { 1 }).min(self.text.len());
                if byte == b'"' {
                    break;
                }
            }
        } else {
            while self.peek().is_some_and(|byte| !byte.is_ascii_whitespace() && !b"()[]{},:\"/".contains(&byte)) {
                self.at += 1;
            }
        }
        self.text.get(start..self.at).unwrap_or_default()
    }

    fn value(&mut self, key: String, depth: usize) -> Result<(), SyntaxFlaw> {
        let start = self.at;
        let flaw = |problem, remedy| Err(SyntaxFlaw { offset: start, problem, remedy });
        if depth > MAX_DEPTH {
            return flaw(format!("brackets nest deeper than the limit of {MAX_DEPTH}"), "close the open brackets");
        }
        if key.len() > MAX_KEY_BYTES {
            return flaw(format!("a key is longer than the limit of {MAX_KEY_BYTES} bytes"), "shorten it");
        }
        if self.outline.spans.contains_key(&key) {
            return flaw(format!("`{key}` is given twice"), "remove one of the two");
        }
        self.atom();
        let atom_end = self.at;
        self.skip_blank();
        if matches!(self.peek(), Some(b'(' | b'[' | b'{')) {
            self.at += 1;
            self.items(&key, depth)?;
        } else {
            self.at = atom_end;
        }
        self.outline.spans.insert(key, start..self.at);
        Ok(())
    }

    fn items(&mut self, parent: &str, depth: usize) -> Result<(), SyntaxFlaw> {
        // Unnamed items get keys that no name can clash with once a sibling has a name.
        let mut index = 0;
        let mut group = Group::default();
        while let Some(byte) = {
            self.skip_blank();
            self.peek()
        } {
            if b")]},:/".contains(&byte) {
                self.at += 1;
                group.ends_with_comma |= byte == b',';
                if b")]}".contains(&byte) {
                    break;
                }
                continue;
            }
            let start = self.at;
            if index == MAX_ITEMS {
                let problem = format!("these brackets hold more than the limit of {MAX_ITEMS} items");
                return Err(SyntaxFlaw { offset: start, problem, remedy: "check that this is the right file" });
            }
            let word = self.atom();
            self.skip_blank();
            let is_named = self.peek() == Some(b':');
            let name = if is_named {
                self.at += 1;
                self.skip_blank();
                word.trim_matches('"').to_owned()
            } else {
                self.at = start;
                if group.entries.is_empty() { index.to_string() } else { format!("#{index}") }
            };
            let key = if parent.is_empty() { name } else { format!("{parent}.{name}") };
            group.entries.extend(is_named.then(|| (key.clone(), start)));
            group.has_unnamed_items |= !is_named;
            group.ends_with_comma = false;
            index += 1;
            self.value(key, depth + 1)?;
        }
        self.outline.groups.insert(parent.to_owned(), group);
        Ok(())
    }
}
