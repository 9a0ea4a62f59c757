//! A device and its sequencer: runs transfers and has each one judged.

use super::{Fault, Margins, Verdict, judge::Judge};
use crate::{
    device::Device,
    document::InputError,
    games::{Layout, Slot, Transfer},
    motion::{Program, Sequencer},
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

/// All that a rig has done since it was built.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tally {
    pub transfers: usize,
    pub faulty_transfers: usize,
    pub faults: Vec<Fault>,
    pub margins: Margins,
}

pub struct Rig {
    device: Box<dyn Device>,
    sequencer: Sequencer,
    tally: Tally,
    /// The last transfer, and whether it has had a fault. What goes wrong until the next is put down to it.
    last: Option<(Transfer, bool)>,
}

impl Rig {
    pub(super) fn new(device: Box<dyn Device>, sequencer: Sequencer) -> Self {
        Self { device, sequencer, tally: Tally::default(), last: None }
    }

    pub fn twin(&self) -> &Plant {
        self.device.twin()
    }

    pub fn tally(&self) -> &Tally {
        &self.tally
    }

    pub fn faults(&self) -> &[Fault] {
        &self.tally.faults
    }

    pub fn transfer(&mut self, transfer: &Transfer, observer: &mut dyn Observer) -> Result<(), RunError> {
        let program = self.sequencer.transfer(transfer)?;
        self.tally.transfers += 1;
        self.last = Some((transfer.clone(), false));
        self.run(&program, Judge::of_transfer(self.twin(), transfer), observer)
    }

    pub fn park(&mut self, observer: &mut dyn Observer) -> Result<(), RunError> {
        let program = self.sequencer.park();
        let from = self.last.as_ref().map_or(Slot::new("start"), |(transfer, _)| transfer.to.clone());
        self.run(&program, Judge::of_empty_move(self.twin(), Transfer { from, to: Slot::new("park") }), observer)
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

    fn run(&mut self, program: &Program, mut judge: Judge, observer: &mut dyn Observer) -> Result<(), RunError> {
        program.iter().for_each(|step| self.device.send(step.command));
        while let Some(step) = program.get(program.len().saturating_sub(self.device.report().pending)) {
            self.device.advance();
            judge.watch(self.twin().snapshot(), step);
            observer.tick(self.twin().snapshot(), &step.label)?;
        }
        self.record(judge.finish(self.twin().snapshot()), observer);
        Ok(())
    }

    fn record(&mut self, verdict: Verdict, observer: &mut dyn Observer) {
        observer.judged(&verdict);
        if !verdict.faults.is_empty() {
            let was_counted = self.last.as_mut().is_some_and(|(_, is_faulty)| std::mem::replace(is_faulty, true));
            self.tally.faulty_transfers += usize::from(!was_counted);
        }
        self.tally.margins = self.tally.margins.worst(verdict.margins);
        self.tally.faults.extend(verdict.faults);
    }
}
