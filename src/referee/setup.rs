//! A scene, a calibration and a motion order that have been checked against each other.

use std::path::PathBuf;

use super::Rig;
use crate::{
    calibration::ArmCalibration,
    command::Outputs,
    device::Simulated,
    document::{Document, InputError},
    games::Layout,
    motion::{ArmSequencer, Sequencer},
    scene::Scene,
};

/// What the user chose.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// A built-in name or a path.
    pub scene: String,
    /// `KEY=VALUE` changes to the scene.
    pub overrides: Vec<String>,
    pub calibration: Option<PathBuf>,
    pub order: Option<String>,
}

#[derive(Clone, Debug)]
pub struct Setup {
    pub scene: Scene,
    pub order: String,
    pub sequencer: Sequencer,
    at_rest: Outputs,
}

impl Setup {
    pub fn load(options: &Options) -> Result<Self, InputError> {
        let scene_file = Scene::document(&options.scene, &options.overrides)?;
        let scene = Scene::from_document(&scene_file)?;
        let file = options.calibration.as_deref().map(Document::read).transpose()?;
        let Scene::Arm(arm) = &scene;
        let calibration = match &file {
            Some(file) => ArmCalibration::from_document(file, arm)?,
            None => ArmCalibration::from_drawing(arm),
        };
        let order = options.order.clone().unwrap_or_else(|| arm.motion.order.clone());
        let sequencer = ArmSequencer::new(arm, calibration, &order)?;
        sequencer.rehearse().map_err(|error| scene_file.locate(&format!("orders.{order}"), error))?;
        let at_rest = Outputs { servos: sequencer.parked_pulses(), ..Outputs::default() };
        Ok(Self { scene, order, sequencer: Sequencer::Arm(sequencer), at_rest })
    }

    /// A simulated robot, parked, with pieces set out as in `layout`.
    pub fn simulate(&self, layout: &Layout) -> Rig {
        Rig::new(Box::new(Simulated::new(&self.scene, layout, self.at_rest)), self.sequencer.clone())
    }
}
