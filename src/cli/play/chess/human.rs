//! The human's side of a chess game in the terminal.

use std::path::Path;

use cozy_chess::{Color, File, Move, Piece, Rank, Square};

use super::saves::Saves;
use crate::{
    cli::terminal::{Reply, Terminal},
    games::chess::{
        Man, Stock,
        notation::{MoveError, parse_move, piece_named},
    },
    run::{Observer, RunError},
    session::{
        Session,
        chess::{ChessInput, ChessSeries},
    },
};

/// Asks for whatever the game is waiting for. None if it has gone on by itself.
pub fn ask(
    session: &mut Session<ChessSeries>,
    saves: &mut Saves,
    terminal: &mut Terminal,
) -> Result<Option<ChessInput>, RunError> {
    if session.activity.play.is_promoting() {
        return Ok(Some(ask_promotion(terminal)?.map_or(ChessInput::Abandon, ChessInput::Promote)));
    }
    if session.activity.play.awaits_move() {
        return ask_move(session, saves, terminal);
    }
    let table = &session.activity.play.table;
    let prompt = match table.complaint(&session.executor).or_else(|| table.reading().complaint()) {
        Some(what) => format!("Put the board right: {what}. If it is right already, type `right`; or resign, or quit."),
        None => "Leave the board alone a moment.".to_owned(),
    };
    Ok(match terminal.ask(&prompt, session)? {
        Reply::Quit => Some(ChessInput::Abandon),
        Reply::Line(line) if line.eq_ignore_ascii_case("right") => Some(ChessInput::Vouch),
        Reply::Line(line) if line.eq_ignore_ascii_case("resign") => Some(ChessInput::Resign),
        _ => None,
    })
}

fn ask_move(
    session: &mut Session<ChessSeries>,
    saves: &mut Saves,
    terminal: &mut Terminal,
) -> Result<Option<ChessInput>, RunError> {
    let board = session.activity.play.game().board().clone();
    session.say(&draw(&Stock::of(&board), board.side_to_move()), terminal);
    let is_simulated = session.executor.truth().is_some();
    if let Some(complaint) = session.activity.play.table.complaint(&session.executor)
        && is_simulated
    {
        terminal.say(&format!("The board is not like this: {complaint}. If you move, a simulated hand puts it right."));
    }
    let prompt = if !is_simulated && session.executor.can_sense_pieces() {
        "Move on the board (Enter ends a move at once), or type a move, back, save FILE, resign, or quit:"
    } else {
        "Your move (such as e4, Nf3 or g1f3), back, save FILE, resign, or quit:"
    };
    loop {
        let line = match terminal.ask(prompt, session)? {
            Reply::Line(line) => line,
            Reply::FromRobot(input) => return Ok(Some(input)),
            Reply::MovedOn => return Ok(None),
            Reply::Quit => return Ok(Some(ChessInput::Abandon)),
        };
        match parse_move(&board, &line) {
            Ok(legal) => return Ok(Some(ChessInput::Move(legal))),
            Err(MoveError::NeedsPromotion(to_queen)) => {
                let promoted = |piece| ChessInput::Move(Move { promotion: Some(piece), ..to_queen });
                return Ok(Some(ask_promotion(terminal)?.map_or(ChessInput::Abandon, promoted)));
            }
            Err(why) => match (line.to_lowercase().as_str(), file_to_save(&line)) {
                ("resign", _) => return Ok(Some(ChessInput::Resign)),
                ("back" | "undo" | "takeback", _) => return Ok(Some(ChessInput::TakeBack)),
                ("right", _) => session.take(ChessInput::Vouch, terminal)?,
                ("", _) if !is_simulated => session.take(ChessInput::PressClock, terminal)?,
                ("save", _) => terminal.say("Name the file, as in `save mine.pgn`."),
                (_, Some(path)) => match saves.add(path, session.activity.play.game()) {
                    Ok(()) => terminal
                        .say(&format!("Saved, and kept up to date. Go on later with --resume {}", path.display())),
                    Err(why) => terminal.say(&why.to_string()),
                },
                _ => terminal.say(&format!("`{line}` {why}.")),
            },
        }
    }
}

fn file_to_save(line: &str) -> Option<&Path> {
    let (word, path) = line.split_once(' ')?;
    word.eq_ignore_ascii_case("save").then(|| Path::new(path.trim()))
}

/// None if nobody answers.
fn ask_promotion(terminal: &mut Terminal) -> Result<Option<Piece>, RunError> {
    loop {
        let Some(answer) = terminal.read_line("Promote to q, r, b or n? [q]")?.map(|line| line.to_lowercase()) else {
            terminal.say("Nobody said what the pawn becomes, so the game stops here.");
            terminal.has_quit = true;
            return Ok(None);
        };
        let letter = if answer.starts_with("kn") { Some('n') } else { answer.chars().next() };
        match letter.map_or(Some(Piece::Queen), piece_named) {
            None | Some(Piece::Pawn | Piece::King) => terminal.say(&format!("A pawn cannot become `{answer}`.")),
            piece => return Ok(piece),
        }
    }
}

/// The board as `viewer` sees it.
pub fn draw(stock: &Stock, viewer: Color) -> String {
    let files = File::ALL.map(|file| if viewer == Color::White { file } else { file.flip() });
    let mut text = String::new();
    for rank in Rank::ALL.iter().rev().map(|rank| rank.relative_to(viewer)) {
        let row: String = files
            .iter()
            .flat_map(|&file| [' ', stock.at(Square::new(file, rank).into()).map_or('.', Man::letter)])
            .collect();
        text += &format!("  {rank} {row}\n");
    }
    text + "    " + &files.iter().flat_map(|&file| [' ', file.into()]).collect::<String>()
}
