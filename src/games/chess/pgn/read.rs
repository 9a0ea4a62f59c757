//! Reads PGN as people have it, one game at a time.

use std::io::BufRead;

use cozy_chess::{Board, Color, Move};

use super::tokens::{PgnFlaw, Token, Tokens};
use crate::{
    base::document::InputError,
    games::chess::{
        ChessGame, Ending, Language,
        notation::{MoveError, numbered, parse_fen, parse_move},
    },
};

const MAX_TAGS: usize = 100;
const MAX_PLIES: usize = 20_000;
const NULL_MOVES: [&str; 4] = ["--", "Z0", "0000", "@@@@"];

/// The games of a PGN text in UTF-8. It ends after the first error.
pub struct Games<R: BufRead> {
    name: String,
    tokens: Tokens<R>,
    language: Language,
    /// A token that belongs to the next game.
    held: Option<Token>,
    count: usize,
    /// How far this game's move numbers run ahead of its position's.
    numbered_ahead: Option<i32>,
    has_failed: bool,
}

impl<R: BufRead> Games<R> {
    pub fn new(name: &str, text: R) -> Self {
        Self {
            name: name.to_owned(),
            tokens: Tokens::new(text),
            language: Language::default(),
            held: None,
            count: 0,
            numbered_ahead: None,
            has_failed: false,
        }
    }

    pub fn written_in(self, language: Language) -> Self {
        Self { language, ..self }
    }

    fn error(&self, line: usize, problem: impl std::fmt::Display, remedy: &str) -> InputError {
        InputError::new(format!("game {}, {problem}", self.count), remedy).at(format!("{}:{line}", self.name))
    }

    fn explain(&self, flaw: PgnFlaw) -> InputError {
        match flaw {
            PgnFlaw::Unreadable(error) => {
                InputError::new(format!("cannot read it: {error}"), "check the path").at(&self.name)
            }
            PgnFlaw::NoText => {
                self.error(self.tokens.line, "there is a zero byte, so this is no text", "save it as UTF-8")
            }
            PgnFlaw::OpenComment(line) => self.error(line, "this comment is never closed", "end it with }"),
            PgnFlaw::OpenVariation(line) => self.error(line, "this variation is never closed", "end it with )"),
        }
    }

    fn token(&mut self) -> Result<Option<Token>, InputError> {
        match self.held.take() {
            Some(held) => Ok(Some(held)),
            None => self.tokens.next().map_err(|flaw| self.explain(flaw)),
        }
    }

    fn game(&mut self) -> Result<Option<ChessGame>, InputError> {
        let mut game = ChessGame::default();
        let mut keys = Vec::new();
        let mut has_moves = false;
        self.count += 1;
        self.tokens.doubtful_comment = None;
        self.numbered_ahead = None;
        while let Some(token) = self.token()? {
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
                    if keys.len() < MAX_TAGS {
                        keys.extend([key]);
                    }
                }
                Token::Word(words) => match result_named(words.trim()) {
                    // A result with no game before it is the last one said again.
                    Some(_) if keys.is_empty() && !has_moves => {}
                    Some(declared) => return Ok(Some(ChessGame { declared, ..game })),
                    None if keys.is_empty() && !has_moves && is_prose(&words) => {
                        self.tokens.skip_line().map_err(|flaw| self.explain(flaw))?;
                    }
                    None => {
                        self.require_no_gap(&words, &game)?;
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

    fn apply_tag(&self, key: &str, value: &str, game: &mut ChessGame) -> Result<(), InputError> {
        match key.to_lowercase().as_str() {
            "fen" if !value.is_empty() => {
                let board = parse_fen(value)
                    .map_err(|error| error.at(format!("{}:{}: game {}", self.name, self.tokens.line, self.count)))?;
                *game = ChessGame {
                    declared: game.declared,
                    tags: std::mem::take(&mut game.tags),
                    ..ChessGame::from_position(board)
                };
            }
            "result" => game.declared = result_named(value).flatten(),
            "variant"
                if !["", "standard", "chess", "normal", "from position"].contains(&value.to_lowercase().as_str()) =>
            {
                return Err(self.error(
                    self.tokens.line,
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

    /// A move number that jumps ahead shows that moves are missing, which might leave the rest legal. Only the first
    /// number is free after a FEN, whose own count is often left at 1.
    fn require_no_gap(&mut self, word: &str, game: &ChessGame) -> Result<(), InputError> {
        let Some(number) = word.split_once('.').and_then(|(number, _)| number.parse::<u16>().ok()) else {
            return Ok(());
        };
        let due = game.board().fullmove_number();
        let ahead = i32::from(number) - i32::from(due);
        let has_fen = *game.start() != Board::default();
        let allowed = *self.numbered_ahead.get_or_insert(if has_fen { ahead } else { 0 });
        match self.tokens.doubtful_comment.take() {
            _ if ahead <= allowed => Ok(()),
            Some(line) => Err(self.explain(PgnFlaw::OpenComment(line))),
            None => Err(self.error(
                self.tokens.line,
                format!("move {number} comes where move {} is due", i32::from(due) + allowed),
                "add the missing moves or correct the number; a title needs a line of its own",
            )),
        }
    }

    fn apply_move(&self, written: &str, game: &mut ChessGame) -> Result<(), InputError> {
        let line = self.tokens.line;
        if game.turn_count() >= MAX_PLIES {
            return Err(self.error(line, format!("longer than the limit of {MAX_PLIES} half-moves"), "shorten it"));
        }
        if is_null_move(written) {
            let problem = format!("move {} passes while in check", numbered(game.board(), written));
            return if game.pass() { Ok(()) } else { Err(self.error(line, problem, "give a move out of check")) };
        }
        match read_move(game.board(), written, self.language) {
            Ok(legal) => game.play(legal),
            Err(_) if let Some(opened_on) = self.tokens.doubtful_comment => {
                return Err(self.explain(PgnFlaw::OpenComment(opened_on)));
            }
            Err(why) => {
                let shown: String = written.chars().filter(|c| !c.is_control()).take(24).collect();
                let problem = format!("move {} {why}", numbered(game.board(), shown));
                return Err(self.error(line, problem, &remedy_for(game.board(), written)));
            }
        }
        Ok(())
    }
}

fn read_move(board: &Board, written: &str, language: Language) -> Result<Move, MoveError> {
    parse_move(board, &language.translate(written).ok_or(MoveError::Unreadable)?)
}

/// Names the languages in which a bad move would be a good one.
fn remedy_for(board: &Board, written: &str) -> String {
    if written.contains('\u{FFFD}') {
        return "save the file as UTF-8".to_owned();
    }
    let correct = format!("correct it; the position is {board}");
    let fitting = Language::ALL.into_iter().filter(|&language| read_move(board, written, language).is_ok());
    let fitting: Vec<Language> = fitting.collect();
    let Some((first, others)) = fitting.split_first() else { return correct };
    let others: Vec<&str> = others.iter().map(|language| language.code).collect();
    let others = if others.is_empty() { String::new() } else { format!(" (it also fits {})", others.join(", ")) };
    format!("if the pieces have {} letters, add --pgn-language {}{others}. Otherwise {correct}", first.name, first.code)
}

impl<R: BufRead> Iterator for Games<R> {
    type Item = Result<ChessGame, InputError>;

    fn next(&mut self) -> Option<Self::Item> {
        let game = if self.has_failed { None } else { self.game().transpose() };
        self.has_failed |= matches!(game, Some(Err(_)));
        game
    }
}

fn is_null_move(written: &str) -> bool {
    NULL_MOVES.contains(&written.trim_end_matches(['!', '?']))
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
        "1/2-1/2" | "½-½" | "1/2" | "0.5-0.5" | "\u{FFFD}-\u{FFFD}" => Some(Some(Ending::Agreement)),
        "*" => Some(None),
        _ => None,
    }
}

/// The word without its move number; none for a bare number, a NAG or a sign of evaluation.
fn move_in(word: &str) -> Option<&str> {
    if is_null_move(word) {
        return Some(word);
    }
    let after_number = word.trim_start_matches(|c: char| c.is_ascii_digit());
    let is_numbered = after_number.is_empty() || after_number.starts_with(['.', '…']);
    let rest = if is_numbered { after_number.trim_start_matches(['.', '…']) } else { word };
    let is_remark =
        rest.starts_with('$') || ["e.p.", "ep", "N"].contains(&rest) || !rest.contains(char::is_alphanumeric);
    (!is_remark || is_null_move(rest)).then_some(rest)
}
