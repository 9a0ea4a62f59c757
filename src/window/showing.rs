//! What this frame draws: the live robot, or a clip.

use std::collections::VecDeque;

use bevy::prelude::*;

use super::{
    Robot,
    clip::Frame,
    playback::Playback,
    session::{GameView, Session},
};
use crate::{
    plant::{ArmState, GantryState, Machine, Snapshot},
    referee::DRAG_LIMIT,
    units::{Mm, Point, Seconds},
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
        match &snapshot.machine {
            Machine::Arm(arm) => self.follow_cup(arm),
            Machine::Gantry(gantry) => self.follow_magnet(gantry),
        }
    }

    fn follow_magnet(&mut self, gantry: &GantryState) {
        if gantry.is_magnet_on && !self.was_towing {
            self.path.clear();
        }
        self.was_towing = gantry.is_magnet_on;
        let piece = gantry.towed.map(|(piece, _)| piece);
        self.path.extend(piece.filter(|&piece| self.path.last().is_none_or(|last| last.distance(piece) > Mm(1.0))));
    }

    fn follow_cup(&mut self, arm: &ArmState) {
        let Some(scrape) = arm.cup.scrape.filter(|scrape| scrape.length() > DRAG_LIMIT) else { return };
        match self.trails.last_mut().filter(|trail| trail.first() == Some(&scrape.from)) {
            Some(trail) if trail.last().is_some_and(|last| last.distance(scrape.at) < Mm(0.5)) => {}
            Some(trail) => trail.push(scrape.at),
            None => self.trails.push(vec![scrape.from, scrape.at]),
        }
    }
}

#[derive(Resource)]
pub struct Showing {
    pub frame: Frame,
    pub traces: Traces,
    pub game: GameView,
    pub playback: Option<Playback>,
}

impl Showing {
    pub fn of(session: &Session) -> Self {
        let live = session.live();
        Self { frame: live.frame.clone(), traces: live.traces.clone(), game: live.game.clone(), playback: None }
    }

    /// Whether a move made now would be taken.
    pub fn awaits_human(&self) -> bool {
        self.game.awaits_human && self.frame.step.is_empty() && self.playback.is_none()
    }
}

pub fn plugin(app: &mut App) {
    app.add_systems(PreUpdate, refresh);
}

fn refresh(mut showing: ResMut<Showing>, robot: Res<Robot>, time: Res<Time<Real>>) {
    let playback = showing.playback.take();
    *showing = Showing::of(&robot.session);
    let mut live = robot.session.live();
    live.is_hidden = playback.is_some();
    let Some(mut playback) = playback else { return };
    playback.advance(Seconds(time.delta_secs_f64().min(0.25) * live.speed));
    let past = playback.past();
    let shown = &past[past
        .partition_point(|frame| playback.now - frame.snapshot.time > PLOT_SPAN)
        .min(past.len().saturating_sub(1))..];
    showing.traces = Traces::default();
    shown.iter().for_each(|frame| showing.traces.follow(&frame.snapshot));
    if let Some(frame) = shown.last() {
        showing.frame = frame.clone();
    }
    showing.playback = Some(playback);
}
