//! Makes the twin do what the controller reports.

use std::collections::VecDeque;

use crate::{
    base::units::Seconds,
    control::{
        command::{Command, Outputs, Report},
        protocol::State,
    },
    model::{Pulse, kinematics::Kinematics},
    sim::{
        controller::Controller,
        plant::{PinDriver, Pins, Plant, Senses, TICK},
    },
};

/// Across a longer gap a straight line between two reports is no guide to what happened.
const LONGEST_BLEND: Seconds = Seconds(0.15);
/// Of a longer time with nothing going on, only this much is simulated.
const LONGEST_REST: Seconds = Seconds(60.0);
const STUCK_MILLIS: u32 = 2000;

/// Pins that go evenly from one report to the next.
struct Blend {
    kinematics: Kinematics,
    from: Outputs,
    to: Outputs,
    length: Seconds,
    elapsed: Seconds,
}

impl Blend {
    /// How much of the way it will have come in this much more time.
    fn share_after(&self, more: Seconds) -> f64 {
        ((self.elapsed + more).0 / self.length.0).min(1.0)
    }
}

fn between(from: f64, to: f64, share: f64) -> f64 {
    (from + (to - from) * share).round()
}

fn between_pulses(from: Pulse, to: Pulse, share: f64) -> Pulse {
    Pulse(between(from.0.into(), to.0.into(), share) as u16)
}

impl PinDriver for Blend {
    fn drive(&mut self, elapsed: Seconds, _: Senses) -> Pins {
        self.elapsed = self.elapsed + elapsed;
        let share = self.share_after(Seconds(0.0));
        let servos = self.from.servos.iter().zip(self.to.servos);
        let steps = self.from.steps.iter().zip(self.to.steps);
        let outputs = Outputs {
            servos: servos.map(|(&from, to)| between_pulses(from, to, share)).collect(),
            steps: steps.map(|(&from, to)| between(from.into(), to.into(), share) as i32).collect(),
            ..self.to
        };
        Pins::of(outputs, self.kinematics)
    }
}

pub(super) struct Follower {
    pub plant: Plant,
    /// The report that the twin is at, or on its way to.
    pub state: State,
    /// The commands sent that had not finished as of that report.
    pub unfinished: VecDeque<Command>,
    /// The report before it, which stands until the twin has arrived.
    before: Report,
    blend: Blend,
    /// The controller's clock when it last had nothing to do, moved a motor or finished a command.
    headway_at: u32,
    /// How many of the servos move joints, and not a gripper.
    joint_count: usize,
}

impl Follower {
    pub fn new(mut plant: Plant, state: State) -> Self {
        plant.set_motors_rigid(true);
        let outputs = Outputs { steps: plant.half_steps(), ..state.report.outputs };
        let kinematics = plant.scene().stepping().kinematics;
        let blend = Blend { kinematics, from: outputs, to: outputs, length: Seconds(0.0), elapsed: Seconds(0.0) };
        Self {
            joint_count: plant.scene().mechanism.servos().len(),
            plant,
            state: State { report: Report { is_homed: false, ..state.report }, ..state },
            unfinished: VecDeque::new(),
            before: state.report,
            headway_at: state.report.clock,
            blend,
        }
    }

    pub fn report(&self) -> Report {
        if self.has_arrived() { Report { pending: self.unfinished.len(), ..self.state.report } } else { self.before }
    }

    pub fn expect(&mut self, command: Command) {
        self.unfinished.push_back(command);
        self.before.pending += 1;
    }

    /// Whether the running command has shown no sign of life for much longer than it should take.
    /// Grbl `homes_in_silence`, for as long as its own settings say.
    pub fn is_stuck(&self, homes_in_silence: bool) -> bool {
        let quiet = match self.unfinished.front() {
            Some(Command::Wait(time)) => time.0,
            Some(Command::Servos { over, .. }) => over.iter().map(|time| time.0).max().unwrap_or(0),
            Some(Command::Home { .. }) if homes_in_silence => return false,
            Some(Command::Home { .. }) => u16::MAX,
            _ => 0,
        };
        // A command that is still being sent again has not begun.
        self.state.accepted != self.state.finished
            && self.state.report.clock.wrapping_sub(self.headway_at) > u32::from(quiet) + STUCK_MILLIS
    }

    pub fn has_arrived(&self) -> bool {
        self.blend.elapsed + TICK * 0.5 >= self.blend.length
    }

    pub fn tick(&mut self) {
        // The last tick before a report ends on its measurements, though reports do not come in whole ticks.
        let share = self.blend.share_after(TICK * 1.5);
        let last = self.before.measured.into_iter().map(Some).chain(std::iter::repeat(None));
        for (number, ((servo, now), last)) in self.plant.servos().zip(self.state.report.measured).zip(last).enumerate()
        {
            servo.follow(between_pulses(last.unwrap_or(now), now, share), number < self.joint_count);
        }
        self.plant.tick(&mut self.blend);
    }

    /// Sets out for the next report.
    pub fn aim_at(&mut self, next: State) {
        self.before = self.report();
        let is_same_session = next.session == self.state.session;
        let finished = if is_same_session {
            usize::from(next.finished.wrapping_sub(self.state.finished)).min(self.unfinished.len())
        } else {
            0
        };
        let mut gap = Seconds(f64::from(next.report.clock.wrapping_sub(self.state.report.clock)) / 1000.0);
        let is_counting = is_same_session && self.state.report.is_homed;
        if gap > LONGEST_BLEND && is_same_session && next.report.measured.is_empty() {
            gap = gap - self.bridge(finished, next.report.outputs);
        }
        if finished > 0
            || self.state.accepted == self.state.finished
            || next.report.outputs != self.state.report.outputs
            || !is_same_session
        {
            self.headway_at = next.report.clock;
        }
        self.unfinished.drain(..finished);

        // Until it is homed, a step count says nothing about where the carriage is.
        if next.report.is_homed && !is_counting {
            self.plant.put_carriage(next.report.outputs.steps);
        }
        let steps = self.plant.half_steps();
        let to = Outputs {
            steps: if next.report.is_homed { next.report.outputs.steps } else { steps },
            ..next.report.outputs
        };
        let from = if gap > LONGEST_BLEND || !is_same_session { to } else { Outputs { steps, ..self.blend.to } };
        let length = if is_same_session { Seconds(gap.0.clamp(0.0, LONGEST_REST.0)) } else { LONGEST_BLEND };
        self.blend = Blend { from, to, length, elapsed: Seconds(0.0), ..self.blend };
        self.state = next;
    }

    /// Runs the twin through the commands that finished unseen, and through the part of the next
    /// that leads to `end`. Returns the time that took.
    fn bridge(&mut self, finished: usize, end: Outputs) -> Seconds {
        let mut controller =
            Controller::new(Outputs { steps: self.plant.half_steps(), ..self.blend.to }, self.plant.scene().stepping());
        let cut_short = match self.unfinished.get(finished) {
            Some(&Command::Servos { over, .. }) => Some(Command::Servos { to: end.servos, over }),
            Some(&Command::Steps { ramp, .. }) => Some(Command::Steps { to: end.steps, ramp }),
            _ => None,
        };
        self.unfinished.iter().take(finished).copied().chain(cut_short).for_each(|command| controller.enqueue(command));
        let start = self.plant.snapshot().time;
        while controller.report().pending > 0 && self.plant.snapshot().time - start < LONGEST_REST {
            self.plant.tick(&mut controller);
        }
        self.blend.to = controller.report().outputs;
        self.plant.snapshot().time - start
    }

    /// Catches up with a controller that has halted, or lost its session.
    pub fn come_to_rest_at(&mut self, last: State) {
        let was_homed = self.state.report.is_homed && last.session == self.state.session;
        // A halt voids the homing, but the count still says where the carriage was sent.
        self.aim_at(State { report: Report { is_homed: was_homed, ..last.report }, ..last });
        self.blend.length = Seconds(self.blend.length.0.max(1.0));
        while !self.has_arrived() {
            self.tick();
        }
        self.state = last;
    }
}
