//! The keys of a scene that a fault can be blamed on, what changing each costs an owner, and how to measure it.

use super::{KEYS, KeyChange, Scene, declared, mechanisms::Mechanism};
use crate::{
    base::document::{Cost, DeclaredKey, Document, is_within},
    model::kinematics::AIM_AT_CORNERS,
};

/// These keys are blamed too, though no section declares them.
const SINGLE_KEYS: [&str; 3] = ["tool", "slots", "wiring.servos"];

pub fn cost_of(key: &str) -> Cost {
    // A part of a value, such as `motion.park.2`, costs what the whole does.
    let section_and_name = key.match_indices('.').nth(1).map_or(key, |(end, _)| &key[..end]);
    match declared(section_and_name).and_then(|declaration| declaration.cost) {
        Some(cost) => cost,
        None if is_within(key, "orders") => Cost::Setting,
        None => Cost::Hardware,
    }
}

/// What would show on the bench whether a key has its true value.
pub fn measurement_of(key: &str) -> &'static str {
    match (cost_of(key), declared(key).and_then(|declaration| declaration.measurement)) {
        (Cost::Setting, _) => "change it alone, and watch the move again",
        (Cost::Teaching, _) => AIM_AT_CORNERS,
        (Cost::Hardware, Some(measurement)) => measurement,
        (Cost::Hardware, None) => "measure it on the robot, or look it up in the part's data sheet",
    }
}

/// Each suspect key of a file, with its value.
pub fn suspects_in(file: &Document) -> Vec<KeyChange> {
    // A section inside another is blamed as a whole.
    let declared = KEYS.iter().filter(|key| key.cost.is_some() && !key.section.contains('.')).map(DeclaredKey::path);
    let keys = declared.chain(file.entries("orders").chain(SINGLE_KEYS).map(str::to_owned));
    keys.filter_map(|key| KeyChange::found_in(file, &key)).collect()
}

impl Scene {
    /// The name of the built-in scene that is most like `file`, and its values where they are not the file's.
    pub fn nearest_built_in(&self, file: &Document) -> Option<(&'static str, Vec<KeyChange>)> {
        let own = suspects_in(file);
        let differences = |name: &'static str| {
            let other = Self::document(name, &[""; 0]).ok()?;
            let scene = Self::from_document(&other).ok()?;
            let joints_of = |scene: &Self| scene.urdf_arm().map(|arm| arm.channel_names());
            let has_same_mechanism =
                scene.mechanism.name() == self.mechanism.name() && joints_of(&scene) == joints_of(self);
            if scene.game != self.game || !has_same_mechanism || scene.tool.lifts_pieces() != self.tool.lifts_pieces() {
                return None;
            }
            let usual = own.iter().filter_map(|own| KeyChange::found_in(&other, &own.key).filter(|usual| usual != own));
            Some((name, usual.collect::<Vec<_>>()))
        };
        Self::built_in_names().filter_map(differences).min_by_key(|(_, usual)| usual.len())
    }
}
