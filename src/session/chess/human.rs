//! How a person's chess moves become gestures of the simulated hand. The reeds make of those what they can.

use cozy_chess::{Move, Piece, Square};

use super::ChessTable;
use crate::{
    base::units::Seconds,
    games::{
        PieceKind,
        chess::{BoardReading, Place, StockChange, legal_moves},
    },
    run::{Executor, Observer, RunError},
    sim::hand::Gesture,
};

/// Longer than the reader waits once the clock is pressed.
const GIVE_UP: Seconds = Seconds(5.0);

#[derive(Default)]
pub struct Human {
    /// The body held, and the place it came from.
    holding: Option<(usize, Place)>,
}

impl Human {
    pub fn holding(&self) -> Option<Place> {
        self.holding.map(|(_, place)| place)
    }

    /// Lifts the body with this index.
    pub fn lift(
        &mut self,
        piece: usize,
        table: &mut ChessTable,
        executor: &mut Executor,
        observer: &mut dyn Observer,
    ) -> Result<(), RunError> {
        let twin = executor.seen_by_onlooker();
        if self.holding.is_some() {
            return Ok(());
        }
        let Some(body) = twin.snapshot().pieces.get(piece) else { return Ok(()) };
        let distance =
            |place: &Place| twin.slots().get(&place.slot()).map_or(f64::MAX, |at| at.flat_distance(body.base).0);
        self.holding = Place::all().min_by(|a, b| distance(a).total_cmp(&distance(b))).map(|place| (piece, place));
        make(&Gesture::Grab(piece), table, executor, observer).map(drop)
    }

    /// Sets the held piece on the centre of `place`, first taking an opposing piece there to the graveyard. With no
    /// place, or one that is not free, it goes back. Returns where it came from and where it is, if those differ.
    pub fn set_down(
        &mut self,
        place: Option<Place>,
        table: &mut ChessTable,
        executor: &mut Executor,
        observer: &mut dyn Observer,
    ) -> Result<Option<(Place, Place)>, RunError> {
        let Some((piece, origin)) = self.holding.take() else { return Ok(None) };
        let place = place.unwrap_or(origin);
        let twin = executor.seen_by_onlooker();
        let side = |index: usize| match twin.snapshot().pieces.get(index)?.kind {
            PieceKind::Chess(man) => Some(man.side),
            _ => None,
        };
        let victim = taken_en_passant(table, origin, place).unwrap_or(place);
        let is_capture = twin.piece_on(&victim.slot()).is_some_and(|other| side(other) != side(piece));
        if let Some(grave) = table.rules.stock.grave_for(victim)
            && is_capture
        {
            let gesture = if table.rules.set.has_graveyards {
                Gesture::MoveAside(victim.slot(), grave.slot())
            } else {
                Gesture::Remove(victim.slot())
            };
            make(&gesture, table, executor, observer)?;
        }
        table.reader.is_lifting = true;
        if make(&Gesture::Put(place.slot()), table, executor, observer)? {
            return Ok((place != origin).then_some((origin, place)));
        }
        executor.by_hand(|hand, plant| {
            hand.place(piece, plant.slots().get(&origin.slot()).copied().unwrap_or_default(), plant);
        });
        Ok(None)
    }

    /// Makes a legal move, and returns what the reeds made of it once they had settled.
    pub fn play(
        &mut self,
        legal: Move,
        table: &mut ChessTable,
        executor: &mut Executor,
        observer: &mut dyn Observer,
    ) -> Result<BoardReading, RunError> {
        for action in table.rules.stock.plan_move(table.rules.game.board(), legal) {
            let StockChange::Carry(from, to) = action else { continue };
            if !table.rules.set.has_place(to) {
                make(&Gesture::Remove(from.slot()), table, executor, observer)?;
            } else if let Some(man) = table.rules.stock.at(from)
                && !table.rules.set.has_place(from)
            {
                executor.by_hand(|hand, plant| hand.bring(&to.slot(), PieceKind::Chess(man), plant));
            } else {
                make(&Gesture::Move(from.slot(), to.slot()), table, executor, observer)?;
            }
        }
        table.reader.press_clock(executor.now());
        let deadline = executor.now() + GIVE_UP;
        while table.watch(executor, observer)? == BoardReading::Busy && executor.now() < deadline {}
        Ok(table.reading())
    }
}

/// The pawn that a legal move between these places takes in passing.
fn taken_en_passant(table: &ChessTable, from: Place, to: Place) -> Option<Place> {
    let board = table.rules.game.board();
    let from = from.square()?;
    let to = to.square()?;
    let is_diagonal_to_nothing =
        board.piece_on(from) == Some(Piece::Pawn) && from.file() != to.file() && !board.occupied().has(to);
    let is_legal = || legal_moves(board).contains(&Move { from, to, promotion: None });
    (is_diagonal_to_nothing && is_legal()).then(|| Square::new(to.file(), from.rank()).into())
}

/// Returns false if the pieces do not stand so that the gesture can be made.
fn make(
    gesture: &Gesture,
    table: &mut ChessTable,
    executor: &mut Executor,
    observer: &mut dyn Observer,
) -> Result<bool, RunError> {
    let has_begun = executor.by_hand(|hand, plant| hand.begin(gesture, plant)).is_ok();
    while executor.is_hand_busy() {
        table.watch(executor, observer)?;
    }
    Ok(has_begun)
}
