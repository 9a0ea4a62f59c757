//! The arm: its servos, the linkage, and a tool.
//!
//! The servos bear the links' inertia. The links stand where the servos put them, less what their weight and the
//! tool's contact bend them.

mod electromagnet;
mod fingers;
mod grasp;
mod gripper;
mod inertia;
mod pad;
mod servo;
mod strike;
mod supply;
#[cfg(test)]
mod tests;
mod tool;
mod vacuum;

use std::collections::BTreeMap;

use glam::{DQuat, DVec2, DVec3};

pub use fingers::Fingers;
use grasp::Drive;
pub use grasp::{GraspState, Means, Scrape};
use servo::Servo;
use strike::Strike;
use supply::Supply;
use tool::Tool;

use super::{Piece, Pins, bodies::Bodies};
use crate::{
    base::{
        Channels,
        units::{Deg, DegPerKgCm, Grams, KgCm, Mm, Newtons, NewtonsPerMm, Point, Ratio, Seconds, Volts},
    },
    games::{PieceKind, Slot},
    model::{
        kinematics::{ArmModel, Elbow, Joint, JointAngles, ServoAngles, Skeleton},
        scene::{ArmScene, arm::Links},
    },
};

/// How the frame yields once the tool has no give left. A guess.
const FRAME_STIFFNESS: NewtonsPerMm = NewtonsPerMm(2.0);
/// How long the links take to bend to a new load. A guess.
const FLEX_TIME: Seconds = Seconds(0.03);

/// A load on a hold counts once it has lasted about this long. A guess.
const SUSTAINED: Seconds = Seconds(0.02);

const STEPS_PER_WEIGHING: u32 = 10;

/// A command that a stop keeps the arm from obeying.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Overtravel {
    /// The servo at its end stop; none when it is the linkage that binds.
    pub joint: Option<Joint>,
    pub by: Deg,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct LinkageState {
    /// The joint of each servo.
    pub driven: Channels<Joint>,
    pub commanded: ServoAngles,
    pub actual: ServoAngles,
    pub joints: JointAngles,
    pub skeleton: Skeleton,
    /// A servo bears nearly all the torque that it has.
    pub is_straining: bool,
    /// The share of its stall torque that each servo bears.
    pub loads: Channels<Ratio>,
    /// The controller's voltage, while that is too low for it.
    pub brown_out: Option<Volts>,
    /// The share of the way to one.
    pub supply_sag: Ratio,
    pub strike: Option<Strike>,
    pub overtravel: Option<Overtravel>,
}

#[derive(Clone)]
pub(super) struct Arm {
    model: ArmModel,
    links: Links,
    sag: DegPerKgCm,
    servos: Vec<Servo>,
    supply: Supply,
    /// The inertias change slowly, and are worked out again when this has run down.
    steps_to_weighing: u32,
    tool: Tool,
    step: Seconds,
    flex_per_step: f64,
    /// The torque on each servo's horn.
    loads: Channels<KgCm>,
    /// The tool's force on the arm, in newtons.
    tool_force: DVec3,
    tip_velocity: DVec3,
    sustained_acceleration: DVec3,
    sustaining_per_step: f64,
    state: LinkageState,
}

impl Arm {
    pub fn new(scene: &ArmScene, pins: Pins) -> Self {
        let (model, flex_per_step) = (true_model(scene), scene.physics.approach(FLEX_TIME));
        let servos = model.mounts().enumerate().map(|(number, (joint, mount))| {
            let hanging = [0.0, -1.0, 1.0, 1.0, 0.0][joint] * mount.gain.0.signum();
            Servo::new(scene, scene.servos, (number, pins), hanging)
        });
        let mut arm = Self {
            servos: servos.collect(),
            supply: Supply::new(scene),
            steps_to_weighing: 0,
            links: scene.links,
            sag: scene.flaws.sag,
            tool: Tool::new(scene, pins, flex_per_step),
            step: scene.physics.step(),
            flex_per_step,
            loads: model.joints().map(|_| KgCm(0.0)),
            tool_force: DVec3::ZERO,
            tip_velocity: DVec3::ZERO,
            sustained_acceleration: DVec3::ZERO,
            sustaining_per_step: scene.physics.approach(SUSTAINED),
            state: LinkageState { driven: model.joints(), ..LinkageState::default() },
            model,
        };
        arm.pose();
        arm.bend_under_load(Mm(f64::MIN));
        arm
    }

    pub fn state(&self) -> (LinkageState, GraspState) {
        (self.state, self.tool.state())
    }

    /// A hand has taken away whatever the tool had.
    pub fn let_go(&mut self) {
        self.tool.let_go();
    }

    pub fn tick(&mut self, pins: Pins, pieces: &[Piece], bodies: &mut Bodies) {
        let yaw_of = |joints: JointAngles| joints.0[Joint::Base] + joints.0[Joint::Roll];
        let (tip, yaw) = (self.state.skeleton.tip, yaw_of(self.state.joints));
        self.weigh(pieces);
        self.feed_servos();
        self.turn_servos(pins);
        let (floor, rests_on) = self.tool.hard_floor(pieces);
        let bottomed = self.bend_under_load(floor);
        let velocity = (self.state.skeleton.tip.0 - tip.0) / self.step.0;
        let acceleration = (velocity - std::mem::replace(&mut self.tip_velocity, velocity)) / self.step.0;
        self.sustained_acceleration = self.sustained_acceleration.lerp(acceleration, self.sustaining_per_step);
        let drive = Drive {
            tip: self.state.skeleton.tip,
            velocity,
            acceleration,
            sustained_acceleration: self.sustained_acceleration,
            yaw: yaw_of(self.state.joints),
            yaw_rate: (yaw_of(self.state.joints) - yaw).radians() / self.step.0,
            pitch: self.model.pitch_at(self.state.joints),
            step: self.step,
        };
        self.tool_force = self.tool_force.lerp(self.tool.tick(pins, &drive, pieces, bodies), self.flex_per_step);

        let tool_strike =
            (bottomed > Mm(0.0)).then(|| Strike { part: self.tool.state().name(), piece: rests_on, depth: bottomed });
        self.state.strike = strike::of_links(&self.state.skeleton, self.links.width, pieces, bodies).or(tool_strike);
        self.state.commanded = ServoAngles(self.servos.iter().map(|servo| servo.target).collect());
        self.state.is_straining = self.servos.iter().zip(self.loads).any(|(servo, load)| servo.is_straining(load));
        self.state.loads = self.servos.iter().zip(self.loads).map(|(servo, load)| servo.share_of_stall(load)).collect();
        self.state.overtravel = self.overtravel();
    }

    fn weigh(&mut self, pieces: &[Piece]) {
        if self.steps_to_weighing == 0 {
            let grasp = self.tool.state();
            let carried = grasp.touching.filter(|_| grasp.is_holding).and_then(|index| pieces.get(index));
            let mass = carried.map_or(Grams(0.0), |piece| piece.mass);
            let inertias = inertia::at_horns(&self.model, self.links, &self.state.skeleton, mass);
            self.servos.iter_mut().zip(inertias).for_each(|(servo, inertia)| servo.inertia = inertia);
            self.steps_to_weighing = STEPS_PER_WEIGHING;
        }
        self.steps_to_weighing -= 1;
    }

    fn feed_servos(&mut self) {
        self.supply.feed(self.servos.iter().chain(self.tool.servo().as_deref()).map(Servo::draw));
        self.servos.iter_mut().chain(self.tool.servo()).for_each(|servo| servo.voltage = self.supply.voltage);
        self.state.brown_out = self.supply.brown_out();
        self.state.supply_sag = self.supply.sag();
    }

    fn turn_servos(&mut self, pins: Pins) {
        let mut joints = self.model.joint_angles(ServoAngles(self.servos.iter().map(|servo| servo.motor).collect()));
        let excess = |joints| self.model.linkage_excess(joints).0.abs();
        for (number, (servo, (joint, mount))) in self.servos.iter_mut().zip(self.model.mounts()).enumerate() {
            let (motor, mut turned) = (servo.motor, joints);
            servo.tick(pins.servo(number), self.loads[number]);
            turned.0[joint] = mount.joint_angle(servo.motor);
            if excess(turned) > excess(joints) {
                servo.halt_at(motor);
            } else {
                joints = turned;
            }
        }
    }

    fn overtravel(&self) -> Option<Overtravel> {
        let binding = self.model.linkage_excess(self.model.joint_angles(self.state.commanded));
        let at_stops = self
            .servos
            .iter()
            .zip(self.state.driven)
            .map(|(servo, joint)| Overtravel { joint: Some(joint), by: servo.overtravel() });
        at_stops.chain([Overtravel { joint: None, by: Deg(binding.0.abs()) }]).find(|over| over.by > Deg(0.0))
    }

    /// The torque on each horn of a force on the tip, with the links' own weight if they are `weighed`.
    fn torques(&self, force: DVec3, weighed: Option<Links>) -> Channels<KgCm> {
        let Skeleton { shoulder, elbow, wrist, tip } = self.state.skeleton;
        let heading = DVec2::from_angle(self.state.joints.0[Joint::Base].radians());
        let side_view = |link: DVec3| DVec2::new(link.truncate().dot(heading), link.z);
        let [upper, fore, tool] = [elbow.0 - shoulder.0, wrist.0 - elbow.0, tip.0 - wrist.0].map(side_view);
        let [upper_weight, fore_weight, tool_weight] = weighed.map_or([0.0; 3], |links| {
            [links.upper_arm_mass, links.forearm_mass, links.wrist_mass].map(|mass| mass.weight().0)
        });
        let at_tip = side_view(force);
        let at_wrist = at_tip - DVec2::Y * (tool_weight + fore_weight / 2.0);
        // With no wrist servo, rods keep the tool level and take its moment.
        let on_tool = if self.model.wrist.is_some() { tool.perp_dot(at_tip) - tool.x * tool_weight / 2.0 } else { 0.0 };
        let on_fore = fore.perp_dot(at_wrist) + on_tool;
        let passed_on = if self.model.linkage == Elbow::Serial { on_fore } else { 0.0 };
        let on_upper = upper.perp_dot(at_wrist) - upper.x * (upper_weight + fore_weight) / 2.0 + passed_on;
        let moments = [tip.flat().perp_dot(force.truncate()), on_upper, -on_fore, -on_tool, 0.0];
        self.model.mounts().map(|(joint, mount)| KgCm::of(Newtons(moments[joint] / mount.gain.0), Mm(1.0))).collect()
    }

    /// Works out the loads and the pose they leave. Returns how far the tip is driven below `floor`.
    fn bend_under_load(&mut self, floor: Mm) -> Mm {
        self.loads = self.torques(self.tool_force, Some(self.links));
        self.pose();

        // A hard contact is too stiff to feed back a tick late, so its force is solved for.
        let depth = (floor - self.state.skeleton.tip.height()).max(Mm(0.0));
        if depth > Mm(0.0) {
            let per_newton = self.torques(DVec3::Z, None);
            let lever_per_load = 1.0 / KgCm::of(Newtons(1.0), Mm(1.0)).0;
            let servo_give: f64 =
                per_newton.iter().map(|load| (self.sag.0 * load.0).to_radians() * load.0 * lever_per_load).sum();
            let force = depth.0 / (servo_give + FRAME_STIFFNESS.0.recip());
            self.loads.iter_mut().zip(per_newton).for_each(|(load, more)| *load = *load + more * force);
            self.pose();
        }
        depth
    }

    fn pose(&mut self) {
        self.state.actual =
            ServoAngles(self.servos.iter().zip(self.loads).map(|(servo, load)| servo.horn(load)).collect());
        self.state.joints = self.model.joint_angles(self.state.actual);
        self.state.skeleton = self.model.skeleton(self.state.joints);
    }
}

fn true_model(scene: &ArmScene) -> ArmModel {
    let (mut model, flaws) = (scene.arm.clone(), &scene.flaws);
    model.upper_arm = model.upper_arm + flaws.upper_arm;
    model.forearm = model.forearm + flaws.forearm;
    model.shoulder_height = model.shoulder_height + flaws.height;
    for (index, (_, mount)) in model.mounts_mut().enumerate() {
        mount.zero = mount.zero + flaws.zero.get(index).copied().unwrap_or_default();
        mount.gain = mount.gain * flaws.gain.get(index).map_or(1.0, |gain| gain.0);
    }
    model
}

pub(super) fn true_slots(scene: &ArmScene) -> BTreeMap<Slot, Point> {
    let (centre, turn) = (scene.field_centre().flat(), DVec2::from_angle(scene.flaws.field_turn.radians()));
    let shift = DVec2::new(scene.flaws.field_shift.0.0, scene.flaws.field_shift.1.0);
    let moved = |place: Point| Point::on_table(centre + shift + turn.rotate(place.flat() - centre));
    scene.drawn_slots().map(|(slot, place)| (slot.clone(), moved(place))).collect()
}

pub(super) fn token(scene: &ArmScene, kind: PieceKind, base: Point) -> Piece {
    let spec = scene.tokens;
    Piece {
        kind,
        radius: spec.diameter * 0.5,
        half_width: spec.width.map(|width| width * 0.5),
        floor: base.height(),
        height: spec.thickness,
        mass: spec.mass,
        balance: spec.thickness * 0.5,
        base,
        // A card lies along its ray from the base, and keeps that way since it turns with the arm.
        rotation: DQuat::from_rotation_z(if spec.width.is_some() { base.flat().to_angle() } else { 0.0 }),
    }
}
