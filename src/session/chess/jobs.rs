//! Shares the actions of a move between the robot and a hand, by what the board has for its captured pieces.

use crate::games::PieceKind;
use crate::games::Transfer;
use crate::games::chess::Action;
use crate::games::chess::Man;
use crate::games::chess::Place;
use crate::games::chess::Set;
use crate::games::chess::Stock;
use crate::model::scene::table::DropOff;
use crate::run::HandTask;
use crate::run::Job;

/// They end with parking.
pub(super) fn jobs_for(actions: &[Action], stock: &Stock, set: Set, drop_off: Option<DropOff>) -> Vec<Job> {
    let (mut stock, mut jobs) = (stock.clone(), Vec::new());
    for &action in actions {
        match action {
            Action::Carry(from, to) => match (stock.at(from), set.has_place(from), set.has_place(to)) {
                (_, true, true) => jobs.push(Job::Carry(Action::transfer(from, to), stock.layout())),
                (Some(man), true, false) => jobs.extend(remove(man, from, &stock, drop_off.as_ref())),
                (Some(man), false, true) => {
                    let request = format!("Put a {} on {}.", man.name(), to.slot());
                    jobs.push(Job::ByHand(HandTask::Bring(to.slot(), PieceKind::Chess(man)), request));
                }
                // It stays in the box.
                _ => {}
            },
            Action::Swap(place, man) if set.has_place(place) => {
                let request = format!(
                    "The robot has no spare {} in reach: swap the piece on {} for one.",
                    man.name(),
                    place.slot()
                );
                jobs.push(Job::ByHand(HandTask::Swap(place.slot(), PieceKind::Chess(man)), request));
            }
            Action::Swap(..) => {}
        }
        stock.apply(action);
    }
    jobs.push(Job::Park);
    jobs
}

/// For a board with no graveyard.
fn remove(man: Man, from: Place, stock: &Stock, drop_off: Option<&DropOff>) -> Vec<Job> {
    let Some(drop_off) = drop_off else {
        let request = format!("Take the {} off {}.", man.name(), from.slot());
        return vec![Job::ByHand(HandTask::TakeAway(from.slot()), request)];
    };
    let mut jobs = vec![Job::Carry(Transfer { from: from.slot(), to: drop_off.slot.clone() }, stock.layout())];
    if !drop_off.is_chute {
        let request = format!("Take the {} off the drop-off place.", man.name());
        jobs.push(Job::ByHand(HandTask::TakeAway(drop_off.slot.clone()), request));
    }
    jobs
}
