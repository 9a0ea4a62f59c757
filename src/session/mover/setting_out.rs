//! Sets the pieces out between games, by the robot as far as it can, and else by a hand.

use super::Mover;
use crate::{
    games::{
        Layout, PieceKind, Slot, TableStep,
        stacks::{rearrange, stacks},
    },
    model::scene::Scene,
    run::RunError,
};

impl Mover<'_> {
    /// The robot goes by where it sent the pieces. What is astray after that is left to a hand.
    pub fn set_out(&mut self, goal: Layout, by_robot: bool) -> Result<(), RunError> {
        let table = &self.executor.scene().table;
        let transfers = rearrange(self.layout, &goal, &table.game_slots());
        if by_robot && !table.is_fed_by_hand() && !transfers.is_empty() && self.complaint().is_none() {
            self.say("Setting the pieces out.");
            self.perform(&transfers.into_iter().map(TableStep::Carry).collect::<Vec<_>>())?;
            self.confirm()?;
            self.centre_after_tidying()?;
        }
        let has_strayed = self.complaint().is_some() || !self.are_in_order();
        if has_strayed {
            self.say("Some pieces have strayed.");
            self.executor.note_strays();
        }
        if has_strayed || stacks(self.layout) != stacks(&goal) {
            self.executor.set_out_by_hand(&goal, &request_for(&goal, self.executor.scene()), self.observer)?;
        }
        *self.layout = goal;
        self.confirm()
    }

    /// A hand puts every piece where the game has it, and the robot no longer trusts its count of steps.
    pub fn put_right_by_hand(&mut self, request: &str) -> Result<(), RunError> {
        self.executor.forget_position();
        self.executor.set_out_by_hand(self.layout, request, self.observer)
    }

    /// A simulated person sees the table, and puts right what has strayed.
    pub fn put_strays_right(&mut self) -> Result<(), RunError> {
        if self.executor.truth().is_none() || self.are_in_order() {
            return Ok(());
        }
        self.say("A simulated hand puts the board right.");
        self.executor.note_strays();
        self.executor.by_hand(|hand, plant| hand.set_out(self.layout, plant));
        self.executor.await_sensors(self.observer)
    }
}

/// On a board that is marked with squares, the request names those.
fn request_for(goal: &Layout, scene: &Scene) -> String {
    let name = |slot: &Slot| scene.table.place_of(slot).clone();
    let named: Layout = goal.iter().map(|(slot, piece)| (name(slot), *piece)).collect();
    let how = if scene.table.has_piles() { "each pile from its bottom" } else { "with nothing anywhere else" };
    format!("Set the pieces out, {how}: {}.", describe_layout(&named))
}

/// A layout in words, such as `1a: 7H 2C; stock: KD`.
pub fn describe_layout(layout: &Layout) -> String {
    let pile = |(slot, pieces): (_, Vec<PieceKind>)| {
        format!("{slot}: {}", pieces.iter().map(|kind| kind.name()).collect::<Vec<_>>().join(" "))
    };
    stacks(layout).into_iter().map(pile).collect::<Vec<_>>().join("; ")
}
