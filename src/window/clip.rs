//! Recorded transfers, for watching a fault again.

use std::sync::Arc;

use crate::{
    plant::{Snapshot, TICK},
    referee::{Fault, Observer, RunError, Verdict},
    units::Seconds,
};

const TICKS_PER_FRAME: u32 = 5;
pub const FRAME_TIME: Seconds = Seconds(TICK.0 * TICKS_PER_FRAME as f64);

#[derive(Clone)]
pub struct Frame {
    pub snapshot: Snapshot,
    pub step: String,
}

/// A fault, and the transfer in which it happened.
#[derive(Clone)]
pub struct Clip {
    pub fault: Fault,
    pub frames: Arc<[Frame]>,
}

/// Keeps the transfers that had faults and forgets the rest.
#[derive(Default)]
pub struct Recorder {
    ticks: u32,
    frames: Vec<Frame>,
    pub clips: Vec<Clip>,
}

impl Observer for Recorder {
    fn tick(&mut self, snapshot: &Snapshot, step: &str) -> Result<(), RunError> {
        self.ticks = (self.ticks + 1) % TICKS_PER_FRAME;
        if step.is_empty() {
            self.frames.clear();
        } else if self.ticks == 0 {
            self.frames.push(Frame { snapshot: snapshot.clone(), step: step.to_owned() });
        }
        Ok(())
    }

    fn judged(&mut self, verdict: &Verdict) {
        let frames: Arc<[Frame]> = std::mem::take(&mut self.frames).into();
        self.clips.extend(verdict.faults.iter().map(|fault| Clip { fault: fault.clone(), frames: frames.clone() }));
    }
}
