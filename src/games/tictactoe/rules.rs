//! A game of tic-tac-toe on a table. The robot is X.

use super::{Board, Cell, Mark, Supply};
use crate::games::{
    Game, GameResult, HandTask, Layout, PieceKind, Rules, Slot, TableStep, Transfer, stacks::height_of,
};

pub struct TicTacToe {
    pub board: Board,
    pub to_move: Mark,
    pub supply: Supply,
}

impl TicTacToe {
    pub fn new(supply: Supply, starter: Mark) -> Self {
        Self { board: Board::default(), to_move: starter, supply }
    }

    /// The slot from which the robot takes the next token. None if a person places it.
    pub fn source(&self, layout: &Layout) -> Option<Slot> {
        let used = Cell::all().filter(|&cell| self.board.at(cell) == Some(self.to_move)).count();
        let next = self.supply.source(self.to_move, used)?;
        if height_of(layout, &next) > 0 {
            return Some(next);
        }
        // A person may have taken their tokens from the rack in any order.
        Some(self.to_move.rack().find(|slot| height_of(layout, slot) > 0).unwrap_or(next))
    }
}

impl Rules for TicTacToe {
    type Move = Cell;

    fn allows(&self, cell: &Cell) -> bool {
        self.board.at(*cell).is_none()
    }

    fn describe(&self, cell: &Cell) -> String {
        format!("{} takes cell {}.", self.to_move.letter(), cell.number())
    }

    fn steps(&self, cell: &Cell, layout: &Layout) -> Vec<TableStep> {
        let have_brought = |slot: Slot| {
            let request = format!("Put an {} on {slot}.", self.to_move.letter());
            vec![TableStep::Park, TableStep::ByHand(HandTask::Bring(slot, PieceKind::Token(self.to_move)), request)]
        };
        let Some(from) = self.source(layout) else { return have_brought(cell.slot()) };
        let mut steps = if height_of(layout, &from) == 0 { have_brought(from.clone()) } else { Vec::new() };
        steps.push(TableStep::Carry(Transfer { from, to: cell.slot() }));
        steps
    }

    fn play(&mut self, cell: &Cell) {
        self.board = self.board.with(*cell, self.to_move);
        self.to_move = self.to_move.other();
    }

    fn layout(&self) -> Layout {
        let mut replayed = Self::new(self.supply, Mark::X);
        let mut layout = self.supply.start_layout(Game::TicTacToe);
        for cell in Cell::all() {
            let Some(mark) = self.board.at(cell) else { continue };
            replayed.to_move = mark;
            for step in replayed.steps(&cell, &layout) {
                step.apply_to(&mut layout);
            }
            replayed.play(&cell);
        }
        layout
    }

    fn is_robots_turn(&self) -> bool {
        self.to_move == Mark::X
    }

    fn result(&self) -> GameResult {
        self.board.result()
    }
}
