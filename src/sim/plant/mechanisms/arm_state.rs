//! What all arms with servos share: their state in a snapshot, and how they yield to something hard.

use crate::{
    base::{
        Channels,
        units::{Deg, DegPerKgCm, KgCm, Mm, Newtons, NewtonsPerMm, Ratio},
    },
    model::kinematics::{JointAngles, JointValues, ServoAngles, Skeleton},
    sim::plant::actuators::Servo,
};

/// How the frame yields once the tool has no give left. A guess.
const FRAME_STIFFNESS: NewtonsPerMm = NewtonsPerMm(2.0);

/// A command that a stop keeps the arm from obeying.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Overtravel {
    /// The number of the servo at its end stop; none when it is the linkage that binds.
    pub servo: Option<usize>,
    pub by: Deg,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct LinkageState {
    /// The name of each servo's joint.
    pub names: Channels<&'static str>,
    pub commanded: ServoAngles,
    pub actual: ServoAngles,
    /// For an arm from a URDF, this has only the direction in which it reaches.
    pub joints: JointAngles,
    /// The values of a URDF's joints. Another arm has none.
    pub values: JointValues,
    pub skeleton: Skeleton,
    /// A servo bears nearly all the torque that it has.
    pub is_straining: bool,
    /// The share of its stall torque that each servo bears.
    pub loads: Channels<Ratio>,
    pub overtravel: Option<Overtravel>,
}

impl LinkageState {
    pub(super) fn note_servos(&mut self, servos: &[Servo], loads: Channels<KgCm>) {
        self.commanded = ServoAngles(servos.iter().map(|servo| servo.target).collect());
        self.is_straining = servos.iter().zip(loads).any(|(servo, load)| servo.is_straining(load));
        self.loads = servos.iter().zip(loads).map(|(servo, load)| servo.share_of_stall(load)).collect();
        let at_stop = |(number, servo): (usize, &Servo)| Overtravel { servo: Some(number), by: servo.overtravel() };
        self.overtravel = servos.iter().enumerate().map(at_stop).find(|over| over.by > Deg(0.0));
    }
}

/// The loads once the tip is driven `depth` into something hard. That is too stiff to feed back a tick late, so its
/// force is solved for. `per_newton` has the torques of an upward force on the tip.
pub(super) fn with_floor_force(
    loads: Channels<KgCm>,
    per_newton: Channels<KgCm>,
    sag: DegPerKgCm,
    depth: Mm,
) -> Channels<KgCm> {
    let lever_per_load = 1.0 / KgCm::of(Newtons(1.0), Mm(1.0)).0;
    let servo_give: f64 = per_newton.iter().map(|load| (sag.0 * load.0).to_radians() * load.0 * lever_per_load).sum();
    let force = depth.0 / (servo_give + FRAME_STIFFNESS.0.recip());
    loads.into_iter().zip(per_newton).map(|(load, more)| load + more * force).collect()
}
