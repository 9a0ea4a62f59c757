//! A device and its sequencer: runs transfers and has each one judged.

use super::{Fault, FaultKind, Margins, Verdict, judge::Judge};
use crate::{
    command::Report,
    device::Device,
    document::InputError,
    games::{Layout, Slot, Transfer},
    motion::{Program, Sequencer},
    plant::{Plant, Snapshot},
    units::Mm,
};

#[derive(Debug, thiserror::Error)]
pub enum RunError {
    #[error(transparent)]
    Input(#[from] InputError),
    /// A robot, its link or a chess engine failed.
    #[error("{problem}\n  help: {remedy}")]
    Failed { problem: String, remedy: String },
    #[error("interrupted")]
    Interrupted,
}

/// Follows a run: the terminal, the window, or nobody.
pub trait Observer {
    /// Called after every tick with the running step's label. It may block, to pace the run.
    fn tick(&mut self, _snapshot: &Snapshot, _step: &str) -> Result<(), RunError> {
        Ok(())
    }

    /// A program is about to run.
    fn planned(&mut self, _program: &Program) {}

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
    /// The game and move that faults are put down to.
    pub occasion: Option<String>,
}

impl Rig {
    pub(super) fn new(device: Box<dyn Device>, sequencer: Sequencer) -> Self {
        Self { device, sequencer, tally: Tally::default(), last: None, occasion: None }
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

    /// `layout` is where the pieces are believed to be.
    pub fn transfer(
        &mut self,
        transfer: &Transfer,
        layout: &Layout,
        observer: &mut dyn Observer,
    ) -> Result<(), RunError> {
        let program = self.sequencer.transfer(transfer, layout)?;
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

    pub fn forget_position(&mut self) {
        self.sequencer.forget_position();
    }

    pub fn report(&self) -> Report {
        self.device.report()
    }

    /// The twin, for a hand that moves its pieces.
    pub fn twin_mut(&mut self) -> &mut Plant {
        self.device.twin_mut()
    }

    /// Records a fault that the controller's own sensors found after the last transfer.
    pub fn sensed_fault(&mut self, kind: FaultKind, detail: String, hint: &str, observer: &mut dyn Observer) {
        let (from, to) = self
            .last
            .as_ref()
            .map_or((Slot::new("start"), Slot::new("start")), |(last, _)| (last.from.clone(), last.to.clone()));
        let (step, at) = ("read the reeds".to_owned(), self.twin().snapshot().time);
        let fault = Fault { kind, from, to, step, at, amount: Mm(0.0), detail, hint: hint.to_owned(), during: None };
        self.record(Verdict { faults: vec![fault], ..Verdict::default() }, observer);
    }

    fn run(&mut self, program: &Program, mut judge: Judge, observer: &mut dyn Observer) -> Result<(), RunError> {
        observer.planned(program);
        program.iter().for_each(|step| self.device.send(step.command));
        while let Some(step) = program.get(program.len().saturating_sub(self.device.report().pending)) {
            self.device.advance();
            judge.watch(self.twin().snapshot(), step);
            observer.tick(self.twin().snapshot(), &step.label)?;
        }
        self.record(judge.finish(self.twin().snapshot()), observer);
        Ok(())
    }

    fn record(&mut self, mut verdict: Verdict, observer: &mut dyn Observer) {
        verdict.faults.iter_mut().for_each(|fault| fault.during.clone_from(&self.occasion));
        observer.judged(&verdict);
        if !verdict.faults.is_empty() {
            let was_counted = self.last.as_mut().is_some_and(|(_, is_faulty)| std::mem::replace(is_faulty, true));
            self.tally.faulty_transfers += usize::from(!was_counted);
        }
        self.tally.margins = self.tally.margins.worst(verdict.margins);
        self.tally.faults.extend(verdict.faults);
    }
}
