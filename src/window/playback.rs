//! Plays frames back: a fault's clip, or a whole recording.

use std::{path::Path, sync::Arc};

use super::{
    announce,
    clip::{Clip, Frame},
};
use crate::{
    base::{document::InputError, units::Seconds},
    run::Fault,
    tasks::recording::Recording,
};

/// A clip starts this long before its fault.
const LEAD_IN: Seconds = Seconds(1.0);
/// A longer recording is thinned out, to bound its memory.
const MAX_FRAMES: usize = 40_000;

pub struct Playback {
    pub fault: Option<Fault>,
    pub frames: Arc<[Frame]>,
    /// What was said, and when.
    pub messages: Vec<(Seconds, String)>,
    pub now: Seconds,
    pub is_running: bool,
    pub is_of_real_robot: bool,
}

impl Playback {
    pub fn of(Clip { fault, frames, is_of_real_robot }: Clip) -> Self {
        announce(&format!("Replaying {fault}"));
        let mut playback = Self {
            now: fault.at - LEAD_IN,
            fault: Some(fault),
            frames,
            messages: Vec::new(),
            is_running: true,
            is_of_real_robot,
        };
        // A fault that was only found afterwards is shown from the start.
        if !playback.span().contains(&playback.now.0) || playback.now + LEAD_IN > Seconds(*playback.span().end()) {
            playback.now = Seconds(*playback.span().start());
        }
        playback
    }

    /// A recording, and a clip for each of its faults.
    pub fn of_file(path: &Path) -> Result<(Self, Vec<Clip>), InputError> {
        let mut frames = Vec::new();
        let mut seen = 0_usize;
        let mut stride = 1;
        let recording = Recording::read(path, |snapshot, step| {
            if seen.is_multiple_of(stride) {
                frames.push(Frame { snapshot: snapshot.clone(), step: step.to_owned(), route: Arc::default() });
            }
            seen += 1;
            if frames.len() > MAX_FRAMES {
                frames = std::mem::take(&mut frames).into_iter().step_by(2).collect();
                stride *= 2;
            }
        })?;
        let frames: Arc<[Frame]> = frames.into();
        let is_of_real_robot = !recording.fact("port").is_empty();
        let clips = recording
            .faults
            .into_iter()
            .map(|fault| Clip { fault, frames: frames.clone(), is_of_real_robot })
            .collect();
        Ok((
            Self {
                fault: None,
                frames,
                messages: recording.messages,
                now: Seconds(0.0),
                is_running: true,
                is_of_real_robot,
            },
            clips,
        ))
    }

    /// The times of the first and the last frame.
    pub fn span(&self) -> std::ops::RangeInclusive<f64> {
        let time = |frame: Option<&Frame>| frame.map_or(0.0, |frame| frame.snapshot.time.0);
        time(self.frames.first())..=time(self.frames.last())
    }

    /// The frames up to now.
    pub fn past(&self) -> &[Frame] {
        &self.frames
            [..self.frames.partition_point(|frame| frame.snapshot.time <= self.now).max(1).min(self.frames.len())]
    }

    pub fn advance(&mut self, time: Seconds) {
        if self.is_running {
            self.now = Seconds((self.now + time).0.min(*self.span().end()));
            self.is_running = self.now.0 < *self.span().end();
        }
    }

    pub fn toggle(&mut self) {
        self.is_running ^= true;
        if self.now.0 >= *self.span().end() {
            self.now = Seconds(*self.span().start());
        }
    }

    /// Stops at the start of the program's next step.
    pub fn step(&mut self) {
        let (past, ahead) = self.frames.split_at(self.past().len());
        let next = ahead.iter().find(|frame| past.last().is_none_or(|last| last.step != frame.step)).or(ahead.last());
        self.now = next.map_or(self.now, |frame| frame.snapshot.time);
        self.is_running = false;
    }
}
