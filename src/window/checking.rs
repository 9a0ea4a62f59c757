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
    check::{self, Exercise, Findings, trials::Trial},
    document::InputError,
    referee::{Fault, RunError, Setup},
};

/// Dropping this calls a running check off.
pub struct Check {
    pub setup: Setup,
    /// What was drawn, if this is a trial. Its worst fault then plays unasked.
    pub trial: Option<String>,
    exercises: Arc<[Exercise]>,
    done: Arc<AtomicUsize>,
    thread: Option<JoinHandle<Result<Findings, RunError>>>,
    replay: Option<JoinHandle<Option<Clip>>>,
    pub result: Option<Result<Findings, RunError>>,
}

impl Check {
    pub fn start(setup: &Setup) -> Result<Self, InputError> {
        announce(&format!("Checking the order {}.", setup.order));
        Ok(Self::of(setup, Exercise::built_in(&setup.scene)?.into()))
    }

    pub fn of_trial(trial: &Trial) -> Self {
        let title = format!("Trial {}: {}.", trial.seed, trial.describe());
        announce(&title);
        Self { trial: Some(title), ..Self::of(&trial.setup, trial.exercises.clone().into()) }
    }

    fn of(setup: &Setup, exercises: Arc<[Exercise]>) -> Self {
        let done = Arc::new(AtomicUsize::new(0));
        let (its_setup, its_exercises, counter) = (setup.clone(), exercises.clone(), Arc::downgrade(&done));
        let count =
            move || counter.upgrade().map(|done| _ = done.fetch_add(1, Ordering::Relaxed)).ok_or(RunError::Interrupted);
        let thread = std::thread::spawn(move || check::run(&its_setup, &its_exercises, count));
        Self { setup: setup.clone(), trial: None, exercises, done, thread: Some(thread), result: None, replay: None }
    }

    /// Exercises done, and exercises in all.
    pub fn progress(&self) -> (usize, usize) {
        (self.done.load(Ordering::Relaxed), self.exercises.len())
    }

    /// Runs an exercise again to record one of its faults, which then plays.
    pub fn replay(&mut self, exercise: usize, fault: Fault) {
        let (exercises, setup) = (self.exercises.clone(), self.setup.clone());
        self.replay = Some(std::thread::spawn(move || {
            let mut recorder = ClipKeeper::default();
            exercises.get(exercise)?.run(&setup, &mut recorder).ok()?;
            recorder.clips.into_iter().find(|clip| clip.fault == fault)
        }));
    }
}

#[derive(Resource)]
pub struct Checking(pub Option<Check>);

pub fn plugin(app: &mut App) {
    app.add_systems(Update, collect_result);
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
            findings
                .faults
                .first()
                .filter(|_| check.trial.is_some())
                .into_iter()
                .for_each(|(exercise, fault)| check.replay(*exercise, fault.clone()));
        }
        check.result = Some(result);
    }
}
