//! What stands between a scene and its real robot, however well the twin moves.

use super::{
    command::Outputs,
    firmware,
    protocol::{gcode::Profile, grbl_needs},
};
use crate::{
    base::document::{Document, InputError},
    model::scene::Scene,
};

/// Refuses a scene that its controller cannot drive. The scene still opens, so that its owner can look at it and mend it.
pub fn require_workable(scene: &Scene, file: &Document, at_rest: Outputs) -> Result<(), InputError> {
    match scene {
        Scene::Gantry(gantry) if grbl_needs::is_for_grbl(gantry) => {
            grbl_needs::require_its_pins(gantry).map_err(|error| file.locate("wiring", error))?;
            Profile::of(scene).map(drop).map_err(|error| file.locate("grbl", error))
        }
        // With no wiring, or with a sketch of the owner's, nothing is known of the controller.
        _ if scene.wiring().is_err() || scene.sketch().is_some() => Ok(()),
        _ => firmware::controller(scene, at_rest).map(drop).map_err(|error| file.locate("wiring", error)),
    }
}

/// What a check of the scene's motion leaves out, each as a sentence.
pub fn notes(scene: &Scene) -> Vec<String> {
    let mut notes = Vec::new();
    if scene.sketch().is_some() {
        notes.push(
            "Your sketch was not run. This check takes it to set its servos at once for each `sketch.line`.".to_owned(),
        );
    }
    if matches!(scene, Scene::Gantry(gantry) if gantry.are_sensors_unwired()) {
        notes.push("It has no sensors, since `wiring.reed_ranks` and `wiring.reed_files` list no pins.".to_owned());
    }
    // Its pins are not those of Grbl on an UNO, but with no sensors it may still be meant for another Grbl.
    if matches!(scene, Scene::Gantry(gantry) if !gantry.has_sensors() && !gantry.grbl.settings.is_empty())
        && let Err(why) = Profile::of(scene)
    {
        let problem = why.to_string();
        notes.push(format!(
            "This check is for our firmware. Grbl cannot drive it: {}.",
            problem.lines().next().unwrap_or_default()
        ));
    }
    notes
}
