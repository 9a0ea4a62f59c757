use super::*;
use crate::{
    base::units::dice,
    games::{
        GameResult,
        tictactoe::{DUEL, Mark},
    },
};

fn can_lose(player: &TicTacToePlayer) -> bool {
    let choices = |board: Board| player.choices(board).into_iter().map(|(cell, _)| board.with(cell, Mark::X)).collect();
    DUEL.can_lose(&choices, true) || DUEL.can_lose(&choices, false)
}

const WHOLE: u64 = 384 * 945;

/// The exact chance, in `WHOLE`ths, that `perfect` beats a random opponent with its worst choice.
fn win_chance(board: Board, to_move: Mark) -> u64 {
    let after = |cell| win_chance(board.with(cell, to_move), to_move.other());
    match (board.result(), to_move) {
        (GameResult::Unfinished, Mark::X) => {
            TicTacToePlayer::Perfect.choices(board).iter().map(|c| after(c.0)).min().unwrap()
        }
        (GameResult::Unfinished, Mark::O) => {
            board.free_cells().map(after).sum::<u64>() / board.free_cells().count() as u64
        }
        (result, _) => u64::from(result == GameResult::Robot) * WHOLE,
    }
}

#[test]
fn no_line_beats_the_book_the_perfect_player_or_a_trained_learner() {
    let named = |name| TicTacToePlayer::named(name, &MemoryFile::default(), &mut dice(1, 0)).unwrap();
    assert_eq!(
        ["book", "perfect", "learner", "learner:200", "random"].map(|name| can_lose(&named(name))),
        [false, false, false, true, true]
    );
}

#[test]
fn perfect_wins_as_often_as_a_safe_player_can() {
    assert_eq!(win_chance(Board::default(), Mark::X) * 192, WHOLE * 191);
    assert_eq!(win_chance(Board::default(), Mark::O) * 945, WHOLE * 866);
}

#[test]
fn book_opens_in_the_centre_more_than_corners_and_corners_more_than_edges() {
    let mut dice = crate::base::units::dice(1, 0);
    let openings: Vec<Cell> =
        (0..1000).filter_map(|_| TicTacToePlayer::Book.choose(Board::default(), &mut dice)).collect();
    let centre = openings.iter().filter(|cell| cell.number() == 5).count();
    let corners = openings.iter().filter(|cell| cell.is_corner()).count();
    let edges = 1000 - centre - corners;
    assert!(centre > corners && corners > edges && edges > 0, "{centre} {corners} {edges}");
}
