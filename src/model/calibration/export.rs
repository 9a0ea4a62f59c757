//! A calibration as a table: for a spreadsheet, for a sketch, or to compare with another.

use super::{Calibration, pose::Pose};
use crate::{
    base::{
        Term,
        document::{Document, InputError},
        message,
        units::Deg,
    },
    games::Slot,
    model::scene::Scene,
};

#[derive(Clone, Copy, Debug)]
pub enum Export {
    Csv,
    Arduino,
}

impl Calibration {
    /// Each slot that has a position, with its servo degrees or its travel in mm.
    pub fn table(&self, scene: &Scene) -> Vec<(Slot, Vec<f64>)> {
        let row = |place: Slot| {
            let pose = self.mechanism.pose_at(&place, scene)?;
            let values = if self.mechanism.moves_by_table() { pose.0 } else { pose.rounded().0 };
            Some((place, values.to_vec()))
        };
        self.places_in_tables(scene).into_iter().filter_map(row).collect()
    }

    /// The place for captured pieces has a row only where the robot needs a pose of its own for it.
    pub(super) fn places_in_tables(&self, scene: &Scene) -> Vec<Slot> {
        let mut places = scene.table.taught_places();
        places.retain(|place| self.mechanism.moves_by_table() || *place != Slot::off_the_board());
        places
    }

    pub fn export(&self, scene: &Scene, format: Export) -> Result<String, InputError> {
        let table = self.table(scene);
        let has_angles = scene.has_servo_joints();
        let is_missing = |slot: &Slot| table.iter().all(|(known, _)| known != slot);
        if let Some(slot) = self.places_in_tables(scene).into_iter().find(is_missing) {
            return Err(InputError::new(
                format!("slot `{slot}` has no position"),
                message!["teach it, or ", Term::Fit],
            ));
        }
        let joined =
            |values: &[f64], between: &str| values.iter().map(f64::to_string).collect::<Vec<_>>().join(between);
        let columns = scene.mechanism.channel_names();
        if let Export::Csv = format {
            let rows: String = table.iter().map(|(slot, values)| format!("{slot},{}\n", joined(values, ","))).collect();
            return Ok(format!("slot,{}\n{rows}", columns.join(",")));
        }
        let (number, usage) = if scene.bus().is_some() {
            ("uint16_t", "Encoder steps, with 2048 at the middle of each joint's range.")
        } else if has_angles {
            ("uint16_t", "Microseconds for Servo.writeMicroseconds, which is finer than Servo.write.")
        } else {
            ("float", "Millimetres from the end stops.")
        };
        let declaration = format!("{number} POSITIONS[{}][{}]", table.len(), columns.len());
        let columns = columns.join(", ");
        let channels = scene.servo_channels.clone();
        let row = |(slot, values): &(Slot, Vec<f64>)| {
            let pulses = values.iter().zip(&channels).map(|(&angle, channel)| channel.scale.pulse(Deg(angle)).0.into());
            let pulses: Vec<f64> = match self.jointed() {
                Some(arm) => arm
                    .belief
                    .pulses_for(Pose(values.iter().copied().collect()))
                    .iter()
                    .map(|pulse| pulse.0.into())
                    .collect(),
                None => pulses.collect(),
            };
            let remark = if has_angles { format!(": {} degrees", joined(values, ", ")) } else { String::new() };
            format!("  {{{}}}, // {slot}{remark}\n", joined(if has_angles { &pulses } else { values }, ", "))
        };
        let rows: String = table.iter().map(row).collect();
        Ok(format!(
            "// Written by boardtwin. {usage}\n#pragma once\n#include <stdint.h>\n\n// {columns}\nconst {declaration} = {{\n{rows}}};\n"
        ))
    }

    /// A line for each thing that differs from `old`.
    pub fn changes_from(&self, old: &Self, scene: &Scene) -> Vec<String> {
        let (Ok(before), Ok(after)) = (Document::new("", old.to_text()), Document::new("", self.to_text())) else {
            return Vec::new();
        };
        let mut keys: Vec<String> = [
            "field",
            "joints",
            "encoders",
            "map.origin",
            "map.scale",
            "map.rotation",
            "map.skew",
            "map.height",
            "lag",
            "backlash",
            "safe_speed",
        ]
        .map(str::to_owned)
        .to_vec();
        keys.extend(["upper_arm", "forearm", "shoulder_height", "cup_drop"].map(|key| format!("arm.{key}")));
        keys.extend(
            scene.joints().into_iter().flat_map(|joint| ["zero", "gain"].map(|key| format!("arm.{joint}.{key}"))),
        );
        keys.extend(self.table(scene).iter().map(|(slot, _)| format!("taught.{slot}")));
        let shown = |file: &Document, key: &str| {
            file.get(key).map_or("none".to_owned(), |text| text.split_whitespace().collect::<Vec<_>>().join(" "))
        };
        keys.iter()
            .map(|key| (key, shown(&before, key), shown(&after, key)))
            .filter(|(_, a, b)| a != b)
            .map(|(key, a, b)| format!("{key}: {a} -> {b}"))
            .collect()
    }

    /// The scene's text, changed so that its machine is the fitted one.
    pub fn fitted_scene(&self, scene: &Scene, mut file: Document) -> Result<Document, InputError> {
        self.mechanism.as_flaws(scene).iter().try_for_each(|change| file.put(&change.key, &change.value))?;
        Scene::from_document(&file).map(|_| file)
    }
}
