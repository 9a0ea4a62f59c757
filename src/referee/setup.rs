//! A scene, a calibration and a motion order that have been checked against each other.

use std::path::PathBuf;

use super::Rig;
use crate::{
    calibration::Calibration,
    command::Outputs,
    device::{DeviceError, Serial, Simulated, StopButton, port::Address},
    document::{Document, InputError},
    games::Layout,
    motion::Sequencer,
    scene::Scene,
    units::Seconds,
};

/// The files and the order that the user chose.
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

/// Which robot to run: a real one at `address`, or else a simulated one.
#[derive(Clone, Debug, Default)]
pub struct Hookup {
    pub address: Option<Address>,
    pub is_forced: bool,
    pub stop: StopButton,
}

#[derive(Clone, Debug)]
pub struct Setup {
    pub scene: Scene,
    pub scene_file: Document,
    pub calibration: Calibration,
    pub order: String,
    pub sequencer: Sequencer,
}

impl Setup {
    pub fn load(options: &Options) -> Result<Self, InputError> {
        let scene_file = Scene::document(&options.scene, &options.overrides)?;
        Self::from_documents(
            scene_file,
            options.calibration.as_deref().map(Document::read).transpose()?,
            options.order.as_deref(),
        )
    }

    pub fn from_documents(
        scene_file: Document,
        calibration: Option<Document>,
        order: Option<&str>,
    ) -> Result<Self, InputError> {
        let scene = Scene::from_document(&scene_file)?;
        let calibration = calibration
            .map_or_else(|| Ok(Calibration::from_drawing(&scene)), |file| Calibration::from_document(&file, &scene))?;
        let order = order.unwrap_or(scene.default_order()).to_owned();
        Self::assemble(scene, scene_file, calibration, order)
    }

    pub fn with_order(&self, order: String) -> Result<Self, InputError> {
        Self::assemble(self.scene.clone(), self.scene_file.clone(), self.calibration.clone(), order)
    }

    pub fn with_calibration(&self, calibration: Calibration) -> Result<Self, InputError> {
        Self::assemble(self.scene.clone(), self.scene_file.clone(), calibration, self.order.clone())
    }

    /// Makes the twin the machine that the calibration describes. That suits a real robot, whose flaws no scene knows.
    pub fn with_fitted_scene(&self) -> Result<Self, InputError> {
        let scene_file = self.calibration.fitted_scene(&self.scene, self.scene_file.clone())?;
        Self::assemble(Scene::from_document(&scene_file)?, scene_file, self.calibration.clone(), self.order.clone())
    }

    fn assemble(
        scene: Scene,
        scene_file: Document,
        calibration: Calibration,
        order: String,
    ) -> Result<Self, InputError> {
        let sequencer = Sequencer::new(&scene, &calibration, &order)?;
        sequencer.validate().map_err(|error| scene_file.locate(&format!("orders.{order}"), error))?;
        Ok(Self { scene, scene_file, calibration, order, sequencer })
    }

    /// What a controller puts out from power-up.
    pub fn at_rest(&self) -> Outputs {
        match &self.sequencer {
            Sequencer::Arm(arm) => Outputs { servos: arm.parked_pulses(), ..Outputs::default() },
            Sequencer::Gantry(_) => Outputs::default(),
        }
    }

    /// A simulated robot, parked, with pieces set out as in `layout`.
    pub fn simulate(&self, layout: &Layout) -> Rig {
        self.simulate_with(layout, StopButton::default())
    }

    pub(super) fn simulate_with(&self, layout: &Layout, stop: StopButton) -> Rig {
        Rig::new(Box::new(Simulated::new(&self.scene, layout, self.at_rest(), stop)), self.sequencer.clone())
    }

    pub fn hook_up(&self, layout: &Layout, hookup: &Hookup) -> Result<Rig, DeviceError> {
        let Some(address) = &hookup.address else { return Ok(self.simulate_with(layout, hookup.stop.clone())) };
        let mut rig = Rig::new(
            Box::new(Serial::connect(address, &self.scene, layout, hookup.stop.clone())?),
            self.sequencer.clone(),
        );
        rig.is_forced = hookup.is_forced;
        rig.forget_position();
        Ok(rig)
    }

    /// What an owner should know before the port is opened.
    pub fn power_up_warning(&self) -> Option<&'static str> {
        matches!(self.scene, Scene::Arm(_)).then_some("Opening the port restarts the controller, and the arm sweeps to its parked pose at full speed. Keep clear.")
    }
}
