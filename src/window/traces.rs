//! The recent past of a run, for the plots and the trails.

use std::collections::VecDeque;

use crate::{
    base::units::{Mm, Point, Seconds},
    run::DRAG_LIMIT,
    sim::plant::{Machine, MagnetState, Scrape, Snapshot},
};

pub const PLOT_SPAN: Seconds = Seconds(10.0);
const SAMPLE_TIME: Seconds = Seconds(0.019);

/// The recent past: samples for the plots, and the marks that drag has left.
#[derive(Clone, Default)]
pub struct Traces {
    pub samples: VecDeque<(Seconds, Machine)>,
    pub trails: Vec<Vec<Point>>,
    /// Where the piece last towed by the magnet really went.
    pub path: Vec<Point>,
    was_towing: bool,
}

impl Traces {
    pub fn follow(&mut self, snapshot: &Snapshot) {
        if self.samples.back().is_none_or(|(time, _)| snapshot.time - *time > SAMPLE_TIME) {
            self.samples.push_back((snapshot.time, snapshot.machine));
        }
        while self.samples.front().is_some_and(|(time, _)| snapshot.time - *time > PLOT_SPAN) {
            self.samples.pop_front();
        }
        if let Some(magnet) = snapshot.machine.magnet() {
            self.follow_magnet(magnet);
        }
        if let Some(scrape) = snapshot.machine.tool.scrape().filter(|scrape| scrape.length() > DRAG_LIMIT) {
            self.follow_scrape(scrape);
        }
    }

    fn follow_magnet(&mut self, magnet: &MagnetState) {
        if magnet.is_on && !self.was_towing {
            self.path.clear();
        }
        self.was_towing = magnet.is_on;
        let piece = magnet.towed.map(|(piece, _)| piece);
        self.path.extend(piece.filter(|&piece| self.path.last().is_none_or(|last| last.distance(piece) > Mm(1.0))));
    }

    fn follow_scrape(&mut self, scrape: Scrape) {
        match self.trails.last_mut().filter(|trail| trail.first() == Some(&scrape.from)) {
            Some(trail) if trail.last().is_some_and(|last| last.distance(scrape.at) < Mm(0.5)) => {}
            Some(trail) => trail.push(scrape.at),
            None => self.trails.push(vec![scrape.from, scrape.at]),
        }
    }
}
