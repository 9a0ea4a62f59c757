//! A virtual robot: the simulated controller behind the serial protocol, on a pseudo-terminal.

mod terminal;

use std::{path::Path, time::Instant};

use rand::RngExt;

use super::{DeviceError, controller::Controller};
use crate::{
    command::{Command, Outputs, Pulse, RobotKind},
    games::Layout,
    plant::{Pins, Plant},
    protocol::{Endpoint, Halt, Lines, Noise, Order},
    scene::Scene,
    units::{Dice, Ratio, Seconds, dice},
};
use terminal::PseudoTerminal;

const REPORT_EVERY: u32 = 20;
/// Real time, like a bootloader's.
const BOOT_TIME: Seconds = Seconds(1.0);
const BOOT_NOISE: &[u8] = b"\x00\xf8\x80\x14\x10\xfe\n";

/// What goes wrong on purpose.
#[derive(Clone, Copy, Debug)]
pub struct Mischief {
    pub loss: Ratio,
    pub corruption: Ratio,
    pub delay: Seconds,
    /// The chance of a reboot as each command finishes.
    pub reboots: Ratio,
    pub seed: u64,
}

pub struct Emulator {
    pub plant: Plant,
    robot: RobotKind,
    at_rest: Outputs,
    /// The gantry's travel in half-steps.
    travel: [i32; 2],
    controller: Controller,
    endpoint: Endpoint,
    /// Whether the carriage will be homed once the queue has run.
    will_be_homed: bool,
    terminal: PseudoTerminal,
    lines: [Lines; 2],
    /// Inbound and outbound.
    noise: [Noise; 2],
    reboots: (Ratio, Dice),
    epoch: Instant,
    boots_at: Seconds,
    /// What has happened, for whoever runs the emulator to take.
    pub log: Vec<String>,
}

impl Emulator {
    pub fn start(
        scene: &Scene,
        layout: &Layout,
        at_rest: Outputs,
        link: &Path,
        mischief: Mischief,
    ) -> Result<Self, DeviceError> {
        let noise =
            |stream| Noise::new(mischief.loss, mischief.corruption, mischief.delay, dice(mischief.seed, stream));
        Ok(Self {
            plant: Plant::new(scene, layout, Pins::from(at_rest)),
            robot: scene.robot(),
            at_rest,
            travel: match scene {
                Scene::Arm(_) => [0; 2],
                Scene::Gantry(gantry) => {
                    (gantry.full_travel().0 / gantry.gantry.half_step().0).round().as_ivec2().into()
                }
            },
            controller: Controller::new(at_rest),
            endpoint: Endpoint::new(scene.robot()),
            will_be_homed: false,
            terminal: PseudoTerminal::create(link)?,
            lines: Default::default(),
            noise: [noise(0), noise(1)],
            reboots: (mischief.reboots, dice(mischief.seed, 2)),
            epoch: Instant::now(),
            boots_at: Seconds(0.0),
            log: Vec::new(),
        })
    }

    pub fn outputs(&self) -> Outputs {
        self.controller.report().outputs
    }

    /// The pump, valve and magnet drop out, the servos jump to their parked pose, and the session is gone.
    pub fn reboot(&mut self) {
        (self.controller, self.endpoint) = (Controller::new(self.at_rest), Endpoint::new(self.robot));
        (self.will_be_homed, self.boots_at) = (false, self.now() + BOOT_TIME);
        self.terminal.write(BOOT_NOISE.to_vec());
        self.log.push("reboot".to_owned());
    }

    /// Exchanges lines with the host. The watchdog and the delays run on real time at any speed.
    pub fn exchange(&mut self, may_wait: bool) {
        let (now, [raw, noisy], [inbound, outbound]) = (self.now(), &mut self.lines, &mut self.noise);
        raw.feed(&self.terminal.read(may_wait), |line| inbound.put([line, b"\n"].concat(), now));
        let mut heard = Vec::new();
        while let Some(bytes) = inbound.take(now) {
            noisy.feed(&bytes, |line| heard.push(line.to_vec()));
        }
        while let Some(bytes) = outbound.take(now) {
            self.terminal.write(bytes);
        }
        let overdue = self.endpoint.watch(now);
        if overdue.is_some() {
            self.log.push("watchdog".to_owned());
        }
        self.obey(overdue);
        for line in heard.iter().filter(|_| now >= self.boots_at).collect::<Vec<_>>() {
            let (robot, travel, is_homed) = (self.robot, self.travel, self.will_be_homed);
            let order = self.endpoint.hear(line, now, |command| is_safe(command, robot, travel, is_homed));
            self.obey(order);
        }
    }

    /// Whether time should stand still because the host is not keeping up with a fast run.
    pub fn is_ahead_of_host(&self) -> bool {
        self.endpoint.is_live() && self.terminal.is_backed_up()
    }

    pub fn tick(&mut self) {
        let before = self.controller.report().pending;
        self.plant.tick(&mut self.controller);
        if self.controller.has_failed() {
            let halt = self.endpoint.halt_for(Halt::Refused);
            self.obey(halt);
        }
        let report = self.controller.report();
        self.endpoint.set_pending(report.pending);
        if report.pending < before && self.reboots.1.random::<f64>() < self.reboots.0.0 {
            return self.reboot();
        }
        if report.clock.is_multiple_of(REPORT_EVERY) && self.now() >= self.boots_at {
            self.say(self.endpoint.state(report).encode());
        }
    }

    fn obey(&mut self, order: Option<Order>) {
        match order {
            Some(Order::Identify) => self.say(self.endpoint.identity().encode()),
            Some(Order::Enqueue(command)) => {
                self.will_be_homed |= matches!(command, Command::Home { .. });
                self.controller.enqueue(command);
                self.log.push(command.to_string());
            }
            Some(Order::Halt) => {
                self.log.extend((self.controller.report().pending > 0).then(|| "halt".to_owned()));
                self.controller.halt();
                self.will_be_homed = self.controller.report().is_homed;
            }
            None => {}
        }
    }

    fn say(&mut self, line: String) {
        let now = self.now();
        self.noise[1].put(line.into_bytes(), now);
    }

    fn now(&self) -> Seconds {
        Seconds(self.epoch.elapsed().as_secs_f64())
    }
}

fn is_safe(command: Command, robot: RobotKind, travel: [i32; 2], is_homed: bool) -> bool {
    match (robot, command) {
        (_, Command::Wait(_))
        | (RobotKind::Arm, Command::Suction { .. })
        | (RobotKind::Gantry, Command::Magnet(_) | Command::Home { .. }) => true,
        (RobotKind::Arm, Command::Servos { to, .. }) => to.iter().all(|pulse| Pulse::RANGE.contains(&pulse.0)),
        (RobotKind::Gantry, Command::Steps { to, .. }) => {
            is_homed && (0..2).all(|axis| (0..=travel[axis]).contains(&to[axis]))
        }
        _ => false,
    }
}
