//! Bus servos behind a USB adapter. The ramps run here, and each frame reads where the servos are and sends their goals.
//!
//! Nothing is written until the first move, and nothing is ever written to a servo's EEPROM.

mod doubts;
mod health;
mod polling;
pub mod scan;
#[cfg(test)]
mod tests;

use std::collections::VecDeque;

use self::{health::Health, polling::Poller};
use super::{BoardNews, Foreign};
use crate::{
    base::{Channels, Message, document::InputError, units::Seconds},
    control::{
        command::{Command, Outputs, Report},
        protocol::bus::{BROADCAST, Field, Instruction, Packet},
    },
    model::{
        Pulse,
        bus::{STEPS_PER_TURN, ServoRange, StepMap},
        scene::{Scene, actuators::ServoBus},
    },
    sim::{
        controller::{BUS_FRAME, Controller, Trim},
        plant::{PinDriver, Senses},
    },
};

/// A goal that another program has left counts as bearing the arm only this far from the joint.
const BEARING_STEPS: i32 = 150;
/// A stop is sent in this many frames before the port may close, since none of them is confirmed.
const HOLDING_FRAMES: u8 = 6;
/// The registers that tell of the torque are read in one frame of this many, unless it is being switched.
const FRAMES_PER_CONTROL: u32 = 10;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Power {
    /// The servos are only read, and their torque is as it was found.
    Watching,
    /// They are given these goals, at which they stand, until each is seen to hold its own.
    Arming(Channels<i32>),
    SwitchingOn(Channels<i32>),
    Driving,
    SwitchingOff,
}

pub(super) struct BusHost {
    scene: Scene,
    bus: ServoBus,
    encoders: Vec<ServoRange>,
    poller: Poller,
    health: Health,
    controller: Controller,
    /// Commands that wait for the torque to be switched.
    waiting: VecDeque<Command>,
    power: Power,
    goals: Channels<Pulse>,
    frames: u32,
    frame_at: Seconds,
    holding_frames: u8,
    /// The arm has been stopped since its last command.
    is_holding: bool,
    has_agreed: bool,
}

impl BusHost {
    /// `encoders` may be empty. The calibration that each servo holds itself then counts.
    pub fn new(scene: &Scene, bus: ServoBus, encoders: &[ServoRange], at_rest: Outputs) -> Self {
        Self {
            scene: scene.clone(),
            bus,
            encoders: encoders.to_vec(),
            poller: Poller::new(bus.family(), bus.ids),
            health: Health::default(),
            controller: Controller::new(Outputs { is_limp: true, ..at_rest }, Default::default()),
            waiting: VecDeque::new(),
            power: Power::Watching,
            goals: at_rest.servos,
            frames: 0,
            frame_at: Seconds(0.0),
            holding_frames: 0,
            is_holding: false,
            has_agreed: false,
        }
    }

    /// A servo as messages name it.
    fn name(&self, number: usize) -> String {
        format!("the {} servo (ID {})", self.scene.servo_channels[number].name, self.bus.ids[number])
    }

    fn numbers(&self) -> std::ops::Range<usize> {
        0..self.bus.ids.len()
    }

    fn read(&self, number: usize, field: Field) -> i32 {
        self.poller.servos[number].registers.get(field)
    }

    fn reading(&self, number: usize) -> i32 {
        self.read(number, self.poller.map.position).clamp(-(1 << 20), 1 << 20)
    }

    fn step_map(&self, number: usize) -> StepMap {
        let held = self.poller.servos[number].registers.range();
        let calibration = self.encoders.get(number).unwrap_or(&held);
        calibration.step_map(self.bus.family(), held.homing_offset, self.scene.stop_landmark(number))
    }

    fn measured(&self) -> Channels<Pulse> {
        self.numbers().map(|number| self.step_map(number).step_at(self.reading(number))).collect()
    }

    fn has_torque(&self, number: usize) -> bool {
        self.poller.servos[number].registers.has_torque()
    }

    /// The goals that a servo takes: those within the limits that it holds, and within one turn.
    fn goal_range(&self, number: usize) -> (i32, i32) {
        let held = self.poller.servos[number].registers.range();
        if held.range_min < held.range_max { (held.range_min, held.range_max) } else { (0, STEPS_PER_TURN - 1) }
    }

    fn allowed_goal(&self, number: usize, goal: i32) -> i32 {
        let (least, most) = self.goal_range(number);
        goal.clamp(least, most)
    }

    /// Hands the controller what it may run now, and starts to switch the torque for the rest.
    fn admit_commands(&mut self) -> Result<(), String> {
        while let Some(&command) = self.waiting.front() {
            match (command, self.power) {
                (Command::Servos { .. }, Power::Watching) => {
                    self.objection_to_moving().map_or(Ok(()), Err)?;
                    // A servo that is under power keeps its goal, which bears the arm's weight.
                    let goal = |number| {
                        if self.has_torque(number) {
                            self.read(number, self.poller.map.goal)
                        } else {
                            self.reading(number)
                        }
                    };
                    let near = |number| {
                        goal(number).clamp(self.reading(number) - BEARING_STEPS, self.reading(number) + BEARING_STEPS)
                    };
                    self.power =
                        Power::Arming(self.numbers().map(|number| self.allowed_goal(number, near(number))).collect());
                    self.poller.forget_control();
                    break;
                }
                (Command::Servos { to, .. }, Power::Driving) => self.objection_to(to).map_or(Ok(()), Err)?,
                (Command::Limp, Power::Watching | Power::Driving) if self.controller.report().pending == 0 => {
                    self.power = Power::SwitchingOff;
                    self.poller.forget_control();
                    break;
                }
                (Command::Servos { .. } | Command::Limp, _) => break,
                _ => {}
            }
            self.controller.enqueue(command);
            self.is_holding = false;
            self.waiting.pop_front();
        }
        Ok(())
    }

    /// Goes on to the next stage of switching the torque, once every servo's registers show the last one.
    fn confirm_power(&mut self) -> Option<BoardNews> {
        if !self.poller.servos.iter().all(|servo| servo.knows_control) {
            return None;
        }
        let holds = |goals: Channels<i32>| {
            self.numbers().all(|number| self.read(number, self.poller.map.goal) == goals[number])
        };
        let powered = self.numbers().filter(|&number| self.has_torque(number)).count();
        match self.power {
            Power::Arming(goals) if holds(goals) => self.power = Power::SwitchingOn(goals),
            Power::SwitchingOn(goals) if powered == goals.len() => self.take_over(goals),
            Power::SwitchingOff if powered == 0 => {
                self.waiting.pop_front_if(|command| *command == Command::Limp);
                self.watch();
            }
            Power::Driving if powered < self.bus.ids.len() => {
                self.waiting.clear();
                self.watch();
                return Some(BoardNews::Rebooted);
            }
            _ => {}
        }
        None
    }

    fn watch(&mut self) {
        self.power = Power::Watching;
        self.controller.halt();
        self.controller.enqueue(Command::Limp);
    }

    fn take_over(&mut self, goals: Channels<i32>) {
        let measured = self.measured();
        let step_for = |number: usize| self.step_map(number).step_for_goal(goals[number], self.reading(number));
        self.goals = self.numbers().map(step_for).collect();
        let mut trim =
            Trim::new(&self.scene, &self.bus, |number| self.poller.servos[number].registers.gains(), measured);
        trim.take_over(self.goals, measured);
        for number in self.numbers() {
            let (least, most) = self.goal_range(number);
            trim.keep_within(
                number,
                [least, most].map(|end| self.step_map(number).step_for_goal(end, self.reading(number))),
            );
        }
        // A gripper keeps its goal, and so its grip.
        let commanded =
            measured.into_iter().take(trim.joint_count()).chain(self.goals.into_iter().skip(trim.joint_count()));
        self.controller.take_over(commanded.collect(), trim);
        self.power = Power::Driving;
    }

    /// Keeps the pose in which the arm was first stopped. To take the pose anew in each frame of a lasting trouble
    /// would let the arm crawl on.
    fn hold(&mut self) {
        if self.power == Power::Driving && !self.is_holding {
            self.is_holding = true;
            self.holding_frames = HOLDING_FRAMES;
            self.controller.hold_where_measured();
        }
    }

    /// Works out the next goals from a fresh reading.
    fn end_frame(&mut self, now: Seconds) -> Vec<BoardNews> {
        let measured = self.measured();
        self.controller.read_servos(measured);
        let blocked = if self.power == Power::Driving {
            self.controller.trim.as_ref().and_then(Trim::blocked_joint)
        } else {
            None
        };
        let trouble = self.health.check(&self.poller.servos, blocked, now);
        let mut news = Vec::new();
        if let Some((number, trouble)) = trouble {
            news.push(BoardNews::Failed(format!("{} {trouble}", self.name(number))));
            // A joint that is blocked is pushed no further.
            self.is_holding &= blocked.is_none();
            self.hold();
        } else {
            news.extend(self.confirm_power());
            news.extend(self.admit_commands().err().map(BoardNews::Failed));
        }
        // After a silence, the motion goes on from where it was, and does not jump.
        let elapsed = (now - std::mem::replace(&mut self.frame_at, now)).0.min(5.0 * BUS_FRAME.0);
        self.goals = self.controller.drive(Seconds(elapsed), Senses::default()).servos;
        let report = self.controller.report();
        let is_limp = self.numbers().all(|number| !self.has_torque(number));
        news.push(BoardNews::Report(Report {
            pending: report.pending + self.waiting.len(),
            is_settled: report.is_settled && self.waiting.is_empty(),
            outputs: Outputs { is_limp, ..report.outputs },
            ..report
        }));
        news
    }

    fn write_all(&self, field: Field, value_of: impl Fn(usize) -> i32) -> Vec<u8> {
        let share = |number: usize| [self.bus.ids[number]].into_iter().chain(field.encode(value_of(number)));
        let shares: Vec<u8> = self.numbers().flat_map(share).collect();
        let family = self.bus.family();
        Packet::request(family, BROADCAST, Instruction::SyncWrite, &[field.address, field.size], &shares).encode(family)
    }

    fn writes(&self) -> Vec<u8> {
        let map = self.poller.map;
        match self.power {
            Power::Watching => Vec::new(),
            // Another program may have left the servos slow, and they would then trail their goals.
            Power::Arming(goals) => [
                self.write_all(map.goal, |number| goals[number]),
                self.write_all(map.acceleration, |_| 0),
                self.write_all(map.speed_limit, |_| 0),
            ]
            .concat(),
            Power::SwitchingOn(_) => self.write_all(map.torque, |_| 1),
            Power::SwitchingOff => self.write_all(map.torque, |_| 0),
            Power::Driving => self.write_all(map.goal, |number| {
                self.allowed_goal(number, self.step_map(number).goal_for(self.goals[number], self.reading(number)))
            }),
        }
    }
}

impl Foreign for BusHost {
    fn hear(&mut self, bytes: &[u8], now: Seconds) -> Vec<BoardNews> {
        if self.poller.hear(bytes, now) { self.end_frame(now) } else { Vec::new() }
    }

    fn speak(&mut self, now: Seconds) -> Vec<u8> {
        // A Feetech switches its torque on for a goal. One that has lost its power must not be sent one that is old.
        if self.power == Power::Driving && self.poller.has_been_silent(now) {
            self.poller.forget_control();
        }
        let is_switching = !matches!(self.power, Power::Watching | Power::Driving);
        let wants_control = is_switching || self.frames.is_multiple_of(FRAMES_PER_CONTROL);
        let Some((request, starts_frame)) = self.poller.request(wants_control, now) else { return Vec::new() };
        if !starts_frame {
            return request;
        }
        self.frames = self.frames.wrapping_add(1);
        self.holding_frames = self.holding_frames.saturating_sub(1);
        let is_in_doubt = self.power == Power::Driving && !self.poller.servos.iter().any(|servo| servo.knows_control);
        if is_in_doubt { request } else { [self.writes(), request].concat() }
    }

    fn enqueue(&mut self, command: Command) {
        self.waiting.push_back(command);
    }

    fn halt(&mut self) {
        let is_unsettled = self.controller.trim.as_ref().is_some_and(|trim| !trim.has_arrived);
        if self.controller.report().pending > 0 || is_unsettled {
            self.hold();
        }
        self.waiting.clear();
        self.controller.halt();
    }

    fn is_halting(&self) -> bool {
        self.holding_frames > 0 || !matches!(self.power, Power::Watching | Power::Driving)
    }

    fn briefing(&self) -> String {
        let mut briefing = format!(
            "These are {} servos. With the first move their torque comes on where the arm stands, and it rises to its parking \
             place. A stop holds the pose, and however the run ends, the torque stays on.",
            self.bus.family()
        );
        let volts = self.poller.servos[0].registers.volts();
        if (volts.0 / self.scene.power.volts.0 - 1.0).abs() > 0.2 {
            briefing +=
                &format!(" The servos have {volts}, and the scene's `power.volts` is {}.", self.scene.power.volts);
        }
        briefing
    }

    fn parting_words(&self) -> Option<Message> {
        self.state_at_parting().map(Message::from)
    }

    fn question(&self) -> Result<Option<String>, InputError> {
        if self.scene.tool.gripper().is_none() {
            let problem = format!("nothing on a servo bus can switch the {}", self.scene.tool.name());
            return Err(InputError::new(problem, "use a gripper on the bus"));
        }
        let question = |doubt| format!("{doubt} Have you seen the mirror show this arm as it stands?");
        Ok(if self.has_agreed { None } else { self.doubt_about_calibration().map(question) })
    }

    fn held_encoders(&self) -> Vec<ServoRange> {
        self.poller.servos.iter().map(|servo| servo.registers.range()).collect()
    }

    fn agree(&mut self) {
        self.has_agreed = true;
    }

    fn last_words(&self) -> Vec<u8> {
        Vec::new()
    }

    fn is_known_to_be_off(&self) -> bool {
        true
    }
}
