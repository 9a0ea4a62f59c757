//! An arm from a URDF: a servo on each joint, and links with their weights and their shapes.

mod contacts;

use std::sync::Arc;

use glam::DVec3;

use self::contacts::LinkContacts;
use super::{
    MechanismModel,
    arm_state::{LinkageState, with_floor_force},
};
use crate::{
    base::{
        Channels,
        units::{Deg, DegPerKgCm, GramMm2, Grams, KgCm, Mm, Ratio, Seconds},
    },
    model::{
        kinematics::{ArmSolver, HandPose, JointValues, ServoAngles, Skeleton, TipAim},
        scene::{Scene, mechanisms::JointMount},
        urdf::Placement,
    },
    sim::plant::{
        Piece, Pins,
        actuators::Servo,
        bodies::Bodies,
        mounting::{Strike, ToolLoad, ToolPose},
        wires::{AxisSenses, Wires},
    },
};

/// The links' weights and places change slowly, and are worked out anew this often.
const LINKS_EVERY: Seconds = Seconds(0.016);

#[derive(Clone)]
struct JointedMechanism {
    solver: ArmSolver,
    /// The servos as they are really fitted.
    mounts: Vec<JointMount>,
    servos: Vec<Servo>,
    sag: DegPerKgCm,
    /// What multiplies the links' masses.
    weight: Ratio,
    step: Seconds,
    steps_per_look: u32,
    steps_to_look: u32,
    /// Where every link lay at the last look, and the torque of their weight on each horn.
    links: Vec<Placement>,
    weights: Channels<KgCm>,
    loads: Channels<KgCm>,
    opening: Mm,
    hand: HandPose,
    contacts: LinkContacts,
    /// Some part of the arm rests on something, so limp joints sink no further.
    is_propped: bool,
    state: LinkageState,
}

pub(super) fn build(scene: &Scene, pins: Pins) -> Option<Box<dyn MechanismModel>> {
    let drawn = scene.urdf_arm()?;
    let flaws = &scene.flaws;
    let mut solver = drawn.solver.clone();
    Arc::make_mut(&mut solver.arm).shift(flaws.height, flaws.tip);
    let as_fitted = |(number, mount): (usize, &JointMount)| {
        mount.off_by(
            flaws.zero.get(number).copied().unwrap_or_default(),
            flaws.gain.get(number).copied().unwrap_or(Ratio(1.0)),
        )
    };
    let mut arm = JointedMechanism {
        mounts: drawn.mounts.iter().enumerate().map(as_fitted).collect(),
        servos: (0..drawn.mounts.len()).map(|number| Servo::new(scene, scene.servos, number, pins, 0.0)).collect(),
        sag: flaws.sag,
        weight: flaws.weight,
        step: scene.physics.step(),
        steps_per_look: if scene.physics.shortcuts {
            (LINKS_EVERY.0 / scene.physics.step().0).round() as u32
        } else {
            1
        },
        steps_to_look: 0,
        links: Vec::new(),
        weights: Channels::default(),
        loads: drawn.mounts.iter().map(|_| KgCm(0.0)).collect(),
        opening: scene.open_gap(),
        hand: HandPose::default(),
        contacts: LinkContacts::new(scene, drawn),
        is_propped: false,
        state: LinkageState { names: scene.mechanism.channel_names(), ..LinkageState::default() },
        solver,
    };
    arm.pose();
    arm.weigh(Grams(0.0));
    if scene.bus().is_none() {
        // A hobby servo's horn is fitted with its link hanging, so that end of the backlash is where its angle is true.
        let hanging = |weight: KgCm| if weight.0.abs() < 0.01 { 0.0 } else { weight.0.signum() };
        let refitted = |(number, weight)| Servo::new(scene, scene.servos, number, pins, hanging(weight));
        arm.servos = arm.weights.into_iter().enumerate().map(refitted).collect();
    }
    arm.bend_under_load(DVec3::ZERO, Mm(f64::MIN));
    Some(Box::new(arm))
}

impl MechanismModel for JointedMechanism {
    fn boxed_clone(&self) -> Box<dyn MechanismModel> {
        Box::new(self.clone())
    }

    fn advance(&mut self, wires: &mut Wires, load: ToolLoad) -> Mm {
        let pins = wires.drive(self.step, AxisSenses::default());
        self.opening = load.opening;
        for (number, servo) in self.servos.iter_mut().enumerate() {
            let is_borne = servo.is_limp && self.is_propped;
            servo.tick(pins.servo(number), if is_borne { KgCm(0.0) } else { self.loads[number] });
        }
        let bottomed = self.bend_under_load(load.force, load.floor);
        self.is_propped = bottomed > Mm(0.0);
        if self.steps_to_look == 0 {
            self.weigh(load.carried);
            self.steps_to_look = self.steps_per_look;
        }
        self.steps_to_look -= 1;
        self.state.note_servos(&self.servos, self.loads);
        bottomed
    }

    fn tool_pose(&self) -> ToolPose {
        let HandPose { tip, axis, across, .. } = self.hand;
        // The fingers point along their faces, the way that the tool leans, or outwards if it hangs straight.
        let along = across.truncate().perp();
        let leaning = along.dot(axis.truncate() + tip.flat().normalize_or_zero() * 0.2);
        let yaw = Deg::from_radians((along * leaning.signum()).to_angle());
        // The yaw must not leap by a turn, or a piece on the tool would be flung round.
        let facing = self.state.joints.0[0];
        ToolPose {
            tip,
            yaw: facing + Deg(((yaw - facing).0 + 180.0).rem_euclid(360.0) - 180.0),
            pitch: self.hand.pitch(),
        }
    }

    fn linkage_state(&self) -> Option<LinkageState> {
        Some(self.state)
    }

    fn strike(&mut self, pieces: &[Piece], bodies: &mut Bodies) -> Option<Strike> {
        if self.steps_to_look + 1 == self.steps_per_look {
            self.contacts.look(&self.solver.arm, &self.links, pieces);
        }
        let strike = self.contacts.push(pieces, bodies);
        self.is_propped |= strike.is_some();
        strike
    }

    fn servo_angles_for(&self, aim: TipAim, like: JointValues) -> Option<Channels<Deg>> {
        let values = self.solver.pose_like(aim, like)?;
        Some(self.mounts.iter().zip(values.0).map(|(mount, value)| mount.servo_angle(value)).collect())
    }

    fn servos(&mut self) -> &mut [Servo] {
        &mut self.servos
    }
}

impl JointedMechanism {
    fn weigh(&mut self, carried: Grams) {
        let arm = &self.solver.arm;
        self.links = arm.links_at(self.state.values, self.opening);
        let weights = arm.weigh(&self.links);
        let torques = self.mounts.iter().zip(weights).map(|(mount, weight)| mount.torque_at_horn(weight.work));
        self.weights = torques.map(|torque| torque * self.weight.0).collect();
        for (number, servo) in self.servos.iter_mut().enumerate() {
            let of_links = weights[number].inertia * self.weight.0;
            let per_unit = of_links + carried.0 * self.hand.shifts[number].length_squared();
            servo.inertia = GramMm2(per_unit / self.mounts[number].gain.0.to_radians().powi(2));
        }
    }

    /// The torque on each horn of a force on the tip.
    fn torques(&self, force: DVec3) -> Channels<KgCm> {
        self.mounts.iter().zip(self.hand.shifts).map(|(mount, shift)| mount.torque_at_horn(shift.dot(force))).collect()
    }

    /// Works out the loads and the pose they leave. Returns how far the tip is driven below `floor`.
    fn bend_under_load(&mut self, tool_force: DVec3, floor: Mm) -> Mm {
        self.loads =
            self.weights.into_iter().zip(self.torques(tool_force)).map(|(weight, tool)| weight + tool).collect();
        self.pose();
        let depth = (floor - self.hand.tip.height()).max(Mm(0.0));
        if depth > Mm(0.0) {
            self.loads = with_floor_force(self.loads, self.torques(DVec3::Z), self.sag, depth);
            self.pose();
        }
        depth
    }

    fn pose(&mut self) {
        let horns = self.servos.iter().zip(self.loads).map(|(servo, load)| servo.horn(load));
        self.state.actual = ServoAngles(horns.collect());
        let values = self.mounts.iter().zip(self.state.actual.0).map(|(mount, angle)| mount.joint_value(angle));
        self.state.values = JointValues(values.collect());
        self.hand = self.solver.arm.hand_at(self.state.values, self.opening);
        let HandPose { tip, pivots: [shoulder, elbow, wrist], .. } = self.hand;
        self.state.skeleton = Skeleton { shoulder, elbow, wrist, tip };
        self.state.joints.0[0] = Deg::from_radians(tip.flat().to_angle());
    }
}
