//! An arm: its servos and its links.
//!
//! The servos bear the links' inertia. The links stand where the servos put them, less what their weight and the
//! tool's contact bend them.

mod inertia;
mod strike;
use glam::{DVec2, DVec3};

use super::{
    MechanismModel, Strike, ToolLoad, ToolPose,
    arm_state::{LinkageState, Overtravel, with_floor_force},
};
use crate::{
    base::{
        Channels,
        units::{Deg, DegPerKgCm, Grams, KgCm, Mm, Newtons, Seconds},
    },
    model::{
        kinematics::{ArmModel, Elbow, Joint, ServoAngles, Skeleton},
        scene::{Scene, mechanisms::Links},
    },
    sim::plant::{
        Piece, Pins,
        actuators::Servo,
        bodies::Bodies,
        wires::{AxisSenses, Wires},
    },
};

const STEPS_PER_WEIGHING: u32 = 10;

#[derive(Clone)]
struct Arm {
    model: ArmModel,
    links: Links,
    sag: DegPerKgCm,
    servos: Vec<Servo>,
    /// The inertias change slowly, and are worked out again when this has run down.
    steps_to_weighing: u32,
    step: Seconds,
    /// The torque on each servo's horn.
    loads: Channels<KgCm>,
    state: LinkageState,
}

pub(super) fn build(scene: &Scene, pins: Pins) -> Option<Box<dyn MechanismModel>> {
    let drawn = scene.linkage()?;
    let model = true_model(&drawn.arm, scene);
    let servos = model.mounts().enumerate().map(|(number, (joint, mount))| {
        Servo::new(scene, scene.servos, number, pins, sign_of_own_weight(joint) * mount.gain.0.signum())
    });
    let mut arm = Arm {
        servos: servos.collect(),
        steps_to_weighing: 0,
        links: true_links(drawn.links, scene),
        sag: scene.flaws.sag,
        step: scene.physics.step(),
        loads: model.joints().map(|_| KgCm(0.0)),
        state: LinkageState { names: model.joints().map(Joint::name), ..LinkageState::default() },
        model,
    };
    arm.pose();
    arm.bend_under_load(DVec3::ZERO, Mm(f64::MIN));
    Some(Box::new(arm))
}

/// The way that a joint's angle would change if its link were left to hang.
fn sign_of_own_weight(joint: Joint) -> f64 {
    match joint {
        Joint::Base | Joint::Roll => 0.0,
        Joint::Shoulder => -1.0,
        Joint::Elbow | Joint::Wrist => 1.0,
    }
}

impl MechanismModel for Arm {
    fn boxed_clone(&self) -> Box<dyn MechanismModel> {
        Box::new(self.clone())
    }

    fn advance(&mut self, wires: &mut Wires, load: ToolLoad) -> Mm {
        let pins = wires.drive(self.step, AxisSenses::default());
        self.weigh(load.carried);
        self.turn_servos(pins);
        let bottomed = self.bend_under_load(load.force, load.floor);
        self.state.note_servos(&self.servos, self.loads);
        self.state.overtravel = self.state.overtravel.or_else(|| self.binding());
        bottomed
    }

    fn tool_pose(&self) -> ToolPose {
        let joints = self.state.joints;
        let yaw = joints.0[Joint::Base] + joints.0[Joint::Roll];
        ToolPose { tip: self.state.skeleton.tip, yaw, pitch: self.model.pitch_at(joints) }
    }

    fn linkage_state(&self) -> Option<LinkageState> {
        Some(self.state)
    }

    fn strike(&mut self, pieces: &[Piece], bodies: &mut Bodies) -> Option<Strike> {
        strike::of_links(&self.state.skeleton, self.links.width, pieces, bodies)
    }

    fn servos(&mut self) -> &mut [Servo] {
        &mut self.servos
    }
}

impl Arm {
    fn weigh(&mut self, carried: Grams) {
        if self.steps_to_weighing == 0 {
            let inertias = inertia::at_horns(&self.model, self.links, &self.state.skeleton, carried);
            self.servos.iter_mut().zip(inertias).for_each(|(servo, inertia)| servo.inertia = inertia);
            self.steps_to_weighing = STEPS_PER_WEIGHING;
        }
        self.steps_to_weighing -= 1;
    }

    fn turn_servos(&mut self, pins: Pins) {
        let mut joints = self.model.joint_angles(ServoAngles(self.servos.iter().map(|servo| servo.motor).collect()));
        let excess = |joints| self.model.linkage_excess(joints).0.abs();
        for (number, (servo, (joint, mount))) in self.servos.iter_mut().zip(self.model.mounts()).enumerate() {
            let motor = servo.motor;
            let mut turned = joints;
            servo.tick(pins.servo(number), self.loads[number]);
            turned.0[joint] = mount.joint_angle(servo.motor);
            if excess(turned) > excess(joints) {
                servo.halt_at(motor);
            } else {
                joints = turned;
            }
        }
    }

    fn binding(&self) -> Option<Overtravel> {
        let by = Deg(self.model.linkage_excess(self.model.joint_angles(self.state.commanded)).0.abs());
        (by > Deg(0.0)).then_some(Overtravel { servo: None, by })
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
    fn bend_under_load(&mut self, tool_force: DVec3, floor: Mm) -> Mm {
        self.loads = self.torques(tool_force, Some(self.links));
        self.pose();

        let depth = (floor - self.state.skeleton.tip.height()).max(Mm(0.0));
        if depth > Mm(0.0) {
            self.loads = with_floor_force(self.loads, self.torques(DVec3::Z, None), self.sag, depth);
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

fn true_model(drawn: &ArmModel, scene: &Scene) -> ArmModel {
    let mut model = drawn.clone();
    let flaws = &scene.flaws;
    model.upper_arm = model.upper_arm + flaws.upper_arm;
    model.forearm = model.forearm + flaws.forearm;
    model.shoulder_height = model.shoulder_height + flaws.height;
    for (index, (_, mount)) in model.mounts_mut().enumerate() {
        mount.zero = mount.zero + flaws.zero.get(index).copied().unwrap_or_default();
        mount.gain = mount.gain * flaws.gain.get(index).map_or(1.0, |gain| gain.0);
    }
    model
}

fn true_links(drawn: Links, scene: &Scene) -> Links {
    let [upper_arm_mass, forearm_mass, wrist_mass] =
        [drawn.upper_arm_mass, drawn.forearm_mass, drawn.wrist_mass].map(|mass| mass * scene.flaws.weight.0);
    Links { upper_arm_mass, forearm_mass, wrist_mass, ..drawn }
}
