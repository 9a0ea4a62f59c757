//! Tic-tac-toe. The robot is X; either side may start.

mod duel;
pub mod players;
mod rules;
mod supply;

use std::{
    fmt,
    ops::{Index, IndexMut},
};

use serde::{Deserialize, Serialize};

pub use duel::{Duel, Line};
pub use rules::TicTacToe;
pub use supply::{Store, Supply};

use super::{GameResult, Layout, PieceKind, Slot, Transfer, stacks};

pub const DUEL: Duel = Duel {
    start: Board::default,
    successors: |board| board.free_cells().map(|cell| board.with(cell, Mark::X)).collect(),
    turned: Board::swapped,
    result: Board::result,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Mark {
    X,
    O,
}

/// An array with a value for each mark is indexed by the mark.
impl<T> Index<Mark> for [T; 2] {
    type Output = T;

    fn index(&self, mark: Mark) -> &T {
        let [x, o] = self;
        match mark {
            Mark::X => x,
            Mark::O => o,
        }
    }
}

impl<T> IndexMut<Mark> for [T; 2] {
    fn index_mut(&mut self, mark: Mark) -> &mut T {
        let [x, o] = self;
        match mark {
            Mark::X => x,
            Mark::O => o,
        }
    }
}

impl Mark {
    pub const BOTH: [Self; 2] = [Self::X, Self::O];

    pub fn other(self) -> Self {
        match self {
            Self::X => Self::O,
            Self::O => Self::X,
        }
    }

    pub fn letter(self) -> char {
        match self {
            Self::X => 'X',
            Self::O => 'O',
        }
    }

    /// This side's rack, in the order its tokens are used.
    pub fn rack(self) -> impl Iterator<Item = Slot> {
        (1..=5).map(move |number| Slot::new(format!("{}{number}", self.letter())))
    }
}

/// One of the nine cells, numbered like the keypad.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cell(u8);

impl Cell {
    pub fn all() -> impl Iterator<Item = Self> + Clone {
        (0..9).map(Self)
    }

    pub fn numbered(number: u32) -> Option<Self> {
        Self::all().find(|cell| u32::from(cell.number()) == number)
    }

    pub fn of_slot(slot: &Slot) -> Option<Self> {
        Self::all().find(|cell| cell.slot() == *slot)
    }

    pub fn number(self) -> u8 {
        self.0 + 1
    }

    pub fn slot(self) -> Slot {
        Slot::new(self.number().to_string())
    }

    /// The cell's row, counted from 0 on the robot's side.
    pub fn row(self) -> usize {
        usize::from(self.0 / 3)
    }

    pub fn column(self) -> usize {
        usize::from(self.0 % 3)
    }

    pub fn is_corner(self) -> bool {
        matches!(self.0, 0 | 2 | 6 | 8)
    }
}

/// The 19 slots: the cells, then the two racks.
pub fn slots() -> impl Iterator<Item = Slot> {
    Cell::all().map(Cell::slot).chain(Mark::BOTH.into_iter().flat_map(Mark::rack))
}

/// Every token in its rack.
pub fn start_layout() -> Layout {
    Mark::BOTH.into_iter().flat_map(|mark| mark.rack().map(move |slot| (slot, PieceKind::Token(mark)))).collect()
}

/// Every rack slot to every cell, and back.
pub(super) fn hard_transfers() -> Vec<(Layout, Transfer)> {
    let slots: Vec<Slot> = slots().collect();
    let mut trials = Vec::new();
    for (rack, token) in start_layout() {
        for cell in Cell::all().map(Cell::slot) {
            for (from, to) in [(rack.clone(), cell.clone()), (cell, rack.clone())] {
                let piece_on = |slot: &Slot| match slot.name().chars().next() {
                    Some(letter @ ('X' | 'O')) if *slot != from => {
                        PieceKind::Token(Mark::BOTH[usize::from(letter == 'O')])
                    }
                    _ => token,
                };
                trials.push(stacks::crowded(&slots, Transfer { from: from.clone(), to }, piece_on));
            }
        }
    }
    trials
}

/// One of the board's four rotations, with or without a mirror.
#[derive(Clone, Copy, Debug)]
pub struct Symmetry(u8);

impl Symmetry {
    pub const HALF_TURN: Self = Self(2);
    pub const MIRROR: Self = Self(4);

    pub fn all() -> impl Iterator<Item = Self> {
        (0..8).map(Self)
    }

    pub fn cell(self, cell: Cell) -> Cell {
        let mut row = cell.0 / 3;
        let mut column = cell.0 % 3;
        for _ in 0..self.0 % 4 {
            (row, column) = (column, 2 - row);
        }
        Cell(row * 3 + if self.0 >= 4 { 2 - column } else { column })
    }

    pub fn board(self, board: Board) -> Board {
        Board::from_fn(|cell| board.at(self.cell(cell)))
    }
}

/// A bit per cell for each side.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Board([u16; 2]);

const LINES: [u16; 8] = [0o007, 0o070, 0o700, 0o111, 0o222, 0o444, 0o421, 0o124];

impl Board {
    /// One more than the largest `index`.
    pub const COUNT: usize = 1 << 18;

    pub fn index(self) -> usize {
        usize::from(self.0[0]) << 9 | usize::from(self.0[1])
    }

    /// Reads what `Display` writes.
    pub fn parse(text: &str) -> Option<Self> {
        let letters: Vec<char> = text.chars().filter(|&letter| letter != '/').collect();
        let board = Self::from_fn(|cell| {
            Mark::BOTH.into_iter().find(|mark| letters.get(usize::from(cell.0)) == Some(&mark.letter()))
        });
        (board.to_string() == text).then_some(board)
    }

    /// The same board with X for O and O for X.
    pub fn swapped(self) -> Self {
        Self([self.0[1], self.0[0]])
    }

    pub fn from_fn(mark_at: impl Fn(Cell) -> Option<Mark>) -> Self {
        Cell::all().fold(Self::default(), |board, cell| mark_at(cell).map_or(board, |mark| board.with(cell, mark)))
    }

    pub fn at(self, cell: Cell) -> Option<Mark> {
        Mark::BOTH.into_iter().find(|&mark| self.0[mark] >> cell.0 & 1 == 1)
    }

    pub fn with(mut self, cell: Cell, mark: Mark) -> Self {
        self.0[mark] |= 1 << cell.0;
        self
    }

    pub fn free_cells(self) -> impl Iterator<Item = Cell> + Clone {
        Cell::all().filter(move |&cell| self.at(cell).is_none())
    }

    pub fn has_line(self, mark: Mark) -> bool {
        LINES.iter().any(|line| line & !self.0[mark] == 0)
    }

    /// The free cells where `mark` would complete a line.
    pub fn winning_cells(self, mark: Mark) -> impl Iterator<Item = Cell> {
        self.free_cells().filter(move |&cell| self.with(cell, mark).has_line(mark))
    }

    pub fn result(self) -> GameResult {
        if self.has_line(Mark::X) {
            GameResult::Robot
        } else if self.has_line(Mark::O) {
            GameResult::Opponent
        } else if self.free_cells().next().is_none() {
            GameResult::Draw
        } else {
            GameResult::Unfinished
        }
    }

    pub fn is_over(self) -> bool {
        self.result() != GameResult::Unfinished
    }
}

/// Rows from cell 1 on, as in `XO./.X./..O`.
impl fmt::Display for Board {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for cell in Cell::all() {
            let separator = if matches!(cell.0, 3 | 6) { "/" } else { "" };
            write!(f, "{separator}{}", self.at(cell).map_or('.', Mark::letter))?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    fn walk(board: Board, mark: Mark, seen: &mut HashSet<Board>, games: &mut [u32; 3]) {
        seen.insert(board);
        match board.result() {
            GameResult::Unfinished => {
                board.free_cells().for_each(|cell| walk(board.with(cell, mark), mark.other(), seen, games));
            }
            result => games[result as usize] += 1,
        }
    }

    #[test]
    fn games_and_positions_match_the_known_counts() {
        let (mut seen, mut games) = (HashSet::new(), [0; 3]);
        walk(Board::default(), Mark::X, &mut seen, &mut games);
        assert_eq!(games, [131_184, 77_904, 46_080]);
        assert_eq!(games.iter().sum::<u32>(), 255_168);
        assert_eq!(seen.len(), 5_478);
        let classes: HashSet<_> =
            seen.iter().map(|&board| Symmetry::all().map(|turn| turn.board(board)).min()).collect();
        assert_eq!(classes.len(), 765);
    }
}
