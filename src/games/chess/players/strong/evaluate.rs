//! Judges a quiet position. Each term has a middlegame and an endgame weight, set by judgement.

use cozy_chess::{
    BitBoard, Board, Color, File, Piece, Square, get_bishop_moves, get_king_moves, get_knight_moves, get_rook_moves,
};
use glam::IVec2;

use super::Score;

/// Middlegame and endgame centipawns.
type Worth = IVec2;

const fn worth(middle: Score, end: Score) -> Worth {
    IVec2::new(middle, end)
}

const MATERIAL: [Worth; 5] = [worth(85, 110), worth(330, 315), worth(345, 335), worth(470, 560), worth(1000, 1020)];
const PER_STEP_TO_CENTRE: [Worth; 5] = [worth(0, 0), worth(9, 7), worth(4, 3), worth(0, 0), worth(1, 5)];
/// The worth of each safe square, and the number of them that is usual.
const MOBILITY: [(Worth, i32); 5] =
    [(worth(0, 0), 0), (worth(4, 4), 4), (worth(5, 4), 6), (worth(2, 4), 6), (worth(1, 3), 12)];
const KING_ATTACK: [Score; 5] = [0, 2, 2, 3, 4];
const PHASE: [Score; 5] = [0, 1, 1, 2, 4];
const FULL_PHASE: Score = 24;
const PASSED_BY_RANK: [Score; 8] = [0, 8, 12, 26, 50, 90, 150, 0];
const KING_BY_FILE: [Score; 8] = [15, 30, 15, -15, -5, -10, 30, 20];
const TEMPO: Score = 12;

/// 0 in a corner, 6 in the centre.
pub fn centrality(square: Square) -> i32 {
    let inwards = |index: i32| index.min(7 - index);
    inwards(square.file() as i32) + inwards(square.rank() as i32)
}

fn distance(a: Square, b: Square) -> i32 {
    (a.file() as i32 - b.file() as i32).abs().max((a.rank() as i32 - b.rank() as i32).abs())
}

fn forward(squares: BitBoard, side: Color, ranks: u32) -> BitBoard {
    BitBoard(if side == Color::White { squares.0 << (8 * ranks) } else { squares.0 >> (8 * ranks) })
}

fn beside(squares: BitBoard) -> BitBoard {
    BitBoard((squares - File::A.bitboard()).0 >> 1 | (squares - File::H.bitboard()).0 << 1)
}

fn all_ahead(squares: BitBoard, side: Color) -> BitBoard {
    [1, 2, 4].into_iter().fold(forward(squares, side, 1), |span, ranks| span | forward(span, side, ranks))
}

pub fn evaluate(board: &Board) -> Score {
    let us = board.side_to_move();
    let lead = side_worth(board, us) - side_worth(board, !us);
    let phase_of = |side| -> Score {
        (1..5).map(|index| PHASE[index] * board.colored_pieces(side, Piece::index(index)).len() as Score).sum()
    };
    let phase = (phase_of(us) + phase_of(!us)).min(FULL_PHASE);
    let score = (lead.x * phase + lead.y * (FULL_PHASE - phase)) / FULL_PHASE;

    let leader = if score > 0 { us } else { !us };
    if board.colored_pieces(leader, Piece::Pawn).is_empty()
        && phase_of(leader) - phase_of(!leader) <= 1
        && score.abs() < 480
    {
        return score / 8;
    }
    // A lone king is mated at the edge, with the other king close by.
    let hunter = board.king(leader);
    let quarry = board.king(!leader);
    let chase =
        if board.colors(!leader).len() == 1 { 120 - 12 * centrality(quarry) - 8 * distance(hunter, quarry) } else { 0 };
    score + score.signum() * chase + TEMPO
}

fn side_worth(board: &Board, side: Color) -> Worth {
    let pair = i32::from(board.colored_pieces(side, Piece::Bishop).len() >= 2);
    pawns(board, side) + officers(board, side) + king(board, side) + worth(28, 48) * pair
}

fn pawns(board: &Board, side: Color) -> Worth {
    let ours = board.colored_pieces(side, Piece::Pawn);
    let theirs = board.colored_pieces(!side, Piece::Pawn);
    let their_paths = all_ahead(theirs, !side);
    let count = |squares: BitBoard| squares.len() as i32;
    let mut total = MATERIAL[0] * count(ours)
        + worth(7, 6) * count(ours & (beside(ours) | forward(beside(ours), side, 1)))
        + worth(-10, -20) * count(ours & all_ahead(ours, side))
        + worth(42, 32) * count(forward(beside(ours), side, 1) & (board.colors(!side) - theirs));
    for pawn in ours {
        let rank = pawn.rank().relative_to(side) as i32;
        let file = pawn.file() as i32;
        total += worth([0, 0, 3, 9][file.min(7 - file) as usize] * (rank - 1).min(3), 3 * rank);
        if ours.is_disjoint(pawn.file().adjacent()) {
            total += worth(-10, -12);
        }
        let stop = forward(pawn.bitboard(), side, 1).next_square();
        if let Some(stop) = stop
            && !(their_paths | beside(their_paths)).has(pawn)
        {
            let bonus = PASSED_BY_RANK[rank as usize] * if board.occupied().has(stop) { 2 } else { 3 } / 3;
            let escort = (2 * distance(board.king(!side), stop) - distance(board.king(side), stop) - 3) * (rank - 1);
            total += worth(bonus / 2, bonus + 2 * escort);
        }
    }
    total
}

fn officers(board: &Board, side: Color) -> Worth {
    let occupied = board.occupied();
    let all_pawns = board.pieces(Piece::Pawn);
    let unsafe_squares = board.colors(side) | forward(beside(all_pawns & board.colors(!side)), !side, 1);
    let around_king = get_king_moves(board.king(!side));
    let king_zone = around_king | forward(around_king, !side, 1);
    let mut total = Worth::ZERO;
    let mut pressure = 0;
    let mut besiegers = 0;
    for piece in [Piece::Knight, Piece::Bishop, Piece::Rook, Piece::Queen] {
        let index = piece as usize;
        for square in board.colored_pieces(side, piece) {
            let reach = match piece {
                Piece::Knight => get_knight_moves(square),
                Piece::Bishop => get_bishop_moves(square, occupied),
                Piece::Rook => get_rook_moves(square, occupied),
                _ => get_bishop_moves(square, occupied) | get_rook_moves(square, occupied),
            };
            let (per_square, usual) = MOBILITY[index];
            total += MATERIAL[index]
                + PER_STEP_TO_CENTRE[index] * (centrality(square) - 3)
                + per_square * ((reach - unsafe_squares).len() as i32 - usual);
            let rank = square.rank().relative_to(side) as i32;
            let on_file = all_pawns & square.file().bitboard();
            total += match piece {
                Piece::Rook if on_file.is_empty() => worth(30, 10),
                Piece::Rook if on_file.is_disjoint(board.colors(side)) => worth(14, 8),
                Piece::Knight | Piece::Bishop if rank == 0 => worth(-14, 0),
                _ => Worth::ZERO,
            } + worth(12, 20) * i32::from(piece == Piece::Rook && rank == 6);
            let hits = (reach & king_zone).len() as i32;
            pressure += KING_ATTACK[index] * hits;
            besiegers += i32::from(hits > 0);
        }
    }
    let has_queen = !board.colored_pieces(side, Piece::Queen).is_empty();
    let danger = if besiegers >= 2 { (pressure * pressure / 4).min(450) } else { pressure };
    total + worth(if has_queen { danger } else { danger / 3 }, 0)
}

fn king(board: &Board, side: Color) -> Worth {
    let square = board.king(side);
    let pawns = board.colored_pieces(side, Piece::Pawn);
    let front = beside(square.bitboard()) | square.bitboard();
    let shelter = 14 * (pawns & forward(front, side, 1)).len() + 8 * (pawns & forward(front, side, 2)).len();
    let bare_files = front.iter().filter(|near| pawns.is_disjoint(near.file().bitboard())).count() as i32;
    let exposure = 22 * (square.rank().relative_to(side) as i32).min(4) + 14 * bare_files;
    worth(KING_BY_FILE[square.file() as usize] + shelter as i32 - exposure, 11 * centrality(square))
}
