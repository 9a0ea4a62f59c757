//! A sketch that plays on its own. A person can only work its buttons, move pieces and use its serial monitor.

mod monitor;
mod person;
mod script;

use std::collections::VecDeque;

use monitor::Monitor;
use person::Made;

pub use script::{ScriptAction, ScriptStep, Vocabulary};

use super::{Journal, Setup};
use crate::{
    base::{DeviceError, document::InputError, units::Seconds},
    control::command::Report,
    device::is_signalled,
    games::Layout,
    run::{DetectedMove, Event, Observer, RunError, Tally, Tick, TransferDetector, TransferEnd, Verdict},
    sim::{
        chip::{Chip, Firmware},
        hand::Hand,
        mcu::Mcu,
        plant::{Pins, Plant},
        warning::{Warning, WarningKind},
    },
};

pub const DEFAULT_REST: Seconds = Seconds(2.0);
/// A robot that moves for longer than this will not stop, and what a script waits for will not come.
const LONGEST_TURN: Seconds = Seconds(120.0);
/// A sketch may take this long to make its first move.
const SLOW_START: Seconds = Seconds(10.0);

pub struct Standalone {
    chip: Chip,
    pub plant: Plant,
    pub journal: Journal,
    hand: Hand,
    detector: TransferDetector,
    monitor: Monitor,
    pub tally: Tally,
    pub stops_at_fault: bool,
    /// How many of the chip's warnings have been passed on.
    warnings_told: usize,

    /// Each thing that the person has done, and how many transfers had been made before it.
    asked: Vec<(String, usize)>,
    unclaimed: VecDeque<Made>,
    expects_transfers: bool,
    timeout: Seconds,
    /// The person need not wait for the robot to come to rest.
    is_settled: bool,
    /// The script has ended the run, or cannot go on.
    has_ended: bool,
}

impl Standalone {
    pub fn start(setup: &Setup, firmware: &Firmware, layout: &Layout) -> Result<Self, DeviceError> {
        let plant = Plant::new(&setup.scene, layout, Pins::from(setup.at_rest()));
        Ok(Self {
            chip: Chip::start(firmware, &setup.scene, setup.at_rest())?,
            detector: TransferDetector::new(&plant, setup.at_rest()),
            plant,
            journal: Journal::default(),
            hand: Hand::default(),
            monitor: Monitor::default(),
            tally: Tally::default(),
            stops_at_fault: false,
            warnings_told: 0,
            asked: Vec::new(),
            unclaimed: VecDeque::new(),
            expects_transfers: false,
            timeout: LONGEST_TURN,
            is_settled: false,
            has_ended: false,
        })
    }

    pub fn vocabulary(&self) -> Vocabulary {
        Vocabulary {
            face: self.chip.circuit.face(),
            slots: self.plant.slots().keys().cloned().collect(),
            piece: self.plant.snapshot().pieces.first().map(|piece| piece.kind),
            uarts: self.chip.uart_count(),
        }
    }

    /// The warnings, earliest first.
    pub fn warnings(&self) -> Vec<Warning> {
        let mut warnings = self.chip.warnings().to_vec();
        warnings.sort_by(|a, b| a.at.0.total_cmp(&b.at.0));
        warnings
    }

    /// What the pins that the scene leaves unwired look like so far.
    pub fn unwired_pins(&self) -> Option<Warning> {
        self.chip.circuit.discover(self.plant.scene())
    }

    fn has_failed(&self) -> bool {
        !self.tally.faults.is_empty() || self.chip.warnings().iter().any(|warning| warning.fails)
    }

    pub fn has_stopped_at_fault(&self) -> bool {
        self.stops_at_fault && self.has_failed()
    }

    /// What it was asked, and how many transfers followed each time.
    pub fn coverage(&self) -> String {
        let ends = self.asked.iter().skip(1).map(|(_, before)| *before).chain([self.tally.transfers]);
        let mut parts =
            vec![format!("{} unasked", self.asked.first().map_or(self.tally.transfers, |(_, before)| *before))];
        parts.extend(self.asked.iter().zip(ends).map(|((what, before), end)| format!("{} after {what}", end - before)));
        let which =
            if self.expects_transfers { "made, against those that the script expects" } else { "chose to make" };
        format!("the transfers that the sketch {which}: {}", parts.join(", "))
    }

    fn now(&self) -> Seconds {
        self.plant.snapshot().time
    }

    pub fn tick(&mut self, observer: &mut dyn Observer) -> Result<(), RunError> {
        if is_signalled() || self.has_stopped_at_fault() {
            let verdict = if self.has_stopped_at_fault() {
                None
            } else {
                self.detector.conclude(&self.plant, TransferEnd::CutShort)
            };
            self.record(verdict, observer);
            return Err(RunError::Interrupted);
        }
        let now = self.now();
        self.hand.work(&mut self.plant);
        let ticked = self.chip.tick(&mut self.plant, now);
        self.monitor.follow(&mut self.chip, now, &mut self.journal.beside(observer));
        self.tell_warnings(observer);
        ticked?;
        let outputs = self.chip.outputs();
        if !self.hand.is_busy(&self.plant) {
            let verdict = self.detector.watch(&self.plant, outputs);
            self.record(verdict, observer);
        }
        let report = &Report { outputs, clock: (now.0 * 1000.0) as u32, ..Report::default() };
        let step = if self.detector.is_busy() { "as the sketch commands" } else { "" };
        let mut observer = self.journal.beside(observer);
        observer.notice(Event::Ticked(Tick {
            snapshot: self.plant.snapshot(),
            report,
            sensed: report.sensed(false),
            step,
        }));
        observer.pace(step.is_empty())
    }

    fn has_rested_for(&self, time: Seconds) -> bool {
        self.detector.still_for(self.now()) >= time || self.chip.has_only_twitched_for(time)
    }

    /// Runs until the robot has stood still for `rest`.
    pub fn settle(&mut self, rest: Seconds, observer: &mut dyn Observer) -> Result<(), RunError> {
        let start = self.now();
        let mut has_told = false;
        while !self.is_settled && !self.has_ended {
            let waited = self.now() - start;
            if waited > LONGEST_TURN * 0.25 + rest && !std::mem::replace(&mut has_told, true) {
                observer.warn(&format!(
                    "The robot is still moving. It is waited for until it has moved for {LONGEST_TURN:.0}."
                ));
            }
            if waited > LONGEST_TURN + rest {
                observer
                    .warn(&format!("The robot has not come to rest in {LONGEST_TURN:.0}, so it is not waited for."));
            } else if waited < rest || !self.has_rested_for(rest) {
                self.tick(observer)?;
                continue;
            }
            self.is_settled = true;
        }
        Ok(())
    }

    /// Waits for the last move, and judges it.
    pub fn finish(&mut self, rest: Seconds, observer: &mut dyn Observer) -> Result<(), RunError> {
        self.is_settled &= self.has_rested_for(rest) || self.asked.is_empty();
        self.settle(rest, observer)?;
        if !self.detector.has_moved && !self.has_ended {
            self.wait(SLOW_START, observer)?;
            self.is_settled = false;
            self.settle(rest, observer)?;
        }
        if self.has_ended {
            // The move under way is not one that the script asks about.
            let last = self.detector.conclude(&self.plant, TransferEnd::CutShort);
            self.record(last.filter(|last| !last.verdict.faults.is_empty()), observer);
        }
        self.conclude(TransferEnd::Finished, observer);
        self.blame_the_unexpected(observer);
        Ok(())
    }

    /// Looks for the mistakes that show only at the end, and writes the chip's files.
    pub fn power_off(&mut self, observer: &mut dyn Observer) -> Result<(), RunError> {
        let written = self.chip.power_off(self.plant.scene());
        self.tell_warnings(observer);
        Ok(written?)
    }

    /// A sketch that never took a piece, with nothing else to its name, has not been checked at all.
    pub fn require_checked(&self) -> Result<(), InputError> {
        if self.tally.transfers > 0 || self.has_failed() {
            return Ok(());
        }
        let what =
            if self.detector.has_moved { "moved the robot, but never took a piece" } else { "never moved the robot" };
        let wiring = match self.chip.warnings().iter().find(|warning| warning.kind == WarningKind::Unwired) {
            Some(unwired) => format!("{}, so correct its `netlist`", unwired.detail),
            None => "check the scene's `wiring` or `netlist`".to_owned(),
        };
        Err(InputError::new(
            format!("{} {what}. {}", self.chip.name(), self.chip.whereabouts()),
            format!("{wiring}. If it waits for keys or takes its time, use --keys and --rest"),
        ))
    }

    fn tell_warnings(&mut self, observer: &mut dyn Observer) {
        for warning in &self.chip.warnings()[self.warnings_told..] {
            self.journal.beside(observer).warn(&format!("Warning: {}", warning.headline()));
        }
        self.warnings_told = self.chip.warnings().len();
    }

    fn wait(&mut self, time: Seconds, observer: &mut dyn Observer) -> Result<(), RunError> {
        let end = self.now() + time;
        while self.now() < end {
            self.tick(observer)?;
        }
        Ok(())
    }

    fn conclude(&mut self, ending: TransferEnd, observer: &mut dyn Observer) {
        let last = self.detector.conclude(&self.plant, ending);
        self.record(last, observer);
    }

    fn record(&mut self, detected: Option<DetectedMove>, observer: &mut dyn Observer) {
        let Some(DetectedMove { verdict, is_transfer }) = detected else { return };
        let is_faulty = !verdict.faults.is_empty();
        self.tally.transfers += usize::from(is_transfer);
        self.tally.faulty_transfers += usize::from(is_transfer && is_faulty);
        if let Some((transfer, _)) = verdict.carried.clone() {
            observer.say(&format!("Moved {} to {}.", transfer.from, transfer.to));
            self.unclaimed.push_back(Made { transfer, at: self.now(), is_faulty });
        }
        self.tell_verdict(verdict, observer);
    }

    fn tell_verdict(&mut self, verdict: Verdict, observer: &mut dyn Observer) {
        self.journal.beside(observer).notice(Event::Judged(&verdict));
        self.tally.add(verdict);
    }
}
