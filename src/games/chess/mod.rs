//! Chess: the game with its draw rules, its notations, and where its pieces stand.

mod language;
pub mod notation;
pub mod pgn;
pub mod players;
mod reader;
mod rules;
mod stock;
#[cfg(test)]
mod tests;

use cozy_chess::{BitBoard, Board, Color, Move, Piece};

pub use language::Language;
pub use reader::{BoardReading, MoveReader};
pub use rules::Chess;
pub use stock::{CaptureExit, Man, Place, Set, Stock, StockChange};

use super::GameResult;

pub fn legal_moves(board: &Board) -> Vec<Move> {
    let mut moves = Vec::new();
    board.generate_moves(|group| {
        moves.extend(group);
        false
    });
    moves
}

pub fn after(board: &Board, legal: Move) -> Board {
    let mut next = board.clone();
    next.play_unchecked(legal);
    next
}

/// cozy-chess writes castling as the king taking its own rook.
pub fn is_castling(board: &Board, legal: Move) -> bool {
    board.colors(board.side_to_move()).has(legal.to)
}

/// No series of moves can mate: bare kings, one knight, or bishops all on one colour.
pub fn is_dead(board: &Board) -> bool {
    let others = board.occupied() - board.pieces(Piece::King);
    let bishops = board.pieces(Piece::Bishop);
    let on_one_colour = bishops.is_subset(BitBoard::DARK_SQUARES) || bishops.is_subset(BitBoard::LIGHT_SQUARES);
    (others == bishops && on_one_colour) || (others.len() == 1 && others == board.pieces(Piece::Knight))
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Checkmate { winner: Color },
    Resignation { winner: Color },
    Stalemate,
    DeadPosition,
    Repetition,
    FiftyMoves,
    Agreement,
}

impl Ending {
    pub fn winner(self) -> Option<Color> {
        match self {
            Self::Checkmate { winner } | Self::Resignation { winner } => Some(winner),
            _ => None,
        }
    }

    pub fn describe(self) -> String {
        match self {
            Self::Checkmate { winner } => format!("Checkmate: {winner:?} wins"),
            Self::Resignation { winner } => format!("{:?} resigns: {winner:?} wins", !winner),
            Self::Stalemate => "A draw by stalemate".to_owned(),
            Self::DeadPosition => "A draw: neither side can mate".to_owned(),
            Self::Repetition => "A draw by threefold repetition".to_owned(),
            Self::FiftyMoves => "A draw by the fifty-move rule".to_owned(),
            Self::Agreement => "A draw by agreement".to_owned(),
        }
    }
}

/// A starting position and the moves made from it.
#[derive(Clone, Debug)]
pub struct ChessGame {
    start: Board,
    board: Board,
    /// Each move with the position it was made in.
    history: Vec<(Board, Move)>,
    /// For each null move, how many moves came before it.
    passes: Vec<usize>,
    /// An ending that the players declared.
    pub declared: Option<Ending>,
    /// Whether repetition and the fifty-move rule end it as soon as they may be claimed.
    pub claims_draws: bool,
    /// Its PGN tags, without those for the result and the starting position.
    pub tags: Vec<(String, String)>,
}

impl Default for ChessGame {
    fn default() -> Self {
        Self::from_position(Board::default())
    }
}

impl ChessGame {
    pub fn from_position(board: Board) -> Self {
        Self {
            start: board.clone(),
            board,
            history: Vec::new(),
            passes: Vec::new(),
            declared: None,
            claims_draws: true,
            tags: Vec::new(),
        }
    }

    /// Swaps the players' tags if the person is tagged as the other side.
    pub fn seat_human(&mut self, side: Color) {
        let own = format!("{side:?}");
        let other = format!("{:?}", !side);
        if self.tags.iter().any(|(tag, name)| *tag == other && name == "human") {
            for (tag, _) in self.tags.iter_mut().filter(|(tag, _)| *tag == own || *tag == other) {
                *tag = if *tag == own { other.clone() } else { own.clone() };
            }
        }
    }

    pub fn start(&self) -> &Board {
        &self.start
    }

    pub fn board(&self) -> &Board {
        &self.board
    }

    pub fn history(&self) -> &[(Board, Move)] {
        &self.history
    }

    pub fn play(&mut self, legal: Move) {
        let next = after(&self.board, legal);
        self.history.push((std::mem::replace(&mut self.board, next), legal));
    }

    /// Undoes the last move, and any ending. Returns it.
    pub fn take_back(&mut self) -> Option<Move> {
        let (before, legal) = self.history.pop()?;
        self.board = before;
        self.passes.retain(|&made| made <= self.history.len());
        self.declared = None;
        Some(legal)
    }

    /// A null move, as in analysis. Returns false for a side that is in check, and so cannot pass.
    pub fn pass(&mut self) -> bool {
        let Some(next) = self.board.null_move() else { return false };
        self.board = next;
        self.passes.push(self.history.len());
        true
    }

    pub fn turn_count(&self) -> usize {
        self.history.len() + self.passes.len()
    }

    /// Every turn in order, with none for a null move.
    pub fn turns(&self) -> Vec<Option<Move>> {
        let mut passes = self.passes.iter().peekable();
        let mut turns = Vec::new();
        for made in 0..=self.history.len() {
            while passes.next_if(|&&before| before == made).is_some() {
                turns.push(None);
            }
            turns.extend(self.history.get(made).map(|&(_, legal)| Some(legal)));
        }
        turns
    }

    pub fn result_for(&self, side: Color) -> GameResult {
        match self.ending().map(Ending::winner) {
            Some(Some(winner)) if winner == side => GameResult::Robot,
            Some(Some(_)) => GameResult::Opponent,
            Some(None) => GameResult::Draw,
            None => GameResult::Unfinished,
        }
    }

    pub fn ending(&self) -> Option<Ending> {
        let board = &self.board;
        if !board.generate_moves(|_| true) {
            let winner = !board.side_to_move();
            return Some(if board.checkers().is_empty() { Ending::Stalemate } else { Ending::Checkmate { winner } });
        }
        let repeats = || self.history.iter().filter(|(earlier, _)| earlier.same_position(board)).count();
        (self.declared)
            .or_else(|| is_dead(board).then_some(Ending::DeadPosition))
            .or_else(|| (self.claims_draws && board.halfmove_clock() >= 100).then_some(Ending::FiftyMoves))
            .or_else(|| (self.claims_draws && repeats() >= 2).then_some(Ending::Repetition))
    }
}
