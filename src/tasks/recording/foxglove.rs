//! What Foxglove needs of a recording: schemas that it accepts, and shapes that its 3D panel draws.

use glam::{DQuat, DVec3};
use serde_json::{Map, Value, json};

use super::format::Topic;
use crate::{
    base::units::{Mm, Point, Seconds},
    games::{PieceKind, tictactoe::Mark},
    sim::plant::{Machine, Piece, Rod, Snapshot},
};

const UPDATE_EVERY: Seconds = Seconds(0.099);
/// A piece that has not moved for this long is drawn with those at rest.
const REST: Seconds = Seconds(1.0);
const STEEL: u32 = 0x9aa5b1;

/// The name and the JSON schema of a topic whose first message is `first`.
pub fn schema(topic: Topic, first: &Value) -> (String, Value) {
    let mut example = first.clone();
    match topic {
        Topic::MovingShapes | Topic::RestingShapes => {
            let shapes = Shapes {
                cylinders: vec![solid(Point::default(), DQuat::IDENTITY, DVec3::ONE, STEEL, true)],
                cubes: vec![solid(Point::default(), DQuat::IDENTITY, DVec3::ONE, STEEL, false)],
            };
            return ("foxglove.SceneUpdate".to_owned(), schema_like(&shapes.update("", Seconds(0.0))));
        }
        // The first message need not have these.
        Topic::Twin if example["gantry"].is_object() => example["gantry"]["towed"] = json!([0, 0, 0]),
        Topic::Fault => example["during"] = json!(""),
        Topic::Twin | Topic::Controller | Topic::Message => {}
    }
    (format!("boardtwin.{}", &topic.name()[1..]), schema_like(&example))
}

/// Foxglove refuses a whole schema that has an array of arrays, so such a field is in the message only.
fn schema_like(example: &Value) -> Value {
    match example {
        Value::Object(fields) => {
            let described = fields.iter().filter(|(_, value)| !value.is_null() && !value[0].is_array());
            let properties: Map<_, _> = described.map(|(key, value)| (key.clone(), schema_like(value))).collect();
            json!({ "type": "object", "properties": properties })
        }
        Value::Array(items) => json!({ "type": "array", "items": schema_like(items.first().unwrap_or(&json!({}))) }),
        Value::Bool(_) => json!({ "type": "boolean" }),
        Value::Number(_) => json!({ "type": "number" }),
        Value::String(_) | Value::Null => json!({ "type": "string" }),
    }
}

/// Foxglove shows only a topic's last message after a seek, so each holds all of its shapes. Those at rest have a
/// topic of their own, which is seldom written.
#[derive(Default)]
pub struct FoxgloveView {
    due: Seconds,
    /// Where each piece was when it last moved, and when that was.
    moved: Vec<(Piece, Seconds)>,
    moving: Shapes,
    resting: Shapes,
}

impl FoxgloveView {
    /// The updates that are due.
    pub fn follow(&mut self, snapshot: &Snapshot) -> Vec<(Topic, Value)> {
        let now = snapshot.time;
        if now < self.due {
            return Vec::new();
        }
        self.due = now + UPDATE_EVERY;
        self.moved.truncate(snapshot.pieces.len());
        self.moved.extend(snapshot.pieces[self.moved.len()..].iter().map(|&piece| (piece, now - REST)));
        let mut moving = Shapes::of_machine(&snapshot.machine);
        let mut resting = Shapes::default();
        for (piece, (drawn, moved_at)) in snapshot.pieces.iter().zip(&mut self.moved) {
            if piece.base.distance(drawn.base) > Mm(0.1) || piece.kind != drawn.kind {
                *drawn = *piece;
                *moved_at = now;
            }
            if now - *moved_at < REST { &mut moving } else { &mut resting }.add_piece(drawn);
        }
        let mut updates = Vec::new();
        for (topic, shapes, last) in
            [(Topic::MovingShapes, moving, &mut self.moving), (Topic::RestingShapes, resting, &mut self.resting)]
        {
            if shapes != *last {
                updates.push((topic, shapes.update(topic.name(), now)));
                *last = shapes;
            }
        }
        updates
    }
}

#[derive(Default, PartialEq)]
struct Shapes {
    cylinders: Vec<Value>,
    cubes: Vec<Value>,
}

impl Shapes {
    fn of_machine(machine: &Machine) -> Self {
        let colour = |is_live| if is_live { 0xe53935 } else { STEEL };
        let rods = machine.outline().into_iter();
        let cylinders =
            rods.map(|Rod { ends: [from, to], width, is_live }| rod(from, to, width, colour(is_live))).collect();
        Self { cylinders, cubes: Vec::new() }
    }

    fn add_piece(&mut self, piece: &Piece) {
        let colour = match piece.kind {
            PieceKind::Token(Mark::X) | PieceKind::Pawn(Mark::X) => 0xf2761b,
            PieceKind::Token(Mark::O) | PieceKind::Pawn(Mark::O) => 0x1663d6,
            PieceKind::Chess(man) if man.side == cozy_chess::Color::Black => 0x3b2f28,
            PieceKind::Chess(_) | PieceKind::Card(_) => 0xf2ead8,
        };
        let centre = Point(piece.base.0 + piece.up() * piece.height.0 / 2.0);
        let size = DVec3::new(2.0 * piece.radius.0, 2.0 * piece.half_width.unwrap_or(piece.radius).0, piece.height.0);
        let is_round = piece.half_width.is_none();
        let list = if is_round { &mut self.cylinders } else { &mut self.cubes };
        list.push(solid(centre, piece.rotation, size, colour, is_round));
    }

    /// A `foxglove.SceneUpdate` with one entity, which replaces the last of that id.
    fn update(&self, id: &str, time: Seconds) -> Value {
        json!({
            "deletions": [],
            "entities": [{
                "timestamp": { "sec": time.0 as u64, "nsec": (time.0.fract() * 1e9) as u64 },
                "frame_id": "table",
                "id": id,
                "lifetime": { "sec": 0, "nsec": 0 },
                "frame_locked": true,
                "cubes": self.cubes,
                "cylinders": self.cylinders,
                "metadata": [], "arrows": [], "spheres": [], "lines": [], "triangles": [], "texts": [], "models": [],
            }],
        })
    }
}

fn rod(from: Point, to: Point, width: Mm, colour: u32) -> Value {
    let along = to.0 - from.0;
    let rotation = DQuat::from_rotation_arc(DVec3::Z, along.normalize_or(DVec3::Z));
    solid(Point(from.0.midpoint(to.0)), rotation, DVec3::new(width.0, width.0, along.length()), colour, true)
}

/// A cylinder or a cube. Foxglove counts in metres.
fn solid(centre: Point, rotation: DQuat, size: DVec3, colour: u32, is_round: bool) -> Value {
    let short = |value: f64| (value * 1e4).round() / 1e4;
    let metres = |mm: DVec3| json!({ "x": short(mm.x / 1e3), "y": short(mm.y / 1e3), "z": short(mm.z / 1e3) });
    let [x, y, z, w] = rotation.to_array().map(short);
    let [_, r, g, b] = colour.to_be_bytes().map(|level| short(f64::from(level) / 255.0));
    let mut solid = json!({
        "pose": { "position": metres(centre.0), "orientation": { "x": x, "y": y, "z": z, "w": w } },
        "size": metres(size),
        "color": { "r": r, "g": g, "b": b, "a": 1 },
    });
    if is_round {
        solid["bottom_scale"] = json!(1);
        solid["top_scale"] = json!(1);
    }
    solid
}
