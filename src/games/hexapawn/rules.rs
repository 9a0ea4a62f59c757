//! A game of hexapawn on a table.

use super::PawnMove;
use crate::games::{
    GameResult, Layout, PieceKind, Rules, TableStep,
    tictactoe::{Board, Cell, Mark},
};

pub struct Hexapawn {
    pub board: Board,
    pub to_move: Mark,
}

impl Hexapawn {
    pub fn new(starter: Mark) -> Self {
        Self { board: super::start(), to_move: starter }
    }

    pub fn moves(&self) -> impl Iterator<Item = PawnMove> {
        super::moves(self.board, self.to_move)
    }
}

impl Rules for Hexapawn {
    type Move = PawnMove;

    fn allows(&self, wanted: &PawnMove) -> bool {
        self.moves().any(|legal| legal == *wanted)
    }

    fn describe(&self, legal: &PawnMove) -> String {
        let side = if self.is_robots_turn() { "Robot" } else { "Blue" };
        let verb = if self.board.at(legal.to).is_some() { "takes" } else { "to" };
        format!("{side}: {} {verb} {}.", legal.from.number(), legal.to.number())
    }

    fn steps(&self, legal: &PawnMove, _: &Layout) -> Vec<TableStep> {
        legal.transfers(self.board).into_iter().map(TableStep::Carry).collect()
    }

    fn play(&mut self, legal: &PawnMove) {
        self.board = legal.made_on(self.board);
        self.to_move = self.to_move.other();
    }

    fn layout(&self) -> Layout {
        let pawn_on = |cell: Cell| Some((cell.slot(), PieceKind::Pawn(self.board.at(cell)?)));
        let mut layout: Layout = Cell::all().filter_map(pawn_on).collect();
        for mark in Mark::BOTH {
            let left = Cell::all().filter(|&cell| self.board.at(cell) == Some(mark)).count();
            layout.extend(mark.rack().take(3 - left).map(|slot| (slot, PieceKind::Pawn(mark))));
        }
        layout
    }

    fn is_robots_turn(&self) -> bool {
        self.to_move == Mark::X
    }

    fn result(&self) -> GameResult {
        super::result(self.board, self.to_move)
    }
}
