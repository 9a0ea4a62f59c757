use super::*;
use crate::games::{GameResult, tictactoe::Mark};

type Strategy<'a> = &'a dyn Fn(Board) -> Vec<Choice>;

/// Tries every choice of the strategy against every reply.
fn can_lose(strategy: Strategy, board: Board, to_move: Mark) -> bool {
    let after = |cell| can_lose(strategy, board.with(cell, to_move), to_move.other());
    match (board.result(), to_move) {
        (GameResult::Unfinished, Mark::X) => strategy(board).into_iter().any(|(cell, _)| after(cell)),
        (GameResult::Unfinished, Mark::O) => board.free_cells().any(after),
        (result, _) => result == GameResult::Opponent,
    }
}

const WHOLE: u64 = 384 * 945;

/// The exact chance, in `WHOLE`ths, that `perfect` beats a random opponent with its worst choice.
fn win_chance(board: Board, to_move: Mark) -> u64 {
    let after = |cell| win_chance(board.with(cell, to_move), to_move.other());
    match (board.result(), to_move) {
        (GameResult::Unfinished, Mark::X) => Player::Perfect.choices(board).iter().map(|c| after(c.0)).min().unwrap(),
        (GameResult::Unfinished, Mark::O) => {
            board.free_cells().map(after).sum::<u64>() / board.free_cells().count() as u64
        }
        (result, _) => u64::from(result == GameResult::Robot) * WHOLE,
    }
}

#[test]
fn no_line_beats_either_player() {
    for player in Player::ALL {
        for starter in Mark::BOTH {
            assert!(
                !can_lose(&|board| player.choices(board), Board::default(), starter),
                "{player:?}, {starter:?} first"
            );
        }
    }
}

#[test]
fn the_search_finds_a_loss_for_a_careless_player() {
    assert!(can_lose(&|board| board.free_cells().take(1).map(|cell| (cell, 1)).collect(), Board::default(), Mark::X));
}

#[test]
fn perfect_wins_as_often_as_a_safe_player_can() {
    assert_eq!(win_chance(Board::default(), Mark::X) * 192, WHOLE * 191);
    assert_eq!(win_chance(Board::default(), Mark::O) * 945, WHOLE * 866);
}

#[test]
fn book_opens_in_the_centre_more_than_corners_and_corners_more_than_edges() {
    let mut dice = crate::units::dice(1, 0);
    let openings: Vec<Cell> = (0..1000).filter_map(|_| Player::Book.choose(Board::default(), &mut dice)).collect();
    let centre = openings.iter().filter(|cell| cell.number() == 5).count();
    let corners = openings.iter().filter(|cell| cell.is_corner()).count();
    let edges = 1000 - centre - corners;
    assert!(centre > corners && corners > edges && edges > 0, "{centre} {corners} {edges}");
}
