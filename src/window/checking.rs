//! Runs `check` behind the window, and replays the faults it finds.

use std::{
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
    thread::JoinHandle,
};

use bevy::prelude::*;

use super::{
    clip::{Clip, ClipKeeper},
    playback::Playback,
    session::announce,
    showing::Showing,
};
use crate::{
    check::{self, Findings, Trial},
    document::InputError,
    referee::{Fault, RunError, Setup},
};

/// Dropping this calls a running check off.
pub struct Check {
    pub setup: Setup,
    trials: Arc<[Trial]>,
    done: Arc<AtomicUsize>,
    thread: Option<JoinHandle<Result<Findings, RunError>>>,
    replay: Option<JoinHandle<Option<Clip>>>,
    pub result: Option<Result<Findings, RunError>>,
}

impl Check {
    pub fn start(setup: &Setup) -> Result<Self, InputError> {
        announce(&format!("Checking the order {}.", setup.order));
        let (trials, done): (Arc<[Trial]>, _) = (Trial::built_in(&setup.scene)?.into(), Arc::new(AtomicUsize::new(0)));
        let (its_setup, its_trials, counter) = (setup.clone(), trials.clone(), Arc::downgrade(&done));
        let count =
            move || counter.upgrade().map(|done| _ = done.fetch_add(1, Ordering::Relaxed)).ok_or(RunError::Interrupted);
        let thread = std::thread::spawn(move || check::run(&its_setup, &its_trials, count));
        Ok(Self { setup: setup.clone(), trials, done, thread: Some(thread), result: None, replay: None })
    }

    /// Trials done, and trials in all.
    pub fn progress(&self) -> (usize, usize) {
        (self.done.load(Ordering::Relaxed), self.trials.len())
    }

    /// Runs a trial again to record one of its faults, which then plays.
    pub fn replay(&mut self, trial: usize, fault: Fault) {
        let (trials, setup) = (self.trials.clone(), self.setup.clone());
        self.replay = Some(std::thread::spawn(move || {
            let mut recorder = ClipKeeper::default();
            trials.get(trial)?.run(&setup, &mut recorder).ok()?;
            recorder.clips.into_iter().find(|clip| clip.fault == fault)
        }));
    }
}

#[derive(Resource, Default)]
pub struct Checking(pub Option<Check>);

pub fn plugin(app: &mut App) {
    app.init_resource::<Checking>().add_systems(Update, collect_result);
}

fn collect_result(mut checking: ResMut<Checking>, mut showing: ResMut<Showing>) {
    let Some(check) = &mut checking.0 else { return };
    if let Some(clip) = check.replay.take_if(|thread| thread.is_finished()).and_then(|thread| thread.join().ok()?) {
        showing.playback = Some(Playback::of(clip));
    }
    if let Some(thread) = check.thread.take_if(|thread| thread.is_finished()) {
        let mut result = thread.join().unwrap_or(Err(RunError::Interrupted));
        if let Ok(findings) = &mut result {
            findings.faults.sort_by(|a, b| a.1.worst_first(&b.1));
            announce(&findings.headline());
        }
        check.result = Some(result);
    }
}
