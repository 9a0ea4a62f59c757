//! Measures how far the pieces creep on the tool, and how much margin is left, as games go on.

use std::collections::BTreeMap;

use glam::DVec2;

use crate::{
    base::units::{Mm, Ratio},
    control::motion::Phase,
    run::{Answer, Event, Observer, Question, RunError, Seat},
};

/// An observer that passes everything on to another.
pub(super) struct Gauge<'a> {
    observer: &'a mut dyn Observer,
    /// Where each piece sat on the tool when it was last taken, unless it has been centred since.
    seats: BTreeMap<usize, DVec2>,
    /// How far each piece has crept in all, in mm. What centring took back is not counted.
    crept: BTreeMap<usize, DVec2>,
    /// The most that a piece crept in one visit to a slot.
    pub largest_step: Mm,
    last_carried: Option<usize>,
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
            last_carried: None,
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

    fn add_seat(&mut self, Seat { piece, offset }: Seat) {
        if let Some(before) = self.seats.insert(piece, offset.flat()) {
            let step = offset.flat() - before;
            *self.crept.entry(piece).or_default() += step;
            self.largest_step = self.largest_step.max(Mm(step.length()));
        }
        self.last_carried = Some(piece);
    }
}

impl Observer for Gauge<'_> {
    fn notice(&mut self, event: Event) {
        match event {
            Event::Judged(verdict) => {
                verdict.seat.into_iter().for_each(|seat| self.add_seat(seat));
                if let Some((_, margin)) = verdict.carried {
                    self.least_margin = Ratio(self.least_margin.0.min(margin.0));
                    self.transfers += 1;
                }
            }
            // A token is centred right after it has been carried to where there is room.
            Event::Planned(program) if program.iter().any(|step| step.phase == Phase::Centre) => {
                self.seats.retain(|&piece, _| Some(piece) != self.last_carried);
            }
            _ => {}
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
