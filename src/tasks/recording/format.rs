//! The JSON inside a recording. These shapes are a file format: they change only with its version.

use glam::DQuat;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::{
    base::units::{Grams, Mm, Point},
    control::command::Report,
    games::PieceKind,
    sim::plant::{
        Machine, Piece,
        record::{MachineRecord, Triple, rounded, triple},
    },
};

/// Each version only adds to the one before it, so all are read alike.
pub const VERSIONS: [&str; 4] = ["1", "2", "3", VERSION];
pub const VERSION: &str = "4";

pub const METADATA: &str = "boardtwin";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Topic {
    Twin,
    Controller,
    Message,
    Fault,
    /// These two repeat the twin for Foxglove's 3D panel, and are never read back.
    MovingShapes,
    RestingShapes,
}

impl Topic {
    pub const READ: [Self; 4] = [Self::Twin, Self::Controller, Self::Message, Self::Fault];

    pub fn name(self) -> &'static str {
        match self {
            Self::Twin => "/twin",
            Self::Controller => "/controller",
            Self::Message => "/message",
            Self::Fault => "/fault",
            Self::MovingShapes => "/shapes/moving",
            Self::RestingShapes => "/shapes/resting",
        }
    }
}

/// The twin's estimate at one instant.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct RecordedFrame {
    pub step: String,
    #[serde(flatten)]
    pub machine: MachineRecord,
    /// The pieces that have changed since the frame before.
    pub pieces: Vec<RecordedBody>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct RecordedBody {
    pub index: usize,
    kind: String,
    /// Radius and height.
    size: [f64; 2],
    /// Of a card, whose radius is half its length.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    half_width: Option<Mm>,
    /// The radius of a figure's body and the height of its foot, if the body is the narrower.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    body: Option<[Mm; 2]>,
    base: Triple,
    rotation: [f64; 4],
}

impl RecordedFrame {
    pub fn of(machine: &Machine, step: &str) -> Self {
        Self { step: step.to_owned(), machine: MachineRecord::of(machine), pieces: Vec::new() }
    }
}

impl RecordedBody {
    pub fn of(index: usize, piece: &Piece) -> Self {
        let size = [piece.radius.0, piece.height.0];
        let rotation = piece.rotation.to_array().map(rounded);
        let body = (piece.body_radius < piece.radius).then_some([piece.body_radius, Mm(rounded(piece.foot_height.0))]);
        Self {
            index,
            kind: piece.kind.name(),
            size,
            body,
            half_width: piece.half_width,
            base: triple(piece.base),
            rotation,
        }
    }

    pub fn piece(&self) -> Option<Piece> {
        let [body_radius, foot_height] = self.body.unwrap_or([Mm(self.size[0]), Mm(0.0)]);
        Some(Piece {
            body_radius,
            foot_height,
            kind: PieceKind::named(&self.kind)?,
            radius: Mm(self.size[0]),
            height: Mm(self.size[1]),
            half_width: self.half_width,
            floor: Mm(0.0),
            mass: Grams(0.0),
            balance: Mm(0.0),
            base: Point(self.base.into()),
            rotation: DQuat::from_vec4(glam::DVec4::from(self.rotation).try_normalize()?),
        })
    }
}

/// What a controller's message says of its servos, in pulses or in steps of their encoders.
#[derive(Deserialize)]
pub struct RecordedServos {
    pulses_us: Vec<u16>,
    #[serde(default)]
    goals: Vec<u16>,
    #[serde(default)]
    pub measured: Vec<u16>,
    #[serde(default)]
    pub limp: bool,
}

impl RecordedServos {
    /// What the servos themselves were told.
    pub fn sent(&self) -> &[u16] {
        if self.goals.is_empty() { &self.pulses_us } else { &self.goals }
    }
}

/// What the controller said it was doing and sensing.
pub fn controller(report: &Report) -> Value {
    let outputs = report.outputs;
    let axes = outputs.steps.len().max(2);
    json!({
        "pending": report.pending,
        "settled": report.is_settled,
        "pulses_us": if outputs.servos.is_empty() { vec![0; 3] } else { outputs.servos.iter().map(|pulse| pulse.0).collect() },
        "measured": report.measured.iter().map(|pulse| pulse.0).collect::<Vec<_>>(),
        "goals": report.goals.iter().map(|pulse| pulse.0).collect::<Vec<_>>(),
        "limp": outputs.is_limp,
        "pump": outputs.pump,
        "valve": outputs.valve,
        "steps": outputs.steps.padded::<3>()[..axes],
        "magnet": outputs.magnet,
        "homed": report.is_homed,
        "end_stops": report.end_stops[..axes],
        "keys": report.keys.held,
        "reeds": format!("{:X}", report.reeds),
    })
}
