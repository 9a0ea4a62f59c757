//! What a series of captures on one square wins or loses.

use cozy_chess::{
    BitBoard, Board, Color, Move, Piece, Square, get_bishop_moves, get_king_moves, get_knight_moves, get_pawn_attacks,
    get_rook_moves,
};

use super::Score;

pub const VALUES: [Score; 6] = [100, 320, 330, 500, 950, 10_000];

/// The pieces of both sides that attack `target`, when only `occupied` are on the board.
pub fn attackers(board: &Board, target: Square, occupied: BitBoard) -> BitBoard {
    let queens = board.pieces(Piece::Queen);
    let pawns = |side: Color| get_pawn_attacks(target, !side) & board.colored_pieces(side, Piece::Pawn);
    let found = pawns(Color::White)
        | pawns(Color::Black)
        | get_knight_moves(target) & board.pieces(Piece::Knight)
        | get_king_moves(target) & board.pieces(Piece::King)
        | get_bishop_moves(target, occupied) & (board.pieces(Piece::Bishop) | queens)
        | get_rook_moves(target, occupied) & (board.pieces(Piece::Rook) | queens);
    found & occupied
}

pub fn captured_value(board: &Board, legal: Move) -> Score {
    let victim = if board.colors(!board.side_to_move()).has(legal.to) { board.piece_on(legal.to) } else { None };
    victim.map_or(0, |piece| VALUES[piece as usize])
}

/// The material that a move wins if both sides then recapture as long as it pays.
pub fn outcome(board: &Board, legal: Move) -> Score {
    let standing = board.piece_on(legal.from).map_or(0, |piece| VALUES[piece as usize]);
    let occupied = board.occupied() - legal.from.bitboard();
    captured_value(board, legal) - recapture(board, legal.to, occupied, !board.side_to_move(), standing)
}

fn recapture(board: &Board, target: Square, occupied: BitBoard, side: Color, standing: Score) -> Score {
    let ours = attackers(board, target, occupied) & board.colors(side);
    let cheapest = Piece::ALL.iter().find_map(|&piece| Some((piece, (ours & board.pieces(piece)).next_square()?)));
    cheapest.map_or(0, |(piece, from)| {
        (standing - recapture(board, target, occupied - from.bitboard(), !side, VALUES[piece as usize])).max(0)
    })
}
