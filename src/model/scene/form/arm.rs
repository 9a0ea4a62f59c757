//! The form of an arm.

use glam::{DVec2, DVec3};

use super::{Aspect, Channel, Entry, Field, Fields, Form, Pattern, Section, optional, section};
use crate::{
    base::{
        document::Document,
        units::{Deg, Mm, Point},
    },
    games::{Slot, tictactoe::Cell},
    model::{
        kinematics::{Joint, JointAngles, ServoMount, Skeleton},
        scene::{
            ArmScene, Change,
            arm::{ArmTool, servos::PARTS},
        },
    },
};

/// The lengths are drawn in this pose while the arm cannot reach its parking place.
const STAND_IN_POSE: JointAngles = JointAngles([Deg(0.0), Deg(90.0), Deg(20.0), Deg(70.0), Deg(0.0)]);
const LONGEST_REACH: u32 = 1500;

pub(super) fn form(file: &Document, mut scene: ArmScene) -> Form {
    scene.drop_unused_slots();
    let (scene, fields) = (&scene, Fields(file));
    let mut form = Form {
        sections: vec![links(fields, scene), tool(fields, scene)],
        pins: pins(fields, scene),
        channels: channels(fields, scene),
        patterns: Vec::new(),
        reach: reach(scene),
        slots: scene.drawn_slots().map(|(_, place)| (place, is_reached(scene, place))).collect(),
        piece_radius: scene.tokens.diameter * 0.5,
        derived: Vec::new(),
    };
    add_patterns(&mut form, fields, scene);
    form.sections.extend([servos(fields, scene), motion(fields)]);
    form
}

fn is_reached(scene: &ArmScene, place: Point) -> bool {
    scene.arm.reach(place.raised(scene.taught_height())).is_ok()
}

/// A sector of a ring, since the base only turns.
fn reach(scene: &ArmScene) -> Vec<Point> {
    let base = scene.arm.base;
    let [first, last] = [base.limits.0, base.limits.1].map(|limit| base.joint_angle(limit).radians());
    let at = |share: f64, radius: f64| Point::on_table(DVec2::from_angle(first + (last - first) * share) * radius);
    let mut radii = (0..LONGEST_REACH).map(f64::from).filter(|&radius| is_reached(scene, at(0.5, radius)));
    let Some(inner) = radii.next() else { return Vec::new() };
    let outer = radii.next_back().unwrap_or(inner);
    let arc = |radius| (0..=48).map(move |part| at(f64::from(part) / 48.0, radius));
    arc(outer).chain(arc(inner).rev()).chain([at(0.0, outer)]).collect()
}

fn parked(scene: &ArmScene) -> JointAngles {
    scene.arm.solve(scene.park()).unwrap_or(STAND_IN_POSE)
}

fn links(fields: Fields, scene: &ArmScene) -> Section {
    let pose = parked(scene);
    let Skeleton { shoulder, elbow, wrist, tip } = scene.arm.skeleton(pose);
    let (foot, axis) = (Point::on_table(shoulder.flat()), Point::default().raised(shoulder.height()));
    let (outwards, pitch) = (DVec2::from_angle(pose.0[Joint::Base].radians()), scene.arm.pitch_at(pose).radians());
    let down_the_tool = DVec3::from((outwards * pitch.cos(), -pitch.sin()));
    let stem = Point(tip.0 - down_the_tool * scene.arm.cup_drop.0);
    let linkage = "Parallelogram if the elbow's servo sits at the base and works a rod; Serial if it sits at the elbow";
    section(
        "Links",
        [
            fields.length(
                "arm.shoulder_height",
                "Shoulder height",
                [foot, shoulder],
                "From the top of the field to the shoulder's pivot",
            ),
            fields.length(
                "arm.shoulder_offset",
                "Shoulder offset",
                [axis, shoulder],
                "From the axis of the base to the shoulder's pivot",
            ),
            fields.length("arm.upper_arm", "Upper arm", [shoulder, elbow], "From pivot to pivot"),
            fields.length("arm.forearm", "Forearm", [elbow, wrist], "From pivot to pivot"),
            fields.length("arm.cup_offset", "Tool offset", [wrist, stem], "From the wrist's pivot to the tool's axis"),
            fields.length("arm.cup_drop", "Tool length", [stem, tip], "From the wrist's pivot down to the tool's tip"),
            fields
                .number(
                    "arm.pitch",
                    "Tool pitch",
                    "°",
                    "How far below the horizontal the wrist holds it; 90 is straight down",
                )
                .filter(|_| scene.arm.wrist.is_some()),
            fields.choice("arm.linkage", "Elbow", &["Parallelogram", "Serial"], linkage),
        ],
    )
}

fn tool(fields: Fields, scene: &ArmScene) -> Section {
    let token = scene.drawn_slots().next().map(|(_, place)| place).unwrap_or_default();
    let through = |middle: Point, length: Mm| [-0.5, 0.5].map(|side| Point(middle.0 + DVec3::Y * side * length.0));
    let across = |length| through(token, length);
    let (key, label, help) = match scene.tool {
        ArmTool::Cup => ("cup.diameter", "Cup diameter", "Across its lip"),
        ArmTool::Gripper => ("gripper.span", "Finger span", "Between the fingers, wide open"),
        ArmTool::Magnet => ("magnet.diameter", "Magnet diameter", "Across its face"),
    };
    let width = Mm(fields.0.get(key).and_then(|text| text.parse().ok()).unwrap_or_default());
    let size = fields.length(key, label, through(scene.arm.skeleton(parked(scene)).tip, width), help);
    let tokens = &scene.tokens;
    section(
        "Tool and tokens",
        [
            fields.choice("tool", "Tool", &["Cup", "Gripper", "Magnet"], "What takes the tokens"),
            size,
            fields.length("tokens.diameter", "Token diameter", across(tokens.diameter), "Across one token"),
            fields.length(
                "tokens.solid_centre",
                "Solid centre",
                across(tokens.solid_centre),
                "Across the part that a cup can seal on, or a magnet hold",
            ),
            fields.length(
                "tokens.thickness",
                "Token thickness",
                [token, token.raised(tokens.thickness)],
                "Of one token",
            ),
            fields.number("tokens.mass", "Token mass", " g", "Weigh ten, and divide"),
        ],
    )
}

fn add_patterns(form: &mut Form, fields: Fields, scene: &ArmScene) {
    let title_of = |slot: &Slot| match slot.name().chars().next() {
        _ if scene.game.has_piles() => "Table",
        _ if Cell::of_slot(slot).is_some() => "Field",
        Some('X') => "X rack",
        _ => "O rack",
    };
    for (title, step) in
        [("Field", ["5", "8"]), ("X rack", ["X1", "X2"]), ("O rack", ["O1", "O2"]), ("Table", ["1a", "1b"])]
    {
        let slots = scene.drawn_slots().filter(|(slot, _)| title_of(slot) == title);
        let Some(pattern) = Pattern::new(slots.map(|(slot, place)| (slot.clone(), place.flat())).collect(), step)
        else {
            continue;
        };
        let aspects = [
            (
                Aspect::Pitch,
                "pitch",
                "From one slot's centre to the next. It makes the field square, and a rack straight",
            ),
            (
                Aspect::Forwards,
                "forwards",
                "From the axis of the base to its middle. You can also drag it on the table",
            ),
            (Aspect::Left, "to the left", "From the arm's middle line to its middle, as the arm sees it"),
            (Aspect::Angle, "angle", "Anticlockwise from above; 0 runs straight away from the arm"),
        ];
        let field = |(aspect, name, help)| {
            let (label, entry) = (format!("{title} {name}"), Entry::Place(form.patterns.len(), aspect));
            Some(Field { line: Some(pattern.line(aspect)?), ..fields.field(&label, &label, help, entry) })
        };
        form.sections.push(section(title, aspects.map(field)));
        form.patterns.push(pattern);
    }
}

fn capitalised(joint: Joint) -> String {
    format!("{joint:?}")
}

fn servos(fields: Fields, scene: &ArmScene) -> Section {
    let mut all = vec![
        parts(fields),
        fields.number("servos.speed", "Servo speed", "°/s", "With no load, from the data sheet"),
        fields.number("servos.stall_torque", "Stall torque", " kg·cm", "From the data sheet"),
        fields.number(
            "power.current_limit",
            "Supply current",
            " A",
            "The most that the servos' supply gives; a USB port gives 0.5",
        ),
    ];
    for joint in scene.arm.joints() {
        let number = |key: &str, label: &str, help| {
            fields.number(&format!("arm.{joint}.{key}"), &format!("{} {label}", capitalised(joint)), "°", help)
        };
        all.extend([
            number("zero", "zero", "The servo's angle with the base straight ahead, or the link level; for a serial elbow or a wrist, straight on"),
            number("limits.0", "least", "The smallest angle that the servo may be sent to"),
            number("limits.1", "most", "The largest angle that the servo may be sent to"),
        ]);
    }
    optional("Servos", all)
}

fn parts(fields: Fields) -> Option<Field> {
    let parts = Document::new("servos", PARTS.to_owned()).ok()?;
    let figure = |part: &str, key: &str| Some(Change::new(&key.replacen(part, "servos", 1), parts.get(key)?));
    let figures = |part: &str| (part.to_owned(), parts.entries(part).filter_map(|key| figure(part, key)).collect());
    let choices: Vec<(String, Vec<Change>)> = parts.entries("").map(figures).collect();
    let is_chosen = |figures: &[Change]| figures.iter().all(|figure| fields.0.get(&figure.key) == Some(&figure.value));
    let chosen = choices.iter().find(|(_, figures)| is_chosen(figures)).map(|(part, _)| part.clone());
    Some(fields.field(
        "servos.part",
        "Servo",
        "Takes this part's figures for every joint",
        Entry::Choice { chosen, choices },
    ))
}

fn motion(fields: Fields) -> Section {
    let park = "Where the tool waits between moves";
    optional(
        "Motion",
        [
            fields.number("motion.joint_speed", "Joint speed", "°/s", "How fast each joint is turned"),
            fields.number("motion.take_up_speed", "Take-up speed", "°/s", "For the last degrees of a move"),
            fields.number("motion.line_speed", "Line speed", " mm/s", "Where the order moves the tool straight"),
            fields.number("motion.settle", "Settling wait", " s", "After each step"),
            fields.number(
                "motion.press",
                "Press",
                " mm",
                "How far the tool is pressed into a token, or the fingers reach down it",
            ),
            fields.number("motion.grip_wait", "Grip wait", " s", "Before a token is lifted"),
            fields.number("motion.release_wait", "Release wait", " s", "Before the tool leaves it"),
            fields.number("motion.park.0", "Park forwards", " mm", park),
            fields.number("motion.park.1", "Park to the left", " mm", park),
            fields.number("motion.park.2", "Park height", " mm", park),
        ],
    )
}

fn pins(fields: Fields, scene: &ArmScene) -> Vec<Field> {
    let joints = scene.arm.joints().into_iter().enumerate();
    let servos = joints
        .map(|(index, joint)| fields.pin(&format!("wiring.servos.{index}"), &format!("{} pin", capitalised(joint))));
    let tool = match scene.tool {
        ArmTool::Cup => vec![fields.pin("wiring.pump", "Pump pin"), fields.pin("wiring.valve", "Valve pin")],
        ArmTool::Gripper => vec![fields.pin("wiring.gripper", "Gripper pin")],
        ArmTool::Magnet => vec![fields.pin("wiring.magnet", "Magnet pin")],
    };
    [fields.board()].into_iter().chain(servos).chain(tool).flatten().collect()
}

fn channels(fields: Fields, scene: &ArmScene) -> Vec<Channel> {
    let channel = |(index, (joint, mount)): (usize, (Joint, &ServoMount))| {
        let should = match joint {
            Joint::Base => "The arm turns anticlockwise, seen from above.",
            Joint::Shoulder => "The upper arm leans back, away from the field.",
            Joint::Elbow => "The forearm rises.",
            Joint::Wrist => "The tool tilts up.",
            Joint::Roll => "The tool turns anticlockwise, seen from above.",
        };
        let reversed = mount.reversed();
        let limits = format!("({}, {})", (mount.travel - mount.limits.1).0, (mount.travel - mount.limits.0).0);
        let values = [("zero", reversed.zero.0.to_string()), ("gain", reversed.gain.0.to_string()), ("limits", limits)];
        Channel {
            name: joint.name(),
            should: should.to_owned(),
            reversal: values.map(|(key, value)| Change::new(&format!("arm.{joint}.{key}"), value)).into(),
            pins: fields.raw(&format!("wiring.servos.{index}")),
        }
    };
    scene.arm.mounts().enumerate().map(channel).collect()
}
