//! Moves the carriage and notes where the reeds switch.

use cozy_chess::{BitBoard, Square};
use glam::DVec2;

use crate::{
    base::units::{Mm, MmPerS, Seconds},
    control::{
        command::{Command, Report},
        limits::MAGNET_LIMIT,
        motion::{Carriage, Phase, Step},
    },
    model::{
        kinematics::Travel,
        scene::{Scene, table::BoardSpec},
    },
    run::{Answer, Event, Executor, Observer, Question, RunError, Tick},
};

/// A simulated controller could tell more often, but a real one reports only this often.
const REPORT_EVERY: u32 = 20;
/// The time that a controller takes to believe a reed.
const DEBOUNCE: Seconds = Seconds(0.012);

/// The rest that the magnet gets after half of the time that a controller allows it.
const COOLING: Seconds = Seconds(3.0);

/// Keeps the reports of one move, and passes everything on.
struct ReportLog<'a> {
    reports: Vec<Report>,
    observer: &'a mut dyn Observer,
}

impl Observer for ReportLog<'_> {
    fn notice(&mut self, event: Event) {
        if let Event::Ticked(Tick { report, .. }) = event
            && self.reports.last().is_none_or(|last| report.clock.wrapping_sub(last.clock) >= REPORT_EVERY - 2)
        {
            self.reports.push(*report);
        }
        self.observer.notice(event);
    }

    fn pace(&mut self, is_at_rest: bool) -> Result<(), RunError> {
        self.observer.pace(is_at_rest)
    }

    fn answer(&mut self, question: Question) -> Result<Answer, RunError> {
        self.observer.answer(question)
    }
}

pub(super) struct SurveyCarriage<'a> {
    pub scene: &'a Scene,
    pub board: BoardSpec,
    pub commands: Carriage,
    pub lift_time: Seconds,
    pub executor: &'a mut Executor,
    pub observer: &'a mut dyn Observer,
    pub label: String,
    /// Those of the last move.
    pub reports: Vec<Report>,
    pub magnet_on_since: Option<Seconds>,
}

impl SurveyCarriage<'_> {
    pub fn run(&mut self, commands: &[Command]) -> Result<(), RunError> {
        let program = commands.iter().map(|&command| Step::new(Phase::Carry, &self.label, command)).collect();
        let mut log = ReportLog { reports: Vec::new(), observer: self.observer };
        if !self.executor.drive(|_| Ok(program), &mut log)? {
            return Err(crate::base::DeviceError::new(
                "the survey was interrupted",
                "put the piece back and start it again",
            )
            .into());
        }
        self.reports = log.reports;
        Ok(())
    }

    pub fn go(&mut self, to: DVec2, speed: MmPerS) -> Result<(), RunError> {
        if self.magnet_on_since.is_some_and(|since| self.executor.now() - since > MAGNET_LIMIT * 0.5) {
            self.run(&[Command::Magnet(false), Command::Wait(COOLING.into())])?;
            self.switch_magnet(true)?;
        }
        self.run(&[self.commands.level_move(Travel(to), Mm(0.0), speed, MmPerS(0.0))])
    }

    fn wait(&self, is_on: bool) -> Seconds {
        self.lift_time + if is_on { self.scene.motion.grip_wait } else { self.scene.motion.release_wait }
    }

    pub fn switch_magnet(&mut self, is_on: bool) -> Result<(), RunError> {
        self.magnet_on_since = is_on.then(|| self.executor.now());
        self.run(&[Command::Magnet(is_on), Command::Wait(self.wait(is_on).into())])
    }

    /// Lets go of the piece for a moment, so that the reed feels only the piece.
    pub fn sees_piece_on(&mut self, square: Square) -> Result<bool, RunError> {
        self.switch_magnet(false)?;
        let is_closed = self.closed_reeds().has(square);
        self.switch_magnet(true).map(|()| is_closed)
    }

    pub fn closed_reeds(&self) -> BitBoard {
        self.executor.sensed().reeds.unwrap_or_default()
    }

    pub fn travel(&self, report: &Report) -> DVec2 {
        self.commands.axes.travel_of(report.outputs.steps).0
    }

    /// Where the carriage was at each closing and opening of a reed in the last move, from the first closing on.
    pub fn switches(&self, square: Square) -> Vec<DVec2> {
        let is_closed = |report: &Report| BitBoard(report.reeds).has(square);
        let changes = self
            .reports
            .windows(2)
            .filter(|pair| is_closed(&pair[0]) != is_closed(&pair[1]))
            .skip_while(|pair| is_closed(&pair[0]));
        let place = |pair: &[Report]| {
            let between = f64::from(pair[1].clock.wrapping_sub(pair[0].clock)) / 1000.0;
            self.travel(&pair[0]).lerp(self.travel(&pair[1]), 0.5 - DEBOUNCE.0 / between)
        };
        changes.map(place).collect()
    }

    /// Passes over `middle` along `reach` and back, and returns a reed's switches on each pass.
    pub fn sweep(
        &mut self,
        square: Square,
        middle: DVec2,
        reach: DVec2,
        speed: MmPerS,
    ) -> Result<[Vec<DVec2>; 2], RunError> {
        self.go(middle - reach, self.scene.motion.speed)?;
        self.go(middle + reach, speed)?;
        let there = self.switches(square);
        self.go(middle - reach, speed)?;
        Ok([there, self.switches(square)])
    }
}
