//! A machine's state as a recording holds it. These shapes are a file format: they change only with its version.

use cozy_chess::BitBoard;
use serde::{Deserialize, Serialize};

use super::{CarriageState, Fingers, GraspState, LinkageState, Machine, MagnetState, Means, Scrape, ToolState};
use crate::{
    base::{
        Channels,
        units::{Deg, KPa, Mm, Newtons, Point, Ratio},
    },
    model::{
        kinematics::{Joint, JointAngles, JointValues, ServoAngles, Skeleton},
        urdf::label_of,
    },
};

pub type Triple = [f64; 3];

const USUAL_JOINTS: [Joint; 3] = [Joint::Base, Joint::Shoulder, Joint::Elbow];

pub fn rounded(value: f64) -> f64 {
    (value * 1000.0).round() / 1000.0
}

pub fn triple(point: Point) -> Triple {
    point.0.to_array().map(rounded)
}

fn point(at: Triple) -> Point {
    Point(at.into())
}

/// As much of the state as the window draws.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct MachineRecord {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    arm: Option<ArmRecord>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    gantry: Option<GantryRecord>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct ArmRecord {
    commanded: Vec<f64>,
    actual: Vec<f64>,
    yaw: f64,
    /// Shoulder, elbow, wrist and tip.
    pivots: [Triple; 4],
    /// The joint of each angle, unless they are base, shoulder and elbow.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    joints: Option<Vec<Joint>>,
    /// For an arm from a URDF: the name and the value of each joint.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    described: Vec<(String, f64)>,
    #[serde(flatten)]
    tool: GraspRecord,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    reeds: Option<String>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct GantryRecord {
    carriage: Triple,
    /// These three are about a magnet under the table.
    magnet: bool,
    towed: Option<Triple>,
    lag_mm: f64,
    /// A bit for each closed sensor. It is in hexadecimal, since JSON readers round 64 bits.
    reeds: String,
    /// The tool of a gantry over the table.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    tool: Option<GraspRecord>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct GraspRecord {
    vacuum_kpa: f64,
    compression_mm: f64,
    scrape: Option<[Triple; 2]>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    hold_n: Option<f64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    magnet: Option<f64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    fingers: Option<FingersRecord>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct FingersRecord {
    opening_mm: f64,
    yaw: f64,
    pitch: f64,
}

impl MachineRecord {
    pub fn of(machine: &Machine) -> Self {
        let degrees = |angles: ServoAngles| angles.0.iter().map(|angle| rounded(angle.0)).collect();
        let reeds = machine.reeds.map(|reeds| format!("{:X}", reeds.0));
        let tool = machine.grasp().map(GraspRecord::of);
        let arm = machine.linkage.zip(tool.clone()).map(|(arm, tool)| ArmRecord {
            commanded: degrees(arm.commanded),
            actual: degrees(arm.actual),
            yaw: rounded(arm.joints.0[0].0),
            pivots: [arm.skeleton.shoulder, arm.skeleton.elbow, arm.skeleton.wrist, arm.skeleton.tip].map(triple),
            joints: (arm.values.0.is_empty() && arm.names != USUAL_JOINTS.map(Joint::name))
                .then(|| arm.names.into_iter().filter_map(Joint::called).collect()),
            described: arm
                .names
                .iter()
                .zip(arm.values.0)
                .map(|(name, value)| ((*name).to_owned(), rounded(value)))
                .collect(),
            tool,
            reeds: reeds.clone(),
        });
        let magnet = machine.magnet().copied().unwrap_or_default();
        let gantry = machine.carriage.map(|_| GantryRecord {
            carriage: triple(machine.tip),
            magnet: magnet.is_on,
            towed: magnet.towed.map(|(piece, _)| triple(piece)),
            lag_mm: magnet.towed.map_or(0.0, |(_, lag)| rounded(lag.0)),
            reeds: reeds.unwrap_or_else(|| "0".to_owned()),
            tool,
        });
        Self { arm, gantry }
    }

    pub fn machine(&self) -> Option<Machine> {
        self.arm.as_ref().map(ArmRecord::machine).or_else(|| self.gantry.as_ref()?.machine())
    }
}

fn closed_reeds(digits: &str) -> Option<BitBoard> {
    u64::from_str_radix(digits, 16).ok().map(BitBoard)
}

impl ArmRecord {
    fn machine(&self) -> Machine {
        let [shoulder, elbow, wrist, tip] = self.pivots.map(point);
        let degrees = |angles: &[f64]| angles.iter().copied().map(Deg).collect::<Channels<_>>();
        let linkage = LinkageState {
            names: match &self.described[..] {
                [] => self.joints.as_deref().unwrap_or(&USUAL_JOINTS).iter().map(|joint| joint.name()).collect(),
                described => described.iter().map(|(name, _)| label_of(name)).collect(),
            },
            values: JointValues(self.described.iter().map(|(_, value)| *value).collect()),
            commanded: ServoAngles(degrees(&self.commanded)),
            actual: ServoAngles(degrees(&self.actual)),
            joints: JointAngles([self.yaw, 0.0, 0.0, 0.0, 0.0].map(Deg)),
            skeleton: Skeleton { shoulder, elbow, wrist, tip },
            ..LinkageState::default()
        };
        let reeds = self.reeds.as_deref().and_then(closed_reeds);
        Machine { linkage: Some(linkage), reeds, ..Machine::with_tool(tip, self.tool.state()) }
    }
}

impl GantryRecord {
    fn machine(&self) -> Option<Machine> {
        let towed = self.towed.map(|piece| (point(piece), Mm(self.lag_mm)));
        let magnet = ToolState::Magnet(MagnetState { is_on: self.magnet, towed });
        Some(Machine {
            carriage: Some(CarriageState::default()),
            reeds: Some(closed_reeds(&self.reeds)?),
            ..Machine::with_tool(point(self.carriage), self.tool.as_ref().map_or(magnet, GraspRecord::state))
        })
    }
}

impl GraspRecord {
    fn of(grasp: &GraspState) -> Self {
        Self {
            vacuum_kpa: rounded(grasp.vacuum().0),
            compression_mm: rounded(grasp.compression.0),
            scrape: grasp.scrape.map(|scrape| [scrape.from, scrape.at].map(triple)),
            hold_n: (!matches!(grasp.means, Means::Vacuum(_))).then(|| rounded(grasp.hold.0)),
            magnet: if let Means::Magnet(level) = grasp.means { Some(rounded(level.0)) } else { None },
            fingers: grasp.fingers().map(|fingers| FingersRecord {
                opening_mm: rounded(fingers.opening.0),
                yaw: rounded(fingers.yaw.0),
                pitch: rounded(fingers.pitch.0),
            }),
        }
    }

    fn state(&self) -> ToolState {
        let means = match (&self.fingers, self.magnet) {
            (Some(fingers), _) => Means::Fingers(Fingers {
                opening: Mm(fingers.opening_mm),
                yaw: Deg(fingers.yaw),
                pitch: Deg(fingers.pitch),
                ..Fingers::default()
            }),
            (None, Some(level)) => Means::Magnet(Ratio(level)),
            (None, None) => Means::Vacuum(KPa(self.vacuum_kpa)),
        };
        ToolState::Grasp(GraspState {
            means,
            hold: Newtons(self.hold_n.unwrap_or_default()),
            compression: Mm(self.compression_mm),
            scrape: self.scrape.map(|[from, at]| Scrape { from: point(from), at: point(at) }),
            ..GraspState::default()
        })
    }
}
