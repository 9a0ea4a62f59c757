//! Two parallel fingers that hold by friction. Like the pad, they are springs and not Rapier bodies.

use glam::{DQuat, DVec2, DVec3};

use super::{
    FLEX_TIME, ToolModel, ToolMotion,
    fingers::{Fingers, SIDES},
    grasp::{DAMPING_TIME, GROUNDED, GraspState, Means, Scrape},
};
use crate::{
    base::units::{KgCm, Mm, Newtons, NewtonsPerMm, Ratio},
    model::{
        kinematics::UPRIGHT,
        scene::{Scene, tools::GripperSpec},
    },
    sim::plant::{
        Piece, Pins, ToolState,
        actuators::Servo,
        bodies::{Bodies, STIFFEST},
    },
};

/// A finger that comes down on no more of a piece than this slides off its edge. A guess.
const CHAMFER: Mm = Mm(0.5);
/// How fast a piece slides into the notches, in mm/s. A guess.
const NOTCH_SPEED: f64 = 40.0;
/// How the fingers yield along their faces before a piece slips. A guess.
const SHEAR_STIFFNESS: NewtonsPerMm = NewtonsPerMm(1.0);

/// A finger against the side of a piece.
#[derive(Clone, Copy)]
struct Touch {
    overlap: f64,
    /// Into the piece.
    normal: DVec2,
}

/// A piece between the fingers.
#[derive(Clone, Copy, Debug)]
struct Pinch {
    piece: usize,
    /// Where friction keeps its centre, from the tip in the fingers' own axes.
    place: DVec3,
    turn: DQuat,
}

#[derive(Clone, Debug)]
pub(super) struct Gripper {
    spec: GripperSpec,
    servo: Servo,
    /// The number of that servo among the robot's.
    channel: usize,
    load: KgCm,
    flex_per_step: f64,
    fingers: Fingers,
    pinch: Option<Pinch>,
    /// The piece that each finger has come down on.
    standing_on: [Option<usize>; 2],
    state: GraspState,
}

impl Gripper {
    pub fn new(spec: GripperSpec, scene: &Scene, pins: Pins) -> Self {
        let channel = scene.mechanism.servos().len();
        let servo = Servo::new(scene, spec.servo(scene.servos), channel, pins, 0.0);
        let flex_per_step = scene.physics.approach(FLEX_TIME);
        let fingers = Fingers {
            opening: spec.opening_at(servo.horn(KgCm(0.0))).max(Mm(0.0)),
            pitch: UPRIGHT,
            width: spec.finger_width,
            thickness: spec.finger_thickness,
            length: spec.finger_length,
            ..Fingers::default()
        };
        let state = GraspState { means: Means::Fingers(fingers), ..GraspState::default() };
        Self {
            spec,
            servo,
            channel,
            load: KgCm(0.0),
            flex_per_step,
            fingers,
            pinch: None,
            standing_on: [None; 2],
            state,
        }
    }

    /// None if the finger is clear of the piece, or stands on top of it.
    fn touch(
        &mut self,
        finger: usize,
        index: usize,
        piece: &Piece,
        motion: &ToolMotion,
        stood_on: Option<usize>,
    ) -> Option<Touch> {
        let way = self.fingers.way_to(SIDES[finger], motion.tip, piece);
        let overlap = piece.radius_from(motion.tip.height()).0 - way.length();
        let depth = piece.top().0.z - motion.tip.0.z;
        // A figure that has fallen over no longer reaches up to the fingers.
        if piece.is_figure() && depth < -overlap.abs() {
            return None;
        }
        let has_just_come_down = depth < overlap && depth < -2.0 * motion.velocity.z * motion.step.0;
        if overlap > CHAMFER.0 && (has_just_come_down || stood_on == Some(index)) {
            self.standing_on[finger] = Some(index);
            return None;
        }
        (overlap > 0.0).then(|| Touch { overlap, normal: way.normalize_or_zero() })
    }

    /// The stiffness of each finger, as far as a step can follow it with this piece.
    fn stable_stiffness(&self, piece: &Piece) -> f64 {
        (2.0 * self.spec.stiffness.0).min(STIFFEST * piece.mass.0 / 2.0)
    }

    fn push_of(&self, touches: [Option<Touch>; 2], piece: &Piece, slip: DVec3) -> DVec2 {
        let push = |Touch { overlap, normal }| normal * (overlap + DAMPING_TIME * slip.truncate().dot(normal)).max(0.0);
        touches.into_iter().flatten().map(push).sum::<DVec2>() * self.stable_stiffness(piece)
    }

    /// The force of friction on a pinched piece, and of corners that squeeze it out.
    fn hold(
        &mut self,
        index: usize,
        piece: &Piece,
        [left, right]: [Touch; 2],
        before: Option<Pinch>,
        (motion, slip): (&ToolMotion, DVec3),
        bodies: &mut Bodies,
    ) -> DVec3 {
        let overlap = left.overlap.min(right.overlap);
        let squeeze = 2.0 * self.spec.stiffness.0 * overlap;
        let grip = 2.0 * self.spec.friction.0 * squeeze;
        let wedge = ((left.normal + right.normal) * squeeze).extend(0.0);
        let wedge_in_push = ((left.normal + right.normal) * self.stable_stiffness(piece) * overlap).extend(0.0);

        let yaw = DQuat::from_rotation_z(motion.yaw.radians());
        let centre = yaw.inverse() * (piece.point(DVec3::Z * piece.balance.0).0 - motion.tip.0);
        // Across the fingers it is their push that keeps the piece, not friction.
        let along_faces = |vector: DVec3| vector.with_y(0.0);
        let mut place = before.map_or(centre, |pinch| pinch.place);
        if self.spec.notched && centre.x.abs() < self.spec.finger_width.0 / 2.0 {
            place.x -= place.x.clamp(-NOTCH_SPEED * motion.step.0, NOTCH_SPEED * motion.step.0);
        }
        let bend = along_faces(place - centre);
        let stiffness = SHEAR_STIFFNESS.0.min(STIFFEST * piece.mass.0);
        // While a piece is on the table, the mechanism bends under this very force. If the force also followed the tool's
        // acceleration, the two would drive each other into a buzz that uses up the friction.
        let is_grounded = piece.altitude() < GROUNDED;
        let load = if is_grounded { DVec3::Z * piece.mass.weight().0 } else { motion.force_to_bear(piece) };
        let borne = load - wedge;
        let wanted = bend * stiffness + along_faces(yaw.inverse() * (slip * DAMPING_TIME * stiffness + borne));

        let turn = motion.steady(index, piece, before.map(|pinch| pinch.turn), bodies);
        self.pinch = Some(Pinch { piece: index, place: centre + bend.clamp_length_max(grip / stiffness), turn });
        self.fingers.squeeze = Newtons(squeeze);
        self.state = GraspState {
            touching: Some(index),
            is_seated: true,
            is_holding: true,
            hold: Newtons(grip),
            strain: Ratio(if is_grounded { 0.0 } else { motion.sustained_load(piece) / grip }),
            ..self.state
        };
        yaw * wanted.clamp_length_max(grip) + wedge - wedge_in_push
    }
}

impl ToolModel for Gripper {
    fn boxed_clone(&self) -> Box<dyn ToolModel> {
        Box::new(self.clone())
    }

    fn tick(&mut self, pins: Pins, motion: &ToolMotion, pieces: &[Piece], bodies: &mut Bodies) -> DVec3 {
        self.servo.tick(pins.servo(self.channel), self.load);
        let opening = self.spec.opening_at(self.servo.horn(self.load)).max(Mm(0.0));
        let stall = self.servo.is_straining(self.load).then(|| opening - self.spec.opening_at(self.servo.target));
        self.fingers =
            Fingers { opening, yaw: motion.yaw, pitch: motion.pitch, squeeze: Newtons(0.0), stall, ..self.fingers };

        let last_scrape = self.state.scrape;
        let last_pinch = self.pinch.take();
        let stood_on = std::mem::take(&mut self.standing_on);
        self.state = GraspState::default();
        let mut reaction = DVec3::ZERO;
        let mut rubbing = (motion.tip.0.z <= 0.0).then_some(motion.tip);
        let reach = self.fingers.reach();
        let finger_length = self.spec.finger_length;
        let is_within_reach = |piece: &Piece| {
            let rise = piece.base.height() - motion.tip.height();
            let is_level = rise + piece.height > Mm(0.0) && rise < finger_length;
            is_level
                && piece.axis_at(motion.tip.height()).distance_squared(motion.tip.flat())
                    < (reach + piece.radius).0.powi(2)
        };
        for (index, piece) in pieces.iter().enumerate().filter(|(_, piece)| is_within_reach(piece)) {
            let touches = [0, 1].map(|finger| self.touch(finger, index, piece, motion, stood_on[finger]));
            if touches.iter().all(Option::is_none) {
                continue;
            }
            let centre = piece.point(DVec3::Z * piece.balance.0);
            let slip = motion.velocity - bodies.velocity_at(index, centre);
            let mut force = self.push_of(touches, piece, slip).extend(0.0);
            let mut pushed_at = piece.pushed_at(motion.tip.height());
            if let [Some(left), Some(right)] = touches
                && left.normal.dot(right.normal) < 0.0
            {
                let before = last_pinch.filter(|pinch| pinch.piece == index);
                force += self.hold(index, piece, [left, right], before, (motion, slip), bodies);
                // Two fingers take up any moment between them.
                pushed_at = centre;
                rubbing = rubbing.or((piece.altitude() < GROUNDED).then_some(motion.tip));
            }
            bodies.push(index, force, pushed_at);
            // A carried piece's inertia is counted with the links', so only its weight is felt here.
            let is_carried = self.state.touching == Some(index) && piece.altitude() >= GROUNDED;
            reaction -= if is_carried { DVec3::Z * piece.mass.weight().0.min(self.state.hold.0) } else { force };
        }

        let lever = self.spec.per_degree() * 1.0_f64.to_degrees();
        self.load = self.load + (KgCm::of(self.fingers.squeeze, lever) - self.load) * self.flex_per_step;
        self.state.scrape = rubbing.map(|at| Scrape::going_on(last_scrape, at));
        self.state.means = Means::Fingers(self.fingers);
        reaction
    }

    fn state(&self) -> ToolState {
        ToolState::Grasp(self.state)
    }

    fn hard_floor(&self, pieces: &[Piece]) -> (Mm, Option<usize>) {
        let top = |index: usize| pieces[index].floor + pieces[index].height;
        let under_fingers = self.standing_on.into_iter().flatten().map(|index| (top(index), Some(index)));
        let under_palm = self.pinch.map(|pinch| (top(pinch.piece) - self.spec.finger_length, Some(pinch.piece)));
        under_fingers.chain(under_palm).fold((Mm(0.0), None), |a, b| if b.0 > a.0 { b } else { a })
    }

    fn let_go(&mut self) {
        self.pinch = None;
        self.standing_on = [None; 2];
    }

    fn opening(&self) -> Mm {
        self.fingers.opening + Mm(self.fingers.squeeze.0 / self.spec.stiffness.0)
    }

    fn servo(&mut self) -> Option<&mut Servo> {
        Some(&mut self.servo)
    }
}
