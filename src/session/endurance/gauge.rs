//! Measures how far the pieces creep on the tool, and how much margin is left, as games go on.

use std::collections::BTreeMap;

use glam::DVec2;

use crate::{
    base::units::{Mm, Ratio},
    run::{Answer, Event, Observer, Question, RunError, Seat},
};

/// A piece that has got further than this from where it was left has been centred, or moved by a hand.
const MOVED: Mm = Mm(0.05);

/// An observer that passes everything on to another.
pub(super) struct Gauge<'a> {
    observer: &'a mut dyn Observer,
    /// How each piece sat on the tool when it was last taken.
    seats: BTreeMap<usize, Seat>,
    /// How far each piece has crept in all, in mm. What centring or a hand took back is not counted.
    crept: BTreeMap<usize, DVec2>,
    /// The most that a piece crept in one visit to a slot.
    pub largest_step: Mm,
    pub least_margin: Ratio,
    pub transfers: usize,
}

impl<'a> Gauge<'a> {
    pub fn new(observer: &'a mut dyn Observer) -> Self {
        Self {
            observer,
            seats: BTreeMap::new(),
            crept: BTreeMap::new(),
            largest_step: Mm(0.0),
            least_margin: Ratio(1.0),
            transfers: 0,
        }
    }

    /// How far the piece that crept most has got.
    pub fn creep(&self) -> Mm {
        self.furthest_from(DVec2::ZERO)
    }

    /// The creep to expect from `times` as much play again, if a shuffle sends each piece to other slots in every game.
    /// What all pieces have in common then grows with the games, and the rest only with their square root.
    pub fn creep_when_shuffled(&self, times: f64) -> Mm {
        let common = self.crept.values().sum::<DVec2>() / self.crept.len().max(1) as f64;
        Mm(common.length() * times) + self.furthest_from(common) * times.sqrt()
    }

    fn furthest_from(&self, place: DVec2) -> Mm {
        Mm(self.crept.values().map(|crept| crept.distance(place)).fold(0.0, f64::max))
    }

    fn add_seat(&mut self, seat: Seat) {
        let Some(before) = self.seats.insert(seat.piece, seat) else { return };
        if before.left_at.flat_distance(seat.taken_at) > MOVED {
            return;
        }
        let step = seat.offset.flat() - before.offset.flat();
        *self.crept.entry(seat.piece).or_default() += step;
        self.largest_step = self.largest_step.max(Mm(step.length()));
    }
}

impl Observer for Gauge<'_> {
    fn notice(&mut self, event: Event) {
        if let Event::Judged(verdict) = event {
            verdict.seat.into_iter().for_each(|seat| self.add_seat(seat));
            if let Some((_, margin)) = verdict.carried {
                self.least_margin = Ratio(self.least_margin.0.min(margin.0));
                self.transfers += 1;
            }
        }
        self.observer.notice(event);
    }

    fn pace(&mut self, is_at_rest: bool) -> Result<(), RunError> {
        self.observer.pace(is_at_rest)
    }

    fn answer(&mut self, question: Question) -> Result<Answer, RunError> {
        self.observer.answer(question)
    }
}
