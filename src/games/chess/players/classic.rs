//! The article's player: alpha-beta to depth 3 over material, with a term for pieces under attack
//! and a positional score that only breaks ties. The article gives no weights; these are ours.

use cozy_chess::{Board, Color, Move, Piece, Square};
use rand::seq::SliceRandom;

use super::strong::attackers;
use crate::{
    base::units::Dice,
    games::chess::{after, is_dead, legal_moves},
};

const DEPTH: i32 = 3;
const MATE: i32 = 100_000;
const VALUES: [i32; 6] = [10, 30, 30, 50, 90, 0];

pub fn choose(board: &Board, dice: &mut Dice) -> Option<Move> {
    let mut moves = legal_moves(board);
    moves.shuffle(dice);
    moves.into_iter().max_by_key(|&legal| {
        let next = after(board, legal);
        (-search(&next, DEPTH - 1, -2 * MATE, 2 * MATE), development(&next, board.side_to_move()))
    })
}

fn search(board: &Board, depth: i32, mut alpha: i32, beta: i32) -> i32 {
    if !board.generate_moves(|_| true) {
        return if board.checkers().is_empty() { 0 } else { -MATE - depth };
    }
    if is_dead(board) {
        return 0;
    }
    if depth == 0 {
        return material(board, board.side_to_move()) - material(board, !board.side_to_move()) + threat(board);
    }
    for legal in legal_moves(board) {
        alpha = alpha.max(-search(&after(board, legal), depth - 1, -beta, -alpha));
        if alpha >= beta {
            break;
        }
    }
    alpha
}

fn value_on(board: &Board, square: Square) -> i32 {
    board.piece_on(square).map_or(0, |piece| VALUES[piece as usize])
}

fn material(board: &Board, side: Color) -> i32 {
    Piece::ALL.iter().map(|&piece| VALUES[piece as usize] * board.colored_pieces(side, piece).len() as i32).sum()
}

/// The best exchange open to the side to move: a loose piece, or a guarded one dearer than its attacker.
fn threat(board: &Board) -> i32 {
    let ours = board.colors(board.side_to_move());
    let theirs = board.colors(!board.side_to_move());
    let gain = |target: Square| {
        let around = attackers(board, target, board.occupied());
        let is_guarded = !(around & theirs).is_empty();
        let takers = if is_guarded { around - board.pieces(Piece::King) } else { around } & ours;
        let cheapest = takers.iter().map(|square| value_on(board, square)).min()?;
        Some(value_on(board, target) - if is_guarded { cheapest } else { 0 })
    };
    theirs.iter().filter_map(gain).fold(0, i32::max)
}

/// Minor pieces and pawns near the centre, and pawns well advanced.
fn development(board: &Board, side: Color) -> i32 {
    let light = board.pieces(Piece::Pawn) | board.pieces(Piece::Knight) | board.pieces(Piece::Bishop);
    let advance: i32 =
        board.colored_pieces(side, Piece::Pawn).iter().map(|pawn| pawn.rank().relative_to(side) as i32).sum();
    advance + (light & board.colors(side)).iter().map(super::strong::centrality).sum::<i32>()
}
