//! Writes a game as PGN.

use cozy_chess::{Board, Color};

use crate::games::chess::{
    ChessGame,
    notation::{numbered, san},
};

/// The tags that name the players of a game in which the robot has `side`.
pub fn player_tags(side: Color, robot: &str, opponent: &str) -> Vec<(String, String)> {
    vec![(format!("{side:?}"), robot.to_owned()), (format!("{:?}", !side), opponent.to_owned())]
}

pub fn write(game: &ChessGame) -> String {
    let result = match game.ending().map(|ending| ending.winner()) {
        None => "*",
        Some(None) => "1/2-1/2",
        Some(Some(cozy_chess::Color::White)) => "1-0",
        Some(Some(cozy_chess::Color::Black)) => "0-1",
    };
    let start = game.start().to_string();
    let mut tags = vec![
        ("Event", "boardtwin"),
        ("Site", "?"),
        ("Date", "????.??.??"),
        ("Round", "-"),
        ("White", "?"),
        ("Black", "?"),
        ("Result", result),
    ];
    for (key, value) in &game.tags {
        match tags.iter_mut().find(|(known, _)| known == key) {
            Some(tag) => tag.1 = value,
            None => tags.push((key, value)),
        }
    }
    if *game.start() != Board::default() {
        tags.extend([("SetUp", "1"), ("FEN", start.as_str())]);
    }
    let mut text = String::new();
    for (key, value) in tags {
        text += &format!("[{key} \"{}\"]\n", value.replace('\\', "\\\\").replace('"', "\\\""));
    }
    let mut replayed = ChessGame::from_position(game.start().clone());
    let words = game.turns().into_iter().enumerate().map(|(ply, turn)| {
        let board = replayed.board();
        let written = turn.map_or("--".to_owned(), |legal| san(board, legal));
        let word = if ply == 0 || board.side_to_move() == Color::White { numbered(board, written) } else { written };
        match turn {
            Some(legal) => replayed.play(legal),
            None => _ = replayed.pass(),
        }
        word
    });
    let mut column = usize::MAX;
    for word in words.chain([result.to_owned()]) {
        let is_full = column.saturating_add(word.len()) >= 79;
        text += &format!("{}{word}", if is_full { '\n' } else { ' ' });
        column = word.len() + if is_full { 0 } else { column + 1 };
    }
    text + "\n\n"
}
