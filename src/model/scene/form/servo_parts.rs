//! The choice of a servo by its part name.

use super::{Entry, Field, Fields};
use crate::{
    base::document::Document,
    model::scene::{
        KeyChange, Scene,
        actuators::{
            is_bus_part,
            servos::{PART_KEY, PARTS},
        },
    },
};

/// It offers the servos that are driven as the scene's are: on a bus, or by pulses.
pub(super) fn parts(fields: Fields, scene: &Scene) -> Option<Field> {
    let parts = Document::new("servos", PARTS.to_owned()).ok()?;
    let figure = |part: &str, key: &str| Some(KeyChange::new(&key.replacen(part, "servos", 1), parts.get(key)?));
    let figures = |part: &str| (part.to_owned(), parts.entries(part).filter_map(|key| figure(part, key)).collect());
    let choices: Vec<(String, Vec<KeyChange>)> =
        parts.entries("").filter(|part| is_bus_part(part) == Ok(scene.bus().is_some())).map(figures).collect();
    let is_chosen =
        |figures: &[KeyChange]| figures.iter().all(|figure| fields.0.get(&figure.key) == Some(&figure.value));
    let chosen = choices.iter().find(|(_, figures)| is_chosen(figures)).map(|(part, _)| part.clone());
    fields.declared(PART_KEY, Entry::Choice { chosen, choices })
}
