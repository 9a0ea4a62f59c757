//! The fields of a gantry.

use glam::DVec3;

use super::{Channel, Field, Fields, MechanismFields, Section, section};
use crate::{
    base::units::{Mm, Point},
    model::{
        kinematics::Travel,
        scene::{Gantry, KeyChange, Scene, Table, mechanisms::DriveSpec, netlist::Axis},
    },
};

pub(super) fn fields(fields: Fields, scene: &Scene) -> Option<MechanismFields> {
    let gantry = scene.gantry()?;
    let home = gantry.drawn_map.point_at(Travel::default());
    Some(MechanismFields {
        dimensions: drive(fields, gantry, &scene.table),
        actuators: None,
        pins: gantry.each_axis().flat_map(|axis| pins(fields, axis)).flatten().collect(),
        channels: gantry.each_axis().map(|axis| channel(fields, &gantry.drive, axis)).collect(),
        tip: home.raised(gantry.drawn_map.height),
    })
}

fn drive(fields: Fields, gantry: &Gantry, table: &Table) -> Section {
    let Gantry { drive, axes, drawn_map: map } = gantry;
    let [home, far] = [Travel::default(), axes.far_corner()].map(|travel| map.point_at(travel));
    let squares = table.places.iter().filter(|(slot, _)| table.square_of(slot).is_some()).map(|(_, &place)| place);
    let nearest = squares.min_by(|a, b| a.distance(home).0.total_cmp(&b.distance(home).0)).unwrap_or(home);
    let outwards = DVec3::Y * -drive.home.inwards().y;
    let beyond = [Mm(0.0), drive.margin].map(|way| Point(nearest.0 + outwards * (table.pitch() * 0.5 + way).0));

    let mut all = vec![
        fields.choice("gantry.kinematics", &["Cartesian", "CoreXY", "HBot"]),
        fields.choice("gantry.home", &["A1", "H1", "A8", "H8"]),
        fields.number("gantry.travel_per_turn"),
        fields.number("gantry.steps_per_turn"),
        fields.length("gantry.margin", beyond),
        fields.optional_pair("gantry.first_square", [home, nearest]),
        fields.optional_pair("gantry.travel", [home, far]),
        fields.number("gantry.holding_force"),
    ];
    if let Some(z) = drive.z {
        all.extend([
            fields.length("gantry.z.height", [home, home.raised(z.height)]),
            fields.length("gantry.z.travel", [home.raised(z.height - z.travel), home.raised(z.height)]),
            fields.number("gantry.z.travel_per_turn"),
        ]);
    }
    section("Drive", all)
}

fn pins(fields: Fields, axis: Axis) -> Vec<Option<Field>> {
    let key = format!("wiring.{}", axis.name());
    let mut all = Vec::new();
    all.extend(
        ["step", "direction", "enable"].map(|pin| fields.pin(&format!("{key}.{pin}"), &format!("{axis:?} {pin} pin"))),
    );
    all.extend(
        (0..4).map(|input| fields.pin(&format!("{key}.inputs.{input}"), &format!("{axis:?} IN{} pin", input + 1))),
    );
    let help = "As the driver's jumpers set them";
    all.push(fields.item(&format!("{key}.microsteps"), &format!("{axis:?} microsteps"), "", help));
    all.push(fields.pin(&format!("wiring.end_stops.{}", axis as usize), &format!("{axis:?} end stop pin")));
    all
}

fn channel(fields: Fields, drive: &DriveSpec, axis: Axis) -> Channel {
    let inwards = drive.home.inwards();
    let way = match (axis == Axis::X) != drive.swap_axes {
        true if inwards.x > 0.0 => "the h-file",
        true => "the a-file",
        false if inwards.y > 0.0 => "rank 8",
        false => "rank 1",
    };
    let mut should = match axis {
        Axis::Z => "The tool rises to its end stop, and once the carriage is home it comes down a little.".to_owned(),
        _ => format!("The carriage runs to its end stops by {:?}, and then a little towards {way}.", drive.home),
    };
    if drive.kinematics.is_coupled() && axis != Axis::Z {
        should += " If it goes the opposite way, reverse both motors; if it goes across, reverse one. \
                   Under Grbl, reverse a motor by turning its plug round, with the power off.";
    }
    let name = axis.name();
    Channel {
        name,
        should,
        reversal: reversal(fields, axis as usize, name),
        pins: fields.raw(&format!("wiring.{name}")),
    }
}

/// The changes that reverse a motor, for our firmware and for Grbl alike.
fn reversal(fields: Fields, index: usize, motor: &str) -> Vec<KeyChange> {
    let mut changes = Vec::new();
    if let Some(KeyChange { key, value }) = fields.raw(&format!("wiring.{motor}.direction")) {
        changes.push(KeyChange::new(
            &key,
            if value.contains('!') { value.replace('!', "") } else { value.replacen('"', "\"!", 1) },
        ));
    }
    if let [Some(first), Some(second)] = [0, 1].map(|input| fields.raw(&format!("wiring.{motor}.inputs.{input}"))) {
        changes.extend([KeyChange::new(&first.key, &second.value), KeyChange::new(&second.key, &first.value)]);
    }
    changes.extend(
        fields.raw(&format!("grbl.reversed.{index}")).map(|flag| KeyChange::new(&flag.key, flag.value != "true")),
    );
    changes
}
