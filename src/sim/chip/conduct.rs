//! Mistakes that show only in what the pins do to a robot over time.

use crate::{
    base::{
        Channels,
        units::{Deg, KPa, Mm, Point, Seconds},
    },
    model::{
        Pulse,
        scene::{
            Scene, ServoChannel,
            netlist::{Load, PartJob, Turns},
        },
    },
    sim::{
        circuit::{Circuit, Cycles},
        plant::{Pins, Snapshot},
        warning::{Warning, WarningKind},
    },
};

/// A servo that covers more than this at full speed whips the arm.
const JUMP: Deg = Deg(10.0);
/// What the Servo library sends from `attach` until the first `write`, give or take its timing.
const UNWRITTEN: std::ops::RangeInclusive<u16> = 1490..=1510;
/// An arm that has stood for this long is waiting.
const WAITING: Seconds = Seconds(1.0);
/// A coil, a pump or a stalled servo gets hot in minutes. No move needs to stand still for this long.
const LEFT_ON: Seconds = Seconds(5.0);
/// No sketch needs this long to get to a piece with its pump or its magnet on.
const ON_FOR_NOTHING: Seconds = Seconds(15.0);
/// A cup with less than this holds nothing.
const SOME_VACUUM: KPa = KPa(3.0);

pub(super) struct ConductWatch {
    servos: Vec<(Turns, ServoChannel)>,
    has_coil: bool,
    at_rest: Channels<Pulse>,
    /// Something has been asked for, and where the arm had been waiting for that.
    was_asked: bool,
    waited_at: Option<Channels<Pulse>>,
    has_jumped: bool,
    /// Where the tool last was, and since when.
    still: (Point, Seconds),
    was_valve_on: bool,
    venting_since: Option<Seconds>,
    magnet_since: Option<Seconds>,
    pump_since: Option<Seconds>,
    /// When the tool last had a piece.
    had_piece_at: Seconds,
    stalled: Option<(usize, Seconds)>,
    now: Seconds,
}

impl ConductWatch {
    pub fn new(scene: &Scene, at_rest: Channels<Pulse>) -> Self {
        Self {
            servos: scene.servo_jobs().into_iter().zip(scene.servo_channels.clone()).collect(),
            has_coil: scene.tool.has_coil(),
            at_rest,
            was_asked: false,
            waited_at: None,
            has_jumped: false,
            still: Default::default(),
            was_valve_on: false,
            venting_since: None,
            magnet_since: None,
            pump_since: None,
            had_piece_at: Seconds(0.0),
            stalled: None,
            now: Seconds(0.0),
        }
    }

    pub fn note_asked(&mut self, pins: &Pins, circuit: &Circuit) {
        let is_awake = circuit.servo_histories().iter().any(|servo| servo.woke_at.is_some());
        if !std::mem::replace(&mut self.was_asked, true) && is_awake && self.is_waiting() {
            self.waited_at = Some(pins.servos);
        }
    }

    fn is_waiting(&self) -> bool {
        self.now - self.still.1 >= WAITING
    }

    pub fn watch(
        &mut self,
        snapshot: &Snapshot,
        pins: &Pins,
        circuit: &Circuit,
    ) -> impl Iterator<Item = Warning> + use<> {
        self.now = snapshot.time;
        if snapshot.machine.tip.distance(self.still.0) > Mm(0.5) {
            self.still = (snapshot.machine.tip, self.now);
        }
        let on_since = |since: Option<Seconds>, is_on| if is_on { since.or(Some(snapshot.time)) } else { None };
        self.magnet_since = on_since(self.magnet_since, pins.magnet && self.has_coil);
        self.pump_since = on_since(self.pump_since, pins.pump);
        let is_towing = snapshot.machine.magnet().is_some_and(|magnet| magnet.towed.is_some());
        if is_towing || snapshot.machine.tool.held().is_some() {
            self.had_piece_at = self.now;
        }
        self.watch_for_stall(snapshot, circuit);
        let jump = self.jump(circuit, |channel, first| {
            let parked = UNWRITTEN.contains(&first.0).then_some(self.at_rest[channel]);
            self.waited_at.map(|pose| pose[channel]).into_iter().chain(parked).collect()
        });
        self.has_jumped |= jump.is_some();
        let found = [jump, self.short_vent(snapshot, pins, circuit)];
        found.into_iter().chain(self.left_on(LEFT_ON, circuit)).flatten()
    }

    /// For the end of a run, when whatever is on stays on.
    pub fn review(&self, pins: &Pins, circuit: &Circuit) -> impl Iterator<Item = Warning> + use<> {
        // One that never waited to be asked is switched off where it ends, unless its owner parks it first.
        let jump = self.jump(circuit, |channel, first| {
            let is_parked = !self.is_far(channel, first, self.at_rest[channel]) && !UNWRITTEN.contains(&first.0);
            Vec::from_iter(
                (self.waited_at.is_none() && self.is_waiting() && !is_parked).then_some(pins.servos[channel]),
            )
        });
        self.left_on(WAITING, circuit).into_iter().chain([jump]).flatten()
    }

    fn is_far(&self, channel: usize, one: Pulse, other: Pulse) -> bool {
        let scale = self.servos[channel].1.scale;
        (scale.angle(one) - scale.angle(other)).0.abs() > JUMP.0
    }

    /// A servo goes to its first pulse at full speed. `rests` are where it may have stood when the power came.
    fn jump(&self, circuit: &Circuit, rests: impl Fn(usize, Pulse) -> Vec<Pulse>) -> Option<Warning> {
        if self.has_jumped {
            return None;
        }
        let jump_of = |channel: usize| {
            let ((turns, servo), history) = (self.servos.get(channel)?, circuit.servo_histories().get(channel)?);
            if *turns == Turns::Gripper {
                return None;
            }
            let first = history.settled_first_goal(Cycles::of(self.now))?;
            let rest = rests(channel, first).into_iter().find(|&rest| self.is_far(channel, first, rest))?;
            Some((*turns, servo.scale.angle(first), servo.scale.angle(rest), history.woke_at?))
        };
        let size = |&(_, goal, rest, _): &(Turns, Deg, Deg, Cycles)| (goal - rest).0.abs();
        let (turns, goal, rest, at) =
            (0..self.servos.len()).filter_map(jump_of).max_by(|a, b| size(a).total_cmp(&size(b)))?;
        let job = PartJob::Servo(turns);
        let detail = format!("the {job} is first sent to {goal:.0}, at full speed, though it rests at {rest:.0}");
        let remedy = "write() each servo's resting angle before its attach(), and move on from there in small steps";
        Some(Warning::new(WarningKind::PowerUpJump, at.in_seconds(), detail, remedy).on(circuit.netlist().pin_for(job)))
    }

    fn short_vent(&mut self, snapshot: &Snapshot, pins: &Pins, circuit: &Circuit) -> Option<Warning> {
        let vacuum = snapshot.machine.grasp()?.vacuum();
        let was_on = std::mem::replace(&mut self.was_valve_on, pins.valve);
        if was_on && !pins.valve {
            self.venting_since = Some(self.now);
        }
        let since = self.venting_since.take_if(|_| pins.valve)?;
        if vacuum <= SOME_VACUUM {
            return None;
        }
        let detail =
            format!("the valve vents for {:.0} ms, which leaves {vacuum:.0} in the cup", (self.now - since).0 * 1000.0);
        let pin = [Load::Valve, Load::Pump].into_iter().find_map(|load| circuit.netlist().pin_for(PartJob::Load(load)));
        Some(
            Warning::new(WarningKind::ShortVent, since, detail, "keep it venting until the cup has lifted off").on(pin),
        )
    }

    fn watch_for_stall(&mut self, Snapshot { machine, .. }: &Snapshot, circuit: &Circuit) {
        let of_linkage = machine
            .linkage
            .filter(|linkage| linkage.is_straining || linkage.overtravel.is_some())
            .and_then(|linkage| {
                let error = |channel: &usize| (linkage.commanded.0[*channel] - linkage.actual.0[*channel]).0.abs();
                (0..linkage.names.len()).max_by(|a, b| error(a).total_cmp(&error(b)))
            });
        let fingers = machine.grasp().and_then(|grasp| grasp.fingers());
        let of_gripper = fingers.filter(|fingers| fingers.stall.is_some()).map(|_| self.servos.len() - 1);
        let is_driven = |channel: &usize| circuit.servo_histories()[*channel].is_driven(Cycles::of(self.now));
        let since = self.stalled.map_or(self.now, |(_, since)| since);
        self.stalled = of_linkage.or(of_gripper).filter(is_driven).map(|channel| (channel, since));
    }

    fn left_on(&self, limit: Seconds, circuit: &Circuit) -> [Option<Warning>; 3] {
        let is_left = |since: &Seconds| self.now - *since >= limit && self.now - self.still.1 >= limit;
        let switched_on = |kind, load, since: Option<Seconds>| {
            let since = since?;
            let detail = if is_left(&since) {
                "it is left on while the robot stands still, so it gets hot"
            } else if self.now - since >= ON_FOR_NOTHING && self.now - self.had_piece_at >= ON_FOR_NOTHING {
                "it is left on with no piece to move, so it gets hot"
            } else {
                return None;
            };
            let warning = Warning::new(kind, since, detail, "switch it off after each move");
            Some(warning.on(circuit.netlist().pin_for(PartJob::Load(load))))
        };
        let magnet = switched_on(WarningKind::MagnetLeftOn, Load::Magnet, self.magnet_since);
        let pump = switched_on(WarningKind::PumpLeftOn, Load::Pump, self.pump_since);
        let servo = self.stalled.filter(|(_, since)| is_left(since)).map(|(channel, since)| {
            let job = PartJob::Servo(self.servos[channel].0);
            let detail = format!("the {job} keeps pushing towards an angle that it cannot reach, so it gets hot");
            let remedy = "write an angle that it can reach";
            Warning::new(WarningKind::ServoLeftStalled, since, detail, remedy).on(circuit.netlist().pin_for(job))
        });
        [magnet, pump, servo]
    }
}
