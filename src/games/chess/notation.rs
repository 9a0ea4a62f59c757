//! Moves and positions as people write them.

use cozy_chess::{Board, FenParseError, File, Move, Piece, Rank, Square, util::display_san_move};

use super::{is_castling, legal_moves};
use crate::base::document::InputError;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum MoveError {
    #[error("is not a chess move")]
    Unreadable,
    #[error("is not legal in this position")]
    Illegal,
    #[error("could mean {}", .0.join(" or "))]
    Ambiguous(Vec<String>),
    /// Holds the move as a promotion to a queen.
    #[error("does not say what the pawn becomes")]
    NeedsPromotion(Move),
}

/// `12. Nf3` or `12... Nf6`.
pub fn numbered(board: &Board, written: impl std::fmt::Display) -> String {
    let dots = match board.side_to_move() {
        cozy_chess::Color::White => ".",
        cozy_chess::Color::Black => "...",
    };
    format!("{}{dots} {written}", board.fullmove_number())
}

pub fn san(board: &Board, legal: Move) -> String {
    display_san_move(board, legal).to_string()
}

/// Where the moving piece lands; for castling, the king.
pub fn landing(board: &Board, legal: Move) -> Square {
    match is_castling(board, legal) {
        true if legal.to.file() > legal.from.file() => Square::new(File::G, legal.from.rank()),
        true => Square::new(File::C, legal.from.rank()),
        false => legal.to,
    }
}

pub fn piece_named(letter: char) -> Option<Piece> {
    let figurines = ["♙♟", "♘♞", "♗♝", "♖♜", "♕♛", "♔♚"];
    let by_figurine = figurines.iter().position(|pair| pair.contains(letter)).map(Piece::index);
    by_figurine.or(Piece::try_from(letter.to_ascii_lowercase()).ok())
}

/// Reads short, long or coordinate notation: `Nf3`, `Ng1-f3`, `g1f3`, `0-0`, `e8Q`, `exd6e.p.`, `Qh7#!?`.
pub fn parse_move(board: &Board, text: &str) -> Result<Move, MoveError> {
    // A mark such as ± that was saved in another encoding, and the selector that some programs put after a figurine.
    let text = text.trim_end_matches('\u{FFFD}').replace("e.p.", "").replace(['\u{FE0E}', '\u{FE0F}'], "");
    let mut signs: Vec<char> =
        text.trim_end_matches("ep").chars().filter(|&c| !"+#!?†‡±∓⩲⩱∞x×:=()/-–— ".contains(c)).collect();
    let moves = legal_moves(board);
    if matches!(signs.len(), 2 | 3) && signs.iter().all(|sign| "Oo0".contains(*sign)) {
        let file = if signs.len() == 2 { File::G } else { File::C };
        let castles = |&legal: &Move| is_castling(board, legal) && landing(board, legal).file() == file;
        return moves.into_iter().find(castles).ok_or(MoveError::Illegal);
    }

    let promotion = signs
        .pop_if(|sign| !sign.is_ascii_digit())
        .map(|sign| piece_named(sign).ok_or(MoveError::Unreadable))
        .transpose()?;
    let (Some(to_rank), Some(to_file)) = (pop::<Rank>(&mut signs), pop::<File>(&mut signs)) else {
        return Err(MoveError::Unreadable);
    };
    let from_rank = pop::<Rank>(&mut signs);
    let from_file = pop::<File>(&mut signs);
    let piece = match signs[..] {
        [] if from_rank.is_some() && from_file.is_some() => None,
        [] => Some(Piece::Pawn),
        [letter] => Some(piece_named(letter).ok_or(MoveError::Unreadable)?),
        _ => return Err(MoveError::Unreadable),
    };
    let fits = |legal: &Move| {
        landing(board, *legal) == Square::new(to_file, to_rank)
            && piece.is_none_or(|piece| board.piece_on(legal.from) == Some(piece))
            && from_rank.is_none_or(|rank| legal.from.rank() == rank)
            // A pawn's capture always names its file.
            && from_file.or((piece == Some(Piece::Pawn)).then_some(to_file)).is_none_or(|file| legal.from.file() == file)
            && legal.promotion == promotion.or(legal.promotion.and(Some(Piece::Queen)))
    };
    match moves.into_iter().filter(fits).collect::<Vec<_>>()[..] {
        [] => Err(MoveError::Illegal),
        [only] if only.promotion != promotion => Err(MoveError::NeedsPromotion(only)),
        [only] => Ok(only),
        ref several => Err(MoveError::Ambiguous(several.iter().map(|&legal| san(board, legal)).collect())),
    }
}

fn pop<T: TryFrom<char>>(signs: &mut Vec<char>) -> Option<T> {
    let value = T::try_from(*signs.last()?).ok()?;
    signs.pop();
    Some(value)
}

/// Reads a FEN; the fields after the side to move may be left out.
pub fn parse_fen(text: &str) -> Result<Board, InputError> {
    let mut fields: Vec<&str> = text.split_whitespace().collect();
    fields.extend(["", "w", "-", "-", "0", "1"].iter().skip(fields.len()));
    // Programs write both of these, and cozy-chess refuses them.
    if fields[4].parse::<u32>().is_ok_and(|clock| clock > 100) {
        fields[4] = "100";
    }
    if fields[5] == "0" {
        fields[5] = "1";
    }
    let refuse = |why: &dyn std::fmt::Display| {
        let remedy = "a FEN looks like \"rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1\", with one king and at most 16 pieces a side";
        InputError::new(
            format!("`{text}` is not a legal position: {}", why.to_string().trim_end_matches('.').to_lowercase()),
            remedy,
        )
    };
    if fields[0].split('/').count() != 8 {
        return Err(refuse(&"it does not have 8 ranks"));
    }
    if is_chess960(&fields) {
        return Err(InputError::new(
            format!("`{text}` has the castling rights of Chess960, which is not supported"),
            "keep to standard chess, or write `-` for the castling rights",
        ));
    }
    let board = Board::from_fen(&fields.join(" "), false).map_err(|why| {
        let other_side = format!("{} {} - - 0 1", fields[0], if fields[1] == "w" { "b" } else { "w" });
        let is_wrong_turn = matches!(why, FenParseError::InvalidBoard) && other_side.parse::<Board>().is_ok();
        if is_wrong_turn { refuse(&"the side that has just moved is in check") } else { refuse(&why) }
    })?;
    let [white, black] = cozy_chess::Color::ALL.map(|side| board.king(side));
    if cozy_chess::get_king_moves(white).has(black) {
        return Err(refuse(&"the kings touch"));
    }
    Ok(board)
}

/// Whether a FEN lets a king or a rook castle from a square that standard chess does not start it on.
fn is_chess960(fields: &[&str]) -> bool {
    let Ok(board) = format!("{} {} - - 0 1", fields[0], fields[1]).parse::<Board>() else { return false };
    fields[2].chars().any(|right| {
        let side = if right.is_uppercase() { cozy_chess::Color::White } else { cozy_chess::Color::Black };
        let king = board.king(side);
        let back_rank = Rank::First.relative_to(side);
        let rooks = board.colored_pieces(side, Piece::Rook) & back_rank.bitboard();
        let (corner, has_rook) = match right.to_ascii_lowercase() {
            'k' => (File::H, rooks.iter().any(|rook| rook.file() > king.file())),
            'q' => (File::A, rooks.iter().any(|rook| rook.file() < king.file())),
            file => return File::try_from(file).is_ok(),
        };
        let is_standard = king.file() == File::E && rooks.has(Square::new(corner, back_rank));
        king.rank() == back_rank && has_rook && !is_standard
    })
}
