//! What a session needs of any game: its legal moves, and what each of them does to the pieces on the table.

use super::{GameResult, Layout, PieceKind, Slot, Transfer, stacks};

/// A game in progress, as the robot's side sees it.
pub trait Rules {
    type Move;

    fn allows(&self, wanted: &Self::Move) -> bool;

    /// The words with which a move is announced.
    fn describe(&self, legal: &Self::Move) -> String;

    /// What must be done on the table to make a move, while the pieces stand as in `layout`.
    fn steps(&self, legal: &Self::Move, layout: &Layout) -> Vec<TableStep>;

    fn play(&mut self, legal: &Self::Move);

    /// How the pieces are set out for this position.
    fn layout(&self) -> Layout;

    fn is_robots_turn(&self) -> bool;

    fn result(&self) -> GameResult;
}

/// One part of a move.
#[derive(Clone, Debug)]
pub enum TableStep {
    Carry(Transfer),
    /// A task for a person, with the words that ask for it.
    ByHand(HandTask, String),
    /// The robot gets clear of the table.
    Park,
}

/// What the robot cannot do itself.
#[derive(Clone, Debug)]
pub enum HandTask {
    Swap(Slot, PieceKind),
    TakeAway(Slot),
    Bring(Slot, PieceKind),
}

impl TableStep {
    pub fn apply_to(&self, layout: &mut Layout) {
        match self {
            Self::Carry(transfer) => stacks::carry(layout, transfer),
            Self::ByHand(HandTask::Bring(slot, piece), _) => layout.push((slot.clone(), *piece)),
            Self::ByHand(HandTask::TakeAway(slot), _) => layout.retain(|(taken, _)| taken != slot),
            Self::ByHand(HandTask::Swap(slot, piece), _) => {
                layout.retain(|(taken, _)| taken != slot);
                layout.push((slot.clone(), *piece));
            }
            Self::Park => {}
        }
        // A piece that is taken off the board goes down a chute, or into a hand.
        layout.retain(|(slot, _)| *slot != Slot::off_the_board());
    }
}
