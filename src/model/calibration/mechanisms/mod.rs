//! What a controller believes about each kind of mechanism.

pub(super) mod file;
mod gantry;
mod jointed;
mod linkage;

use std::{any::Any, collections::BTreeMap, fmt};

use file::CalibrationFile;
pub use gantry::{GantryCalibration, map_through};
use glam::DVec3;
pub use jointed::{ArmBelief, JointedCalibration};
pub use linkage::ArmCalibration;
pub(super) use linkage::Unknowns;

use super::{Fit, Pose, fit::Suspects};
use crate::{
    base::{
        document::{Document, InputError},
        units::{Mm, Point, rounded},
    },
    games::Slot,
    model::scene::{KeyChange, Scene},
};

type Builder = fn(&Scene) -> Option<Box<dyn MechanismCalibration>>;

/// For each kind of mechanism, what makes its calibration from the drawing if the scene has one.
const KINDS: [Builder; 3] = [
    |scene| Some(Box::new(JointedCalibration::from_drawing(scene)?)),
    |scene| Some(Box::new(ArmCalibration::from_drawing(scene)?)),
    |scene| Some(Box::new(GantryCalibration::from_drawing(scene)?)),
];

/// What an owner would work out from the drawing, knowing none of the flaws.
pub(super) fn from_drawing(scene: &Scene) -> Box<dyn MechanismCalibration> {
    KINDS.iter().find_map(|kind| kind(scene)).expect("every kind of mechanism is listed")
}

/// How far a fitted mechanism is from its drawing, where that is too far to be believed.
#[derive(Default)]
pub struct FarOff {
    pub doubt: Option<String>,
    /// The scene's keys, with the values that the fit found for them.
    pub values: Vec<(String, f64)>,
}

/// A model of one mechanism and of where the table lies, with the poses that were taught for it.
pub trait MechanismCalibration: Any + fmt::Debug + Send + Sync {
    fn boxed_clone(&self) -> Box<dyn MechanismCalibration>;

    /// Takes its values from a file, in place of the drawing's, and checks them.
    fn read(&mut self, written: &CalibrationFile, file: &Document, scene: &Scene) -> Result<(), InputError>;

    fn write(&self) -> CalibrationFile;

    /// What an owner has measured. Nothing changes these unless it is asked to.
    fn taught(&self) -> BTreeMap<Slot, Pose>;

    fn set_taught(&mut self, taught: BTreeMap<Slot, Pose>, scene: &Scene);

    /// Whether each slot keeps a pose of its own. Otherwise the robot moves by the fit alone.
    fn moves_by_table(&self) -> bool;

    /// The pose that the robot takes at one of the table's places.
    fn pose_at(&self, place: &Slot, scene: &Scene) -> Option<Pose>;

    /// Where the tool's tip is believed to be in a pose.
    fn tip_at(&self, pose: Pose) -> Point;

    /// The pose that moves the tip by so many mm, as well as this model knows how.
    fn shifted(&self, pose: Pose, by: DVec3, scene: &Scene) -> Result<Pose, InputError>;

    /// Fits the model to what was taught, and works out the other slots.
    fn fit(&mut self, scene: &Scene, suspects: Suspects) -> Fit;

    /// How many taught slots give a good fit.
    fn enough_to_teach(&self, scene: &Scene) -> usize;

    /// A fit that leaves more than this is poor.
    fn poor_from(&self) -> Mm;

    /// Whether the model is other than the drawing's.
    fn is_fitted(&self, scene: &Scene) -> bool;

    fn far_off(&self, scene: &Scene) -> FarOff;

    /// What makes the scene's machine the one that this model describes.
    fn as_flaws(&self, scene: &Scene) -> Vec<KeyChange>;
}

/// A pair of numbers as a scene writes it.
fn pair(first: f64, second: f64) -> String {
    format!("({}, {})", rounded(first, 5), rounded(second, 5))
}
