//! Which piece stands on which square or graveyard slot, and the carries that change it.

use cozy_chess::{Board, Color, File, Move, Piece, Rank, Square};

use super::{is_castling, notation::landing};
use crate::games::{Layout, PieceKind, Slot, Transfer};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Man {
    pub side: Color,
    pub piece: Piece,
}

impl Man {
    pub fn on(board: &Board, square: Square) -> Option<Self> {
        Some(Self { side: board.color_on(square)?, piece: board.piece_on(square)? })
    }

    /// The piece's letter as in a FEN, with capitals for White.
    pub fn letter(self) -> char {
        let letter = char::from(self.piece);
        if self.side == Color::White { letter.to_ascii_uppercase() } else { letter }
    }

    pub fn name(self) -> String {
        format!("{:?} {:?}", self.side, self.piece).to_lowercase()
    }
}

/// One of the 64 squares, or one of the 16 graveyard slots of a side.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Place(u8);

impl From<Square> for Place {
    fn from(square: Square) -> Self {
        Self(square as u8)
    }
}

impl Place {
    pub fn all() -> impl Iterator<Item = Self> {
        (0..96).map(Self)
    }

    fn graveyard(side: Color) -> impl Iterator<Item = Self> {
        (0..16).map(move |index| Self(64 + 16 * side as u8 + index))
    }

    pub fn square(self) -> Option<Square> {
        Square::try_index(self.0.into())
    }

    /// `e4`, or `GW1` to `GW16` and `GB1` to `GB16`.
    pub fn slot(self) -> Slot {
        let in_graveyard = || format!("G{}{}", if self.0 < 80 { 'W' } else { 'B' }, self.0 % 16 + 1);
        Slot::new(self.square().map_or_else(in_graveyard, |square| square.to_string()))
    }

    /// Column and row, with a1 at (0, 0). White's graveyard is left of the a-file, Black's right of the h-file.
    pub fn grid(self) -> (i32, i32) {
        let block = i32::from(self.0 / 8);
        let row = i32::from(self.0 % 8);
        match block {
            0..8 => (row, block),
            8 | 9 => (7 - block, row),
            _ => (block - 2, row),
        }
    }

    fn nearest(self, among: impl Iterator<Item = Self>) -> Option<Self> {
        let (x, y) = self.grid();
        among.min_by_key(|other| (other.grid().0 - x).pow(2) + (other.grid().1 - y).pow(2))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StockChange {
    Carry(Place, Place),
    /// A hand swaps the piece here for one that the set has no spare of.
    Swap(Place, Man),
}

impl StockChange {
    pub fn transfer(from: Place, to: Place) -> Transfer {
        Transfer { from: from.slot(), to: to.slot() }
    }
}

/// What a board has beside its squares.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Set {
    /// With none, a graveyard's places stand for the box that a person keeps the pieces in.
    pub has_graveyards: bool,
    pub has_spare_queens: bool,
    /// How a captured piece leaves a board that has no graveyards.
    pub exit: CaptureExit,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CaptureExit {
    /// A person takes it off its square.
    Hand,
    /// The robot takes it to a place beside the board, which a person then clears.
    DropOff,
    Chute,
}

impl Default for Set {
    fn default() -> Self {
        Self { has_graveyards: true, has_spare_queens: false, exit: CaptureExit::Hand }
    }
}

impl Set {
    pub fn has_place(self, place: Place) -> bool {
        self.has_graveyards || place.square().is_some()
    }

    /// The position, with the rest of the set in the graveyards.
    pub fn stock_for(self, board: &Board) -> Stock {
        let mut stock = Stock::from_fn(|place| Man::on(board, place.square()?));
        let spare_queens = u32::from(self.has_spare_queens);
        for side in Color::ALL {
            let count = |board: &Board, piece| board.colored_pieces(side, piece).len();
            let owned = |piece| count(&Board::default(), piece) + if piece == Piece::Queen { spare_queens } else { 0 };
            let missing = |piece| owned(piece).saturating_sub(count(board, piece)) as usize;
            // Pawns come last, so that they are what a promoted piece stands in for.
            let spares =
                Piece::ALL.into_iter().rev().flat_map(|piece| std::iter::repeat_n(Man { side, piece }, missing(piece)));
            let left_over = (16 + spare_queens).saturating_sub(board.colors(side).len()) as usize;
            for (place, man) in Place::graveyard(side).zip(spares).take(left_over) {
                stock.0[usize::from(place.0)] = Some(man);
            }
        }
        stock
    }

    /// As much of a stock as stands on the table.
    pub fn shown(self, stock: &Stock) -> Stock {
        Stock::from_fn(|place| if self.has_place(place) { stock.at(place) } else { None })
    }

    pub fn layout_for(self, board: &Board) -> Layout {
        self.shown(&self.stock_for(board)).layout()
    }
}

/// A side has at most 17 pieces and its king stays on the board, so its graveyard cannot overflow.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stock([Option<Man>; 96]);

impl Stock {
    /// The position, with the rest of a plain set in the graveyards.
    pub fn of(board: &Board) -> Self {
        Set::default().stock_for(board)
    }

    pub fn from_fn(man_on: impl Fn(Place) -> Option<Man>) -> Self {
        Self(std::array::from_fn(|index| man_on(Place(index as u8))))
    }

    pub fn at(&self, place: Place) -> Option<Man> {
        self.0[usize::from(place.0)]
    }

    pub fn layout(&self) -> Layout {
        Place::all().filter_map(|place| Some((place.slot(), PieceKind::Chess(self.at(place)?)))).collect()
    }

    /// The first field of a FEN.
    pub fn placement(&self) -> String {
        let sign = |file, rank| self.at(Square::new(file, rank).into()).map_or('1', Man::letter);
        let ranks: Vec<String> =
            Rank::ALL.iter().rev().map(|&rank| File::ALL.iter().map(|&file| sign(file, rank)).collect()).collect();
        (2..=8).rev().fold(ranks.join("/"), |text, run| text.replace(&"1".repeat(run), &run.to_string()))
    }

    pub fn apply(&mut self, action: StockChange) {
        match action {
            StockChange::Carry(from, to) => self.0.swap(from.0.into(), to.0.into()),
            StockChange::Swap(place, man) => self.0[usize::from(place.0)] = Some(man),
        }
    }

    /// The free graveyard slot nearest to a piece that leaves the board from `place`.
    pub fn grave_for(&self, place: Place) -> Option<Place> {
        place.nearest(Place::graveyard(self.at(place)?.side).filter(|&grave| self.at(grave).is_none()))
    }

    /// What makes a legal move on the board. A captured piece leaves first.
    pub fn plan_move(&self, board: &Board, legal: Move) -> Vec<StockChange> {
        let (from, to) = (Place::from(legal.from), Place::from(legal.to));
        if is_castling(board, legal) {
            let king_to = landing(board, legal);
            let rook_to = Square::new(if king_to.file() == File::G { File::F } else { File::D }, king_to.rank());
            return vec![StockChange::Carry(from, king_to.into()), StockChange::Carry(to, rook_to.into())];
        }
        let is_en_passant = board.piece_on(legal.from) == Some(Piece::Pawn)
            && legal.from.file() != legal.to.file()
            && self.at(to).is_none();
        let victim = if is_en_passant { Square::new(legal.to.file(), legal.from.rank()).into() } else { to };
        let mut actions: Vec<StockChange> =
            self.grave_for(victim).map(|grave| StockChange::Carry(victim, grave)).into_iter().collect();
        let Some(new) = legal.promotion.map(|piece| Man { side: board.side_to_move(), piece }) else {
            actions.push(StockChange::Carry(from, to));
            return actions;
        };
        let spare = to.nearest(Place::graveyard(new.side).filter(|&grave| self.at(grave) == Some(new)));
        actions.extend(match spare.zip(self.grave_for(from)) {
            Some((spare, grave)) => [StockChange::Carry(from, grave), StockChange::Carry(spare, to)],
            None => [StockChange::Carry(from, to), StockChange::Swap(to, new)],
        });
        actions
    }

    /// What rearranges the same set as in `goal`, for a new game or to take a move back.
    pub fn plan_towards(&self, goal: &Self) -> Vec<StockChange> {
        let mut stock = self.clone();
        let mut actions = Vec::new();
        while let Some(action) = stock.next_towards(goal) {
            stock.apply(action);
            actions.push(action);
        }
        actions
    }

    fn next_towards(&self, goal: &Self) -> Option<StockChange> {
        let strays = || Place::all().filter(|&place| self.at(place).is_some() && self.at(place) != goal.at(place));
        let unfilled = || Place::all().filter(|&place| goal.at(place).is_some() && self.at(place) != goal.at(place));
        let count = |stock: &Self, man| stock.0.iter().filter(|&&other| other == man).count();

        if let Some(surplus) = strays().find(|&place| count(self, self.at(place)) > count(goal, self.at(place))) {
            let side = self.at(surplus)?.side;
            let mut lacking = unfilled().filter_map(|place| goal.at(place)).filter(|man| man.side == side);
            return Some(StockChange::Swap(
                surplus,
                lacking.find(|&man| count(self, Some(man)) < count(goal, Some(man)))?,
            ));
        }
        let fill = |home: Place| {
            Some(StockChange::Carry(home.nearest(strays().filter(|&stray| self.at(stray) == goal.at(home)))?, home))
        };
        unfilled().filter(|&home| self.at(home).is_none()).find_map(fill).or_else(|| {
            // Every home that is left holds another's piece, so one steps aside.
            let blocker = unfilled().next()?;
            let free = || Place::all().filter(|&place| self.at(place).is_none() && goal.at(place).is_none());
            let spare =
                blocker.nearest(free().filter(|place| place.square().is_some())).or_else(|| blocker.nearest(free()))?;
            Some(StockChange::Carry(blocker, spare))
        })
    }
}
