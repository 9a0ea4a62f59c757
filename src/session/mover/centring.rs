//! Takes back what the tokens have crept: each goes to a slot with room around it, is pushed to its middle, and returns.

use super::Mover;
use crate::{
    base::units::Mm,
    games::{
        Layout, Slot, Transfer,
        stacks::{carry, height_of, stacks},
    },
    run::{Executor, Job, RunError},
};

/// A token is centred once it is expected to have crept this far.
const MOST_CREEP: Mm = Mm(0.6);
/// The middle of the field, where the arm is surest of its aim.
const BEST_PLACE: &str = "5";

#[derive(Clone, Copy, PartialEq)]
enum Which {
    All,
    ThoseThatHaveCrept,
}

impl Mover<'_> {
    /// Centres all the tokens now. Returns false if the robot does not do that.
    pub fn centre_all_tokens(&mut self) -> Result<bool, RunError> {
        if self.executor.scene().centres_every().is_none() || self.executor.scene().table.is_fed_by_hand() {
            return Ok(false);
        }
        self.executor.tidyings = 0;
        self.centre_tokens(Which::All)
    }

    /// Centres the tokens that are due, once the robot has set them out. A robot that sees takes each where it lies.
    pub(super) fn centre_after_tidying(&mut self) -> Result<(), RunError> {
        self.executor.tidyings += 1;
        let Some(every) = self.executor.scene().centres_every() else { return Ok(()) };
        if self.has_reason_to_doubt() || self.executor.can_see() {
            return Ok(());
        }
        if self.executor.tidyings < every {
            return self.centre_tokens(Which::ThoseThatHaveCrept).map(drop);
        }
        self.centre_all_tokens().map(drop)
    }

    /// Returns whether any token was centred.
    fn centre_tokens(&mut self, which: Which) -> Result<bool, RunError> {
        let is_due = |home: &&Slot| which == Which::All || self.executor.expected_creep(home) > MOST_CREEP;
        let due = stacks(self.layout).into_keys().filter(is_due);
        let plans: Vec<Vec<Job>> = due.filter_map(|home| jobs_for_pile(home, self.layout, self.executor)).collect();
        if plans.is_empty() {
            return Ok(false);
        }
        self.say("Centring the tokens, which have crept a little with every move.");
        for jobs in plans {
            match self.executor.perform(&jobs, self.observer) {
                Err(RunError::Refused(fault)) => {
                    self.observer.warn(&format!("They stay as they are, because in the twin {fault}."));
                    return Ok(false);
                }
                outcome => outcome?,
            }
        }
        Ok(true)
    }
}

/// Centres every token on `home`, and leaves them as they were piled. None if the table has no room for that.
fn jobs_for_pile(home: &Slot, layout: &Layout, executor: &Executor) -> Option<Vec<Job>> {
    let mut free = executor.scene().table.game_slots();
    free.retain(|slot| height_of(layout, slot) == 0);
    free.sort_by_key(|slot| slot.name() != BEST_PLACE);
    let place = free.iter().find(|slot| executor.can_centre(slot, layout))?;
    let leaves_room = |aside: &&Slot| {
        let mut meanwhile = layout.clone();
        carry(&mut meanwhile, &Transfer { from: home.clone(), to: (*aside).clone() });
        *aside != place && executor.can_centre(place, &meanwhile)
    };
    let on_top = height_of(layout, home) - 1;
    let asides: Vec<&Slot> = free.iter().filter(leaves_room).take(on_top).collect();
    if asides.len() < on_top {
        return None;
    }

    let mut plan = CentringPlan { jobs: Vec::new(), layout: layout.clone() };
    asides.iter().for_each(|aside| plan.carry(home, aside));
    for from in std::iter::once(home).chain(asides.into_iter().rev()) {
        plan.carry(from, place);
        plan.jobs.push(Job::Centre(place.clone(), plan.layout.clone()));
        plan.carry(place, home);
    }
    Some(plan.jobs)
}

/// Jobs, and where the pieces are after them.
struct CentringPlan {
    jobs: Vec<Job>,
    layout: Layout,
}

impl CentringPlan {
    fn carry(&mut self, from: &Slot, to: &Slot) {
        let transfer = Transfer { from: from.clone(), to: to.clone() };
        self.jobs.push(Job::Carry(transfer.clone(), self.layout.clone()));
        carry(&mut self.layout, &transfer);
    }
}
