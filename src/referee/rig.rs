//! A device and its sequencer: runs transfers and has each one judged.

use super::{Fault, Verdict, judge::Judge};
use crate::{
    device::Device,
    document::InputError,
    games::{Layout, Transfer},
    motion::{Program, Sequencer, Step},
    plant::{Plant, Snapshot},
};

#[derive(Debug, thiserror::Error)]
pub enum RunError {
    #[error(transparent)]
    Input(#[from] InputError),
    #[error("interrupted")]
    Interrupted,
}

/// Follows a run: the terminal, the window, or nobody.
pub trait Observer {
    /// Called after every tick with the running step's label. It may block, to pace the run.
    fn tick(&mut self, _snapshot: &Snapshot, _step: &str) -> Result<(), RunError> {
        Ok(())
    }

    fn judged(&mut self, _verdict: &Verdict) {}

    /// A message for the person playing.
    fn say(&mut self, _message: &str) {}
}

pub struct Unobserved;

impl Observer for Unobserved {}

pub struct Rig {
    device: Box<dyn Device>,
    sequencer: Sequencer,
    faults: Vec<Fault>,
}

impl Rig {
    pub(super) fn new(device: Box<dyn Device>, sequencer: Sequencer) -> Self {
        Self { device, sequencer, faults: Vec::new() }
    }

    pub fn twin(&self) -> &Plant {
        self.device.twin()
    }

    /// Every fault since the rig was built.
    pub fn faults(&self) -> &[Fault] {
        &self.faults
    }

    pub fn transfer(&mut self, transfer: &Transfer, observer: &mut dyn Observer) -> Result<Verdict, RunError> {
        let program = self.sequencer.transfer(transfer)?;
        let mut judge = Judge::new(self.twin(), transfer);
        self.run(&program, observer, |snapshot, step| judge.watch(snapshot, step))?;
        let verdict = judge.finish(self.twin().snapshot());
        self.faults.extend_from_slice(&verdict.faults);
        observer.judged(&verdict);
        Ok(verdict)
    }

    pub fn park(&mut self, observer: &mut dyn Observer) -> Result<(), RunError> {
        let program = self.sequencer.park();
        self.run(&program, observer, |_, _| ())
    }

    /// Lets one tick pass with nothing to do.
    pub fn idle(&mut self, observer: &mut dyn Observer) -> Result<(), RunError> {
        self.device.advance();
        observer.tick(self.twin().snapshot(), "")
    }

    /// Changes the motion order. The robot must be parked.
    pub fn use_sequencer(&mut self, sequencer: Sequencer) {
        self.sequencer = sequencer;
    }

    pub fn set_out_by_hand(&mut self, layout: &Layout) {
        self.device.twin_mut().set_out_by_hand(layout);
    }

    fn run(
        &mut self,
        program: &Program,
        observer: &mut dyn Observer,
        mut watch: impl FnMut(&Snapshot, &Step),
    ) -> Result<(), RunError> {
        program.iter().for_each(|step| self.device.send(step.command));
        while let Some(step) = program.get(program.len().saturating_sub(self.device.report().pending)) {
            self.device.advance();
            watch(self.twin().snapshot(), step);
            observer.tick(self.twin().snapshot(), &step.label)?;
        }
        Ok(())
    }
}
