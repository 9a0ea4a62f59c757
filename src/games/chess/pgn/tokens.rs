//! Splits PGN into the tags and words of its main line, and passes over comments and variations.

use std::{
    io::{
        BufRead, {self},
    },
    iter::Peekable,
};

const MAX_TOKEN_BYTES: usize = 4096;

pub(super) enum Token {
    Tag(String, String),
    Word(String),
}

pub(super) enum PgnFlaw {
    Unreadable(io::Error),
    NoText,
    /// Both with the line on which it opens.
    OpenComment(usize),
    OpenVariation(usize),
}

/// It reads UTF-8 a byte at a time, since all that it looks for is ASCII.
pub(super) struct Tokens<R: BufRead> {
    bytes: Peekable<io::Bytes<R>>,
    /// The line of the last token.
    pub line: usize,
    /// The line of the last comment that had a `{` inside, and so may have swallowed moves.
    pub doubtful_comment: Option<usize>,
    previous: u8,
    /// The last word read the bracket that opens a variation.
    opens_variation: bool,
}

impl<R: BufRead> Tokens<R> {
    pub fn new(text: R) -> Self {
        Self {
            bytes: text.bytes().peekable(),
            line: 1,
            doubtful_comment: None,
            previous: b'\n',
            opens_variation: false,
        }
    }

    pub fn next(&mut self) -> Result<Option<Token>, PgnFlaw> {
        let mut depth = usize::from(std::mem::take(&mut self.opens_variation));
        let mut opened_on = self.line;
        while let (starts_line, Some(byte)) = (is_line_end(self.previous), self.take_byte()?) {
            match byte {
                b'{' => self.skip_comment()?,
                b';' => self.skip_line()?,
                b'%' if starts_line => self.skip_line()?,
                b'(' => {
                    if depth == 0 {
                        opened_on = self.line;
                    }
                    depth += 1;
                }
                b')' if depth > 0 => depth -= 1,
                b'[' if depth > 0 && starts_line => break,
                _ if depth > 0 || byte.is_ascii_whitespace() || byte == 0x1A => {}
                b'[' => {
                    if let Some(tag) = self.tag(starts_line)? {
                        return Ok(Some(tag));
                    }
                }
                _ => return self.word(byte).map(Some),
            }
        }
        if depth > 0 { Err(PgnFlaw::OpenVariation(opened_on)) } else { Ok(None) }
    }

    pub fn skip_line(&mut self) -> Result<(), PgnFlaw> {
        self.take_until(is_line_end).map(drop)
    }

    fn peek(&mut self) -> Result<Option<u8>, PgnFlaw> {
        if let Some(Err(error)) = self.bytes.next_if(Result::is_err) {
            return Err(PgnFlaw::Unreadable(error));
        }
        match self.bytes.peek() {
            Some(Ok(0)) => Err(PgnFlaw::NoText),
            Some(Ok(byte)) => Ok(Some(*byte)),
            _ => Ok(None),
        }
    }

    fn take_byte(&mut self) -> Result<Option<u8>, PgnFlaw> {
        let Some(byte) = self.peek()? else { return Ok(None) };
        self.bytes.next();
        self.line += usize::from(byte == b'\r' || (byte == b'\n' && self.previous != b'\r'));
        self.previous = byte;
        Ok(Some(byte))
    }

    /// Reads up to a byte that `ends` accepts, and keeps no more than a token's worth.
    fn take_until(&mut self, mut ends: impl FnMut(u8) -> bool) -> Result<Vec<u8>, PgnFlaw> {
        let mut taken = Vec::new();
        while self.peek()?.is_some_and(|byte| !ends(byte)) {
            let byte = self.take_byte()?;
            if taken.len() < MAX_TOKEN_BYTES {
                taken.extend(byte);
            }
        }
        Ok(taken)
    }

    /// A comment that runs into the next game's tags, or over moves into another comment, was never closed.
    fn skip_comment(&mut self) -> Result<(), PgnFlaw> {
        let opened_on = self.line;
        let mut has_moves = false;
        loop {
            let part = self.take_until(|byte| is_line_end(byte) || b"{}".contains(&byte))?;
            if self.line > opened_on && is_tag(&part) {
                return Err(PgnFlaw::OpenComment(opened_on));
            }
            has_moves |= has_move_number(&part);
            match self.take_byte()? {
                Some(b'}') => return Ok(()),
                Some(b'{') if has_moves => return Err(PgnFlaw::OpenComment(opened_on)),
                Some(b'{') => self.doubtful_comment = Some(opened_on),
                Some(_) => {}
                None => return Err(PgnFlaw::OpenComment(opened_on)),
            }
        }
    }

    /// None for a remark in square brackets, such as `[#]` or `[2. f4]`.
    fn tag(&mut self, starts_line: bool) -> Result<Option<Token>, PgnFlaw> {
        let mut is_quoted = false;
        let mut is_escaped = false;
        let tag = self.take_until(|byte| {
            is_quoted ^= byte == b'"' && !is_escaped;
            is_escaped = byte == b'\\' && !is_escaped;
            is_line_end(byte) || (byte == b']' && !is_quoted)
        })?;
        if self.peek()? == Some(b']') {
            self.take_byte()?;
        }
        let tag = String::from_utf8_lossy(&tag);
        if !tag.trim_start().starts_with(char::is_alphabetic) || !(starts_line || tag.contains('"')) {
            return Ok(None);
        }
        let (key, value) = tag.split_once('"').unwrap_or((&tag, ""));
        let value = value.rsplit_once('"').map_or(value, |(quoted, _)| quoted);
        Ok(Some(Token::Tag(key.trim().to_owned(), value.trim().to_owned())))
    }

    fn word(&mut self, first: u8) -> Result<Token, PgnFlaw> {
        let mut word = vec![first];
        word.extend(self.take_until(|byte| byte.is_ascii_whitespace() || b"{(;[$".contains(&byte))?);
        if matches!(&word[..], b"1" | b"0" | b"1/2" | b"\xC2\xBD") {
            // A result may have spaces round its dash.
            self.take_until(|byte| byte != b' ')?;
            if self.peek()? == Some(b'-') {
                word.extend(self.take_byte()?);
                self.take_until(|byte| byte != b' ')?;
                word.extend(self.take_until(|byte| byte.is_ascii_whitespace())?);
            }
        } else if matches!(word.last(), Some(b'1' | b'8')) && self.peek()? == Some(b'(') {
            // `e8(Q)` is a promotion, and anything else there a variation.
            self.take_byte()?;
            let inside = self.take_until(|byte| !byte.is_ascii_uppercase() && byte.is_ascii())?;
            self.opens_variation = inside.is_empty() || self.peek()? != Some(b')');
            if !self.opens_variation {
                word.extend(inside.into_iter().chain(self.take_until(|byte| byte.is_ascii_whitespace())?));
            }
        }
        // Files that were joined end to end keep their byte order marks.
        Ok(Token::Word(String::from_utf8_lossy(&word).replace('\u{FEFF}', "")))
    }
}

fn is_line_end(byte: u8) -> bool {
    matches!(byte, b'\r' | b'\n')
}

/// A whole line such as `[Event "Club night"]`.
fn is_tag(line: &[u8]) -> bool {
    let line = line.trim_ascii();
    line.starts_with(b"[") && line.get(1).is_some_and(u8::is_ascii_uppercase) && line.ends_with(b"\"]")
}

fn has_move_number(text: &[u8]) -> bool {
    text.split(u8::is_ascii_whitespace).any(|word| {
        let digits = word.iter().take_while(|byte| byte.is_ascii_digit()).count();
        digits > 0 && word.get(digits) == Some(&b'.') && !word.get(digits + 1).is_some_and(u8::is_ascii_digit)
    })
}
