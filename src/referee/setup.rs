//! A scene, a calibration and a motion order that have been checked against each other.

use std::path::PathBuf;

use super::Rig;
use crate::{
    calibration::{ArmCalibration, GantryCalibration},
    command::Outputs,
    device::Simulated,
    document::{Document, InputError},
    games::Layout,
    motion::{ArmSequencer, GantrySequencer, Sequencer},
    scene::Scene,
    units::Seconds,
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

/// Who plays, and from where. All but the player and the seed are for chess.
#[derive(Clone, Debug, Default)]
pub struct Lineup {
    pub player: Option<String>,
    pub seed: u64,
    /// The robot takes White.
    pub is_white: bool,
    pub start: cozy_chess::Board,
    pub move_time: Option<Seconds>,
    /// `NAME=VALUE` settings for a UCI engine.
    pub engine_options: Vec<String>,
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
        let order = options.order.clone().unwrap_or_else(|| scene.default_order().to_owned());
        let (sequencer, at_rest) = match &scene {
            Scene::Arm(arm) => {
                let calibration = file.map_or_else(
                    || Ok(ArmCalibration::from_drawing(arm)),
                    |file| ArmCalibration::from_document(&file, arm),
                )?;
                let sequencer = Box::new(ArmSequencer::new(arm, calibration, &order)?);
                sequencer.rehearse().map_err(|error| scene_file.locate(&format!("orders.{order}"), error))?;
                let at_rest = Outputs { servos: sequencer.parked_pulses(), ..Outputs::default() };
                (Sequencer::Arm(sequencer), at_rest)
            }
            Scene::Gantry(gantry) => {
                let calibration = file.map_or_else(
                    || Ok(GantryCalibration::from_drawing(gantry)),
                    |file| GantryCalibration::from_document(&file, gantry),
                )?;
                (Sequencer::Gantry(Box::new(GantrySequencer::new(gantry, calibration, &order)?)), Outputs::default())
            }
        };
        Ok(Self { scene, order, sequencer, at_rest })
    }

    /// A simulated robot, parked, with pieces set out as in `layout`.
    pub fn simulate(&self, layout: &Layout) -> Rig {
        Rig::new(Box::new(Simulated::new(&self.scene, layout, self.at_rest)), self.sequencer.clone())
    }
}
