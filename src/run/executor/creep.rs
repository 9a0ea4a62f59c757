//! How far each token is expected to have crept on the tool since it was last centred.
//!
//! The controller cannot see creep. It counts each token's visits to each slot, and a copy of the twin shows what one
//! visit there costs.

use std::{
    collections::BTreeMap,
    sync::{Arc, OnceLock},
};

use glam::DVec2;

use super::{Executor, Job};
use crate::{
    base::units::{Mm, Point},
    control::motion::Sequencer,
    device::{Simulated, StopButton},
    games::{Layout, Slot, Transfer},
    model::scene::Scene,
    run::{Event, Observer},
};

/// What one visit to each slot moves a token by, in mm on the tool. It is worked out when it is first needed, and shared by its clones.
#[derive(Clone, Debug)]
pub struct CreepEstimate(Arc<CreepModel>);

#[derive(Debug)]
struct CreepModel {
    scene: Scene,
    sequencer: Sequencer,
    per_visit: OnceLock<BTreeMap<Slot, DVec2>>,
}

impl CreepEstimate {
    pub fn new(scene: &Scene, sequencer: &Sequencer) -> Self {
        Self(Arc::new(CreepModel { scene: scene.clone(), sequencer: sequencer.clone(), per_visit: OnceLock::new() }))
    }

    /// An estimate for the same machine, moved in another way.
    pub fn with_sequencer(&self, sequencer: &Sequencer) -> Self {
        Self::new(&self.0.scene, sequencer)
    }

    /// What a token is expected to have crept after so many visits to each slot.
    fn after(&self, visits: &BTreeMap<Slot, u32>) -> Mm {
        let CreepModel { scene, sequencer, per_visit } = &*self.0;
        let all = per_visit.get_or_init(|| tour(scene, sequencer));
        // A tour that lost its token did not reach every slot.
        let largest = all.values().max_by(|a, b| a.length().total_cmp(&b.length()));
        let at = |slot| all.get(slot).or(largest).copied().unwrap_or_default();
        let steady: DVec2 = visits.iter().map(|(slot, &count)| at(slot) * f64::from(count)).sum();
        // A visit also depends on where the arm came from, and that part adds up as a random walk does.
        let mean_square = all.values().map(|creep| creep.length_squared()).sum::<f64>() / all.len().max(1) as f64;
        let by_chance = (mean_square * f64::from(visits.values().sum::<u32>())).sqrt();
        Mm(steady.length() + by_chance)
    }
}

/// Keeps where the token sat on the tool at each pick.
#[derive(Default)]
struct Seats(Vec<Point>);

impl Observer for Seats {
    fn notice(&mut self, event: Event) {
        if let Event::Judged(verdict) = event {
            self.0.extend(verdict.seat.map(|seat| seat.offset));
        }
    }
}

/// Takes one token round all the slots of an empty table, and gives what each moved it by.
fn tour(scene: &Scene, sequencer: &Sequencer) -> BTreeMap<Slot, DVec2> {
    let mut slots = scene.table.game_slots();
    // Long moves creep otherwise than short ones, so it goes to and fro between the list's halves, as a game does.
    let count = slots.len();
    let half = slots.len().div_ceil(2);
    slots = (0..count).map(|index| slots[index / 2 + index % 2 * half].clone()).collect();
    let (Some(first), Some(&(_, token))) = (slots.first(), scene.table.start_layout().first()) else {
        return BTreeMap::new();
    };
    let alone_on = |slot: &Slot| -> Layout { vec![(slot.clone(), token)] };
    let device = Simulated::new(scene, &alone_on(first), sequencer.at_rest(), StopButton::default());
    let mut robot = Executor::new(Box::new(device), sequencer.clone());
    let mut seats = Seats::default();
    let stops = || slots.iter().cycle();
    for (from, to) in stops().zip(stops().skip(1)).take(slots.len() + 1) {
        let job = Job::Carry(Transfer { from: from.clone(), to: to.clone() }, alone_on(from));
        if robot.perform(&[job], &mut seats).is_err() || !robot.faults().is_empty() {
            break;
        }
    }
    stops().skip(1).cloned().zip(seats.0.windows(2).map(|pair| pair[1].flat() - pair[0].flat())).collect()
}

/// For each slot's pieces, from the lowest that has been moved: how often it has been put on each slot.
#[derive(Default)]
pub(super) struct Visits(BTreeMap<Slot, Vec<BTreeMap<Slot, u32>>>);

impl Visits {
    pub fn add(&mut self, Transfer { from, to }: &Transfer) {
        let mut visits = self.0.get_mut(from).and_then(Vec::pop).unwrap_or_default();
        *visits.entry(to.clone()).or_default() += 1;
        self.0.entry(to.clone()).or_default().push(visits);
    }

    /// The top piece of this slot has been centred.
    pub fn forget_top(&mut self, slot: &Slot) {
        self.0.get_mut(slot).and_then(|pile| pile.last_mut()).into_iter().for_each(BTreeMap::clear);
    }
}

impl Executor {
    /// The most that any piece on this slot is expected to have crept.
    pub fn expected_creep(&self, slot: &Slot) -> Mm {
        let (Some(estimate), Some(pile)) = (&self.creep, self.visits.0.get(slot)) else { return Mm(0.0) };
        pile.iter().map(|visits| estimate.after(visits)).fold(Mm(0.0), Mm::max)
    }
}
