//! Holds the robot's thread to the clock, and publishes what it does.

use std::{
    sync::{Arc, Mutex, MutexGuard},
    thread::sleep,
    time::{Duration, Instant},
};

use super::{Live, announce, lock};
use crate::{
    motion::Program,
    plant::{Snapshot, TICK},
    referee::{Observer, RunError, Verdict},
    units::Seconds,
    window::clip::Recorder,
};

const NAP: Duration = Duration::from_millis(5);
/// Time lost beyond this is not caught up.
const MAX_ARREARS: Duration = Duration::from_millis(100);
const CLIPS_KEPT: usize = 100;

pub(super) struct Pacer {
    live: Arc<Mutex<Live>>,
    recorder: Recorder,
    due: Instant,
    /// Run flat out to this time, then stand still.
    freeze_at: Option<Seconds>,
}

impl Pacer {
    pub fn new(live: Arc<Mutex<Live>>, freeze_at: Option<Seconds>) -> Self {
        Self { live, recorder: Recorder::default(), due: Instant::now(), freeze_at }
    }

    pub fn live(&self) -> MutexGuard<'_, Live> {
        lock(&self.live)
    }

    fn publish(&self, snapshot: &Snapshot, step: &str) {
        let mut live = self.live();
        live.is_stepping &= live.frame.step == step && !step.is_empty();
        live.is_busy = !step.is_empty();
        live.is_frozen = self.freeze_at.is_some_and(|time| snapshot.time >= time);
        live.traces.follow(snapshot);
        live.frame.snapshot.clone_from(snapshot);
        step.clone_into(&mut live.frame.step);
    }

    /// Waits out a pause, and returns the speed to go on at.
    fn wait_while_held(&self) -> Result<f64, RunError> {
        loop {
            let live = self.live();
            if live.is_closed {
                return Err(RunError::Interrupted);
            }
            if !(live.is_frozen || live.is_hidden || (live.is_paused && !live.is_stepping)) {
                return Ok(live.speed);
            }
            drop(live);
            sleep(NAP);
        }
    }
}

impl Observer for Pacer {
    fn tick(&mut self, snapshot: &Snapshot, step: &str) -> Result<(), RunError> {
        self.recorder.tick(snapshot, step)?;
        self.publish(snapshot, step);
        let speed = self.wait_while_held()?;
        let now = Instant::now();
        if now > self.due + MAX_ARREARS {
            self.due = now;
        }
        self.due += Duration::from_secs_f64(TICK.0 / speed);
        if self.freeze_at.is_none() && self.due > now + NAP {
            sleep(self.due - now);
        }
        Ok(())
    }

    fn planned(&mut self, program: &Program) {
        self.recorder.planned(program);
        let mut live = self.live();
        if live.frame.route != self.recorder.route {
            live.traces.path.clear();
            live.frame.route = self.recorder.route.clone();
        }
    }

    fn judged(&mut self, verdict: &Verdict) {
        self.recorder.judged(verdict);
        let clips = &mut lock(&self.live).clips;
        clips.append(&mut self.recorder.clips);
        clips.drain(..clips.len().saturating_sub(CLIPS_KEPT));
    }

    fn say(&mut self, message: &str) {
        announce(message);
        self.live().say(message);
    }
}
