//! Reads PGN as people have it, one game at a time.

use std::{
    io::{self, BufRead},
    iter::Peekable,
};

use cozy_chess::Color;

use crate::{
    document::{InputError, files::decode},
    games::chess::{
        Ending, Game,
        notation::{numbered, parse_fen, parse_move},
    },
};

const MAX_TOKEN_BYTES: usize = 4096;
const MAX_TAGS: usize = 100;
const MAX_PLIES: usize = 20_000;

enum Token {
    Tag(String, String),
    Word(String),
}

/// The games of a PGN text. It ends after the first error.
pub struct Games<R: BufRead> {
    name: String,
    bytes: Peekable<io::Bytes<R>>,
    line: usize,
    previous: u8,
    /// A token that belongs to the next game.
    held: Option<Token>,
    /// The last word read the bracket that opens a variation.
    opens_variation: bool,
    count: usize,
    has_failed: bool,
}

impl<R: BufRead> Games<R> {
    pub fn new(name: &str, text: R) -> Self {
        Self {
            name: name.to_owned(),
            bytes: text.bytes().peekable(),
            line: 1,
            previous: b'\n',
            held: None,
            opens_variation: false,
            count: 0,
            has_failed: false,
        }
    }

    fn error(&self, line: usize, problem: impl std::fmt::Display, remedy: &str) -> InputError {
        InputError::new(format!("game {}, {problem}", self.count), remedy).at(format!("{}:{line}", self.name))
    }

    fn peek(&mut self) -> Result<Option<u8>, InputError> {
        // Dropping zero bytes reads the moves of UTF-16 too.
        while self.bytes.next_if(|byte| matches!(byte, Ok(0))).is_some() {}
        match self.bytes.peek() {
            Some(Err(error)) => {
                Err(InputError::new(format!("cannot read it: {error}"), "check the path").at(&self.name))
            }
            Some(Ok(byte)) => Ok(Some(*byte)),
            None => Ok(None),
        }
    }

    fn take_byte(&mut self) -> Result<Option<u8>, InputError> {
        let Some(byte) = self.peek()? else { return Ok(None) };
        self.bytes.next();
        self.line += usize::from(byte == b'\r' || (byte == b'\n' && self.previous != b'\r'));
        self.previous = byte;
        Ok(Some(byte))
    }

    /// Reads up to a byte that `ends` accepts, and keeps no more than a token's worth.
    fn take_until(&mut self, mut ends: impl FnMut(u8) -> bool) -> Result<Vec<u8>, InputError> {
        let mut taken = Vec::new();
        while self.peek()?.is_some_and(|byte| !ends(byte)) {
            let byte = self.take_byte()?;
            taken.extend(byte.filter(|_| taken.len() < MAX_TOKEN_BYTES));
        }
        Ok(taken)
    }

    /// The next tag or word of the main line.
    fn token(&mut self) -> Result<Option<Token>, InputError> {
        let (mut depth, mut opened_on) = (usize::from(std::mem::take(&mut self.opens_variation)), self.line);
        while let (starts_line, Some(byte)) = (is_line_end(self.previous), self.take_byte()?) {
            match byte {
                b'{' => {
                    let line = self.line;
                    self.take_until(|byte| byte == b'}')?;
                    self.take_byte()?
                        .ok_or_else(|| self.error(line, "this comment is never closed", "end it with }"))?;
                }
                b';' => drop(self.take_until(is_line_end)?),
                b'%' if starts_line => drop(self.take_until(is_line_end)?),
                b'(' => (depth, opened_on) = (depth + 1, if depth == 0 { self.line } else { opened_on }),
                b')' if depth > 0 => depth -= 1,
                b'[' if depth > 0 && starts_line => break,
                _ if depth > 0 || byte.is_ascii_whitespace() || byte == 0x1A => {}
                b'[' => {
                    let (mut is_quoted, mut is_escaped) = (false, false);
                    let tag = decode(&self.take_until(|byte| {
                        is_quoted ^= byte == b'"' && !is_escaped;
                        is_escaped = byte == b'\\' && !is_escaped;
                        is_line_end(byte) || (byte == b']' && !is_quoted)
                    })?);
                    self.take_byte()?;
                    let (key, value) = tag.split_once('"').unwrap_or((&tag, ""));
                    return Ok(Some(Token::Tag(
                        key.trim().to_owned(),
                        value.rsplit_once('"').map_or(value, |(quoted, _)| quoted).trim().to_owned(),
                    )));
                }
                _ => {
                    let mut word = vec![byte];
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
                        let inside = self.take_until(|byte| !b"QRBN".contains(&byte))?;
                        self.opens_variation = inside.len() != 1 || self.peek()? != Some(b')');
                        if !self.opens_variation {
                            word.extend(inside.into_iter().chain(self.take_until(|byte| byte.is_ascii_whitespace())?));
                        }
                    }
                    let word = word.strip_prefix(b"\xFF\xFE").or(word.strip_prefix(b"\xFE\xFF")).unwrap_or(&word);
                    return Ok(Some(Token::Word(decode(word))));
                }
            }
        }
        if depth > 0 {
            return Err(self.error(opened_on, "this variation is never closed", "end it with )"));
        }
        Ok(None)
    }

    fn game(&mut self) -> Result<Option<Game>, InputError> {
        let (mut game, mut keys, mut has_moves) = (Game::default(), Vec::new(), false);
        self.count += 1;
        while let Some(token) = self.held.take().map_or_else(|| self.token(), |held| Ok(Some(held)))? {
            let is_next_game = match &token {
                Token::Tag(key, _) => {
                    has_moves
                        || (key.eq_ignore_ascii_case("event") || key.eq_ignore_ascii_case("fen")) && keys.contains(key)
                }
                // With no result or tags between two games, only the count starting again parts them.
                Token::Word(word) => {
                    has_moves
                        && game.board().fullmove_number() > 1
                        && word.starts_with("1.")
                        && !word.starts_with("1..")
                }
            };
            match token {
                _ if is_next_game => {
                    self.held = Some(token);
                    break;
                }
                Token::Tag(key, value) => {
                    self.apply_tag(&key, &value, &mut game)?;
                    keys.extend(Some(key).filter(|_| keys.len() < MAX_TAGS));
                }
                Token::Word(words) => match result_named(words.trim()) {
                    // A result with no game before it is the last one said again.
                    Some(_) if keys.is_empty() && !has_moves => {}
                    Some(declared) => return Ok(Some(Game { declared, ..game })),
                    None if keys.is_empty() && !has_moves && is_prose(&words) => drop(self.take_until(is_line_end)?),
                    None => {
                        for written in words.split_whitespace().filter_map(move_in) {
                            has_moves = true;
                            self.apply_move(written, &mut game)?;
                        }
                    }
                },
            }
        }
        Ok((!keys.is_empty() || has_moves).then_some(game))
    }

    fn apply_tag(&self, key: &str, value: &str, game: &mut Game) -> Result<(), InputError> {
        match key.to_lowercase().as_str() {
            "fen" if !value.is_empty() => {
                let board = parse_fen(value)
                    .map_err(|error| error.at(format!("{}:{}: game {}", self.name, self.line, self.count)))?;
                *game = Game {
                    declared: game.declared,
                    tags: std::mem::take(&mut game.tags),
                    ..Game::from_position(board)
                };
            }
            "result" => game.declared = result_named(value).flatten(),
            "variant"
                if !["", "standard", "chess", "normal", "from position"].contains(&value.to_lowercase().as_str()) =>
            {
                return Err(self.error(
                    self.line,
                    format!("the variant `{value}` is not supported"),
                    "keep to standard chess",
                ));
            }
            "fen" | "setup" => {}
            _ if game.tags.len() < MAX_TAGS => {
                game.tags.push((key.to_owned(), value.replace("\\\"", "\"").replace("\\\\", "\\")))
            }
            _ => {}
        }
        Ok(())
    }

    fn apply_move(&self, written: &str, game: &mut Game) -> Result<(), InputError> {
        if game.history().len() >= MAX_PLIES {
            return Err(self.error(
                self.line,
                format!("longer than the limit of {MAX_PLIES} half-moves"),
                "shorten it",
            ));
        }
        let legal = parse_move(game.board(), written).map_err(|why| {
            let shown: String = written.chars().filter(|c| !c.is_control()).take(24).collect();
            let remedy = format!("correct it, in English letters; the position is {}", game.board());
            self.error(self.line, format!("move {} {why}", numbered(game.board(), shown)), &remedy)
        })?;
        game.play(legal);
        Ok(())
    }
}

impl<R: BufRead> Iterator for Games<R> {
    type Item = Result<Game, InputError>;

    fn next(&mut self) -> Option<Self::Item> {
        let game = if self.has_failed { None } else { self.game().transpose() };
        self.has_failed |= matches!(game, Some(Err(_)));
        game
    }
}

fn is_line_end(byte: u8) -> bool {
    matches!(byte, b'\r' | b'\n')
}

/// A word that starts a title above the games: every move has a digit or is a castling.
fn is_prose(word: &str) -> bool {
    word.starts_with(char::is_alphabetic) && !word.contains(|c: char| c.is_ascii_digit()) && !word.starts_with("O-")
}

/// For a result token, the ending that it declares.
fn result_named(word: &str) -> Option<Option<Ending>> {
    match word.replace(['–', '—', ':'], "-").as_str() {
        "1-0" => Some(Some(Ending::Resignation { winner: Color::White })),
        "0-1" => Some(Some(Ending::Resignation { winner: Color::Black })),
        "1/2-1/2" | "½-½" | "1/2" | "0.5-0.5" => Some(Some(Ending::Agreement)),
        "*" => Some(None),
        _ => None,
    }
}

/// The word without its move number; none for a bare number, a NAG or a sign of evaluation.
fn move_in(word: &str) -> Option<&str> {
    let after_number = word.trim_start_matches(|c: char| c.is_ascii_digit());
    let is_numbered = after_number.is_empty() || after_number.starts_with(['.', '…']);
    let rest = if is_numbered { after_number.trim_start_matches(['.', '…']) } else { word };
    let is_remark =
        rest.starts_with('$') || ["e.p.", "ep", "N"].contains(&rest) || !rest.contains(char::is_alphanumeric);
    // A null move has no letter either, but passing over it would give the next move to the wrong side.
    (!is_remark || rest == "--").then_some(rest)
}
