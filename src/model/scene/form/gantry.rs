//! The form of a gantry.

use cozy_chess::Square;
use glam::{DVec2, DVec3};

use super::{Channel, Entry, Field, Fields, Form, Section, optional, section};
use crate::{
    base::{
        document::Document,
        units::{Mm, Point, rounded},
    },
    model::{
        kinematics::Travel,
        scene::{Change, GantryScene},
    },
};

const MOTORS: [&str; 2] = ["x", "y"];

pub(super) fn form(file: &Document, scene: &GantryScene) -> Form {
    let (fields, axes, map) = (Fields(file), scene.axes(), scene.drawn_map());
    let far = axes.far_corner().0;
    let corners = [far * 0.0, far.with_y(0.0), far, far.with_x(0.0), far * 0.0];
    let is_reached = |place: Point| axes.clamp(map.travel_to(place)).0.distance(map.travel_to(place).0) < 0.01;
    Form {
        sections: vec![board(fields, scene), drive(fields, scene), magnet(fields, scene), motion(fields)],
        pins: pins(fields),
        channels: MOTORS.into_iter().enumerate().map(|(index, name)| channel(fields, scene, index, name)).collect(),
        patterns: Vec::new(),
        reach: corners.map(|corner| map.point_at(Travel(corner))).into(),
        slots: scene.places().into_values().map(|place| (place, is_reached(place))).collect(),
        piece_radius: scene.pieces.base * 0.5,
        derived: grbl_steps(file, scene),
    }
}

fn grbl_steps(file: &Document, scene: &GantryScene) -> Vec<Change> {
    let steps = scene.steps_per_mm().into_iter().filter(|(_, steps)| steps.0.is_finite());
    let settings = steps.map(|(number, steps)| Change::new(&format!("grbl.settings.{number}"), rounded(steps.0, 3)));
    settings.filter(|setting| file.get(&setting.key).is_some()).collect()
}

fn board(fields: Fields, scene: &GantryScene) -> Section {
    let [from, to] = [Square::D4, Square::E4].map(|square| scene.board.centre_of(square.into()));
    let pawn = scene.board.centre_of(Square::E2.into());
    let across = [-0.5, 0.5].map(|side| Point(pawn.0 + DVec3::X * side * scene.pieces.base.0));
    let place = "From the board's centre to that one place";
    section(
        "Board and pieces",
        [
            fields.length("board.square", "Square", [from, to], "Measure all eight, and divide"),
            graveyards(fields, scene),
            fields.number("board.graveyards.0", "Towards the h-file", " mm", place),
            fields.number("board.graveyards.1", "Towards rank 8", " mm", place),
            fields.length("pieces.base", "Piece base", across, "Across the widest piece's foot"),
            fields.number("pieces.mass", "Piece mass", " g", "With its magnet"),
            fields.choice(
                "sensors",
                "Sensors",
                &["Reeds", "HallSwitches", "AnalogHalls", "None"],
                "What is under the squares",
            ),
        ],
    )
}

fn graveyards(fields: Fields, scene: &GantryScene) -> Option<Field> {
    let key = "board.graveyards";
    let written = fields.0.get(key)?;
    let (kind, place) = written.split_at(written.find('(').unwrap_or(written.len()));
    let beside_the_board = format!("({}, 0)", rounded(scene.board.square.0 * -4.75, 1));
    let place = if place.is_empty() { &beside_the_board } else { place };
    let kinds = [
        ("Both", "", "Both sides"),
        ("Left", "", "The left side"),
        ("Right", "", "The right side"),
        ("DropOff", place, "One place"),
        ("Chute", place, "A chute"),
        ("None", "", "Your hand"),
    ];
    let chosen = kinds.iter().find(|(known, ..)| *known == kind.trim()).map(|(.., name)| (*name).to_owned());
    let choices = kinds.map(|(kind, place, name)| (name.to_owned(), vec![Change::new(key, format!("{kind}{place}"))]));
    let help =
        "Graveyards beside the board, one place that you keep clear, a chute into a bin, or you take each piece off";
    Some(fields.field(key, "Captures go to", help, Entry::Choice { chosen, choices: choices.into() }))
}

fn drive(fields: Fields, scene: &GantryScene) -> Section {
    let travel = "How far the carriage can go from file to file and from rank to rank, in mm, such as 420 x 400. \
        Leave it empty to go by the spare travel";
    let first_square = "From the end stops to the centre of the nearest corner square, in mm, such as 40 x 30. \
        Leave it empty to go by the spare travel";
    let [before, edge] = [Square::E2, Square::E1].map(|square| scene.board.centre_of(square.into()));
    let outwards = (edge.0 - before.0).normalize_or_zero();
    let beyond =
        [Mm(0.0), scene.gantry.margin].map(|way| Point(edge.0 + outwards * (scene.board.square * 0.5 + way).0));
    let map = scene.drawn_map();
    let [home, far] = [Travel(DVec2::ZERO), scene.axes().far_corner()].map(|travel| map.point_at(travel));
    let corners = [Square::A1, Square::H1, Square::A8, Square::H8].map(|square| scene.board.centre_of(square.into()));
    let nearest = corners.into_iter().min_by(|a, b| a.distance(home).0.total_cmp(&b.distance(home).0)).unwrap_or(home);
    section(
        "Drive",
        [
            fields.choice(
                "gantry.kinematics",
                "Belts",
                &["Cartesian", "CoreXY", "HBot"],
                "Cartesian has a motor for each axis; in the others both move the carriage together",
            ),
            fields.choice("gantry.home", "Home corner", &["A1", "H1", "A8", "H8"], "Where the end stops are"),
            fields.number(
                "gantry.travel_per_turn",
                "Travel per turn",
                " mm",
                "40 for a 20-tooth GT2 pulley, and 8 for a T8 screw",
            ),
            fields.number("gantry.steps_per_turn", "Steps per turn", "", "Full steps: 200 for most NEMA 17 motors"),
            fields.length(
                "gantry.margin",
                "Spare travel",
                beyond,
                "How far the carriage can go beyond the outer edge of the board",
            ),
            fields.optional_pair("gantry.first_square", "First square", [home, nearest], first_square),
            fields.optional_pair("gantry.travel", "Travel", [home, far], travel),
            fields.number(
                "gantry.holding_force",
                "Holding force",
                " N",
                "Pull the live carriage with a spring scale until it slips",
            ),
        ],
    )
}

fn magnet(fields: Fields, scene: &GantryScene) -> Section {
    let top = scene.board.centre_of(Square::E4.into());
    section(
        "Magnet",
        [
            fields.length(
                "magnet.gap",
                "Magnet gap",
                [top.raised(Mm(0.0) - scene.magnet.gap), top],
                "From its face to the top of the board",
            ),
            fields.number(
                "magnet.pull",
                "Magnet pull",
                " N",
                "On a piece straight above it; 100 g on a spring scale is 1 N",
            ),
        ],
    )
}

fn motion(fields: Fields) -> Section {
    optional(
        "Motion",
        [
            fields.number("motion.speed", "Dragging speed", " mm/s", "With a piece"),
            fields.number("motion.travel_speed", "Travel speed", " mm/s", "Without one"),
            fields.number(
                "motion.acceleration",
                "Acceleration",
                " mm/s²",
                "A harder start leaves a piece further behind",
            ),
            fields.number(
                "motion.corner_jump",
                "Corner jump",
                " mm/s",
                "The largest sudden change of speed at a corner",
            ),
            fields.number("motion.grip_wait", "Grip wait", " s", "After the magnet is switched on"),
            fields.number("motion.release_wait", "Release wait", " s", "After it is switched off"),
        ],
    )
}

fn pins(fields: Fields) -> Vec<Field> {
    let mut all = vec![fields.board()];
    for (index, motor) in MOTORS.into_iter().enumerate() {
        let (key, name) = (format!("wiring.{motor}"), motor.to_uppercase());
        all.extend(
            ["step", "direction", "enable"]
                .map(|pin| fields.pin(&format!("{key}.{pin}"), &format!("{name} {pin} pin"))),
        );
        all.extend(
            (0..4).map(|input| fields.pin(&format!("{key}.inputs.{input}"), &format!("{name} IN{} pin", input + 1))),
        );
        all.push(fields.number(
            &format!("{key}.microsteps"),
            &format!("{name} microsteps"),
            "",
            "As the driver's jumpers set them",
        ));
        all.push(fields.pin(&format!("wiring.end_stops.{index}"), &format!("{name} end stop pin")));
    }
    all.push(fields.pin("wiring.magnet", "Magnet pin"));
    all.into_iter().flatten().collect()
}

fn channel(fields: Fields, scene: &GantryScene, index: usize, name: &'static str) -> Channel {
    let inwards = scene.gantry.home.inwards();
    let way = match (index == 0) != scene.gantry.swap_axes {
        true if inwards.x > 0.0 => "the h-file",
        true => "the a-file",
        false if inwards.y > 0.0 => "rank 8",
        false => "rank 1",
    };
    let mut should =
        format!("The carriage runs to its end stops by {:?}, and then a little towards {way}.", scene.gantry.home);
    if scene.gantry.kinematics.is_coupled() {
        should += " If it goes the opposite way, reverse both motors; if it goes across, reverse one. \
            Under Grbl, reverse a motor by turning its plug round, with the power off.";
    }
    Channel { name, should, reversal: reversal(fields, index, name), pins: fields.raw(&format!("wiring.{name}")) }
}

/// For our firmware and for Grbl alike.
fn reversal(fields: Fields, index: usize, motor: &str) -> Vec<Change> {
    let mut changes = Vec::new();
    if let Some(Change { key, value }) = fields.raw(&format!("wiring.{motor}.direction")) {
        changes.push(Change::new(
            &key,
            if value.contains('!') { value.replace('!', "") } else { value.replacen('"', "\"!", 1) },
        ));
    }
    if let [Some(first), Some(second)] = [0, 1].map(|input| fields.raw(&format!("wiring.{motor}.inputs.{input}"))) {
        changes.extend([Change::new(&first.key, &second.value), Change::new(&second.key, &first.value)]);
    }
    changes
        .extend(fields.raw(&format!("grbl.reversed.{index}")).map(|flag| Change::new(&flag.key, flag.value != "true")));
    changes
}
