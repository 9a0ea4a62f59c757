//! The calibration of an arm from a URDF: how its servos are really fitted, and a pose for each slot.
//!
//! A pose has the description's own joint values, as they would be if every servo were fitted as the scene says.

mod belief;
mod fit;

use std::collections::BTreeMap;

pub use belief::ArmBelief;
use glam::DVec3;

use super::{
    FarOff, MechanismCalibration,
    file::{CalibrationFile, missing},
    pair,
};
use crate::{
    base::{
        document::{Document, InputError},
        units::{Deg, Mm, Point, Ratio},
    },
    games::Slot,
    model::{
        MechanismName,
        bus::ServoRange,
        calibration::{
            fit::{Fit, Suspects},
            pose::Pose,
        },
        kinematics::{FieldPose, JointErrors, JointValues},
        scene::{KeyChange, Scene},
    },
};

/// Printed arms bend and are built less exactly than cut ones, and real tables of them fit to about half of this.
const POOR_FIT: Mm = Mm(10.0);
/// This is three standard deviations of the fit's prior.
const FAR_ZERO: Deg = Deg(12.0);
/// Each joint brings unknowns that look much like its neighbours'.
const MORE_SLOTS: usize = 2;
const DOUBTFUL_TURN: Deg = Deg(45.0);
const NEAR_ITS_DRAWING: Mm = Mm(50.0);
/// A taught pose may lie this far past a limit of the description, since real stops are not where they are drawn.
const PAST_LIMITS: f64 = 15.0;

#[derive(Clone, Debug)]
pub struct JointedCalibration {
    pub belief: ArmBelief,
    pub field: FieldPose,
    /// The arm was fitted before the field was moved, so a fit now looks only for the field.
    pub keeps_arm: bool,
    /// Where the stops of each bus servo lie. If there are none, what the servos hold themselves counts.
    pub encoders: Vec<ServoRange>,
    taught: BTreeMap<Slot, Pose>,
    proposed: BTreeMap<Slot, Pose>,
}

impl JointedCalibration {
    /// None for a scene with no URDF.
    pub fn from_drawing(scene: &Scene) -> Option<Self> {
        let mut calibration = Self {
            belief: ArmBelief::as_drawn(scene.urdf_arm()?, scene.open_gap()),
            field: FieldPose::default(),
            keeps_arm: false,
            encoders: Vec::new(),
            taught: BTreeMap::new(),
            proposed: BTreeMap::new(),
        };
        calibration.propose(scene);
        Some(calibration)
    }

    pub fn position(&self, place: &Slot) -> Option<Pose> {
        self.taught.get(place).or(self.proposed.get(place)).copied()
    }

    pub fn places(&self) -> impl Iterator<Item = &Slot> {
        self.taught.keys().chain(self.proposed.keys())
    }

    /// What the model gives for a place, if the arm can reach it. A slot that was taught keeps its owner's pitch and roll.
    pub fn modelled(&self, scene: &Scene, place: &Slot) -> Option<Pose> {
        let tip = self.field.place(scene.table.centre(), *scene.table.places.get(place)?).raised(scene.taught_height());
        let aim = self.belief.aim_at(tip);
        let values = match self.taught.get(place) {
            Some(&taught) => self.belief.solver.pose_like(aim, self.belief.values_in(taught)),
            None => self.belief.solver.roomy_pose_like(aim, self.example_for(scene, place, tip)?),
        };
        Some(self.belief.pose_for(values?).rounded())
    }

    /// A pose that shows how to hold the tool at a place that was not taught, whose tip is to be at `tip`. That is the
    /// drawing's, unless the drawing has none or has the place far from there. It is then the nearest that was taught.
    fn example_for(&self, scene: &Scene, place: &Slot, tip: Point) -> Option<JointValues> {
        let drawn = scene.urdf_arm()?.drawn_poses(scene).places.get(place).copied();
        if drawn.is_some() && scene.table.places.get(place)?.flat_distance(tip) < NEAR_ITS_DRAWING {
            return drawn;
        }
        let distance = |pose: &&Pose| self.belief.tip_at(**pose).distance(tip).0;
        let nearest = self.taught.values().min_by(|one, other| distance(one).total_cmp(&distance(other)));
        nearest.map(|&pose| self.belief.values_in(pose)).or(drawn)
    }

    /// Cells that are numbered in another order fit a field that is turned. Its racks would then be looked for where
    /// there are none, so such a turn is believed only once they are taught too. A board has all its slots on it.
    fn doubt_about_turn(&self, scene: &Scene) -> Option<String> {
        if scene.table.board.is_some() || self.field.turn.0.abs() < DOUBTFUL_TURN.0 {
            return None;
        }
        let mut missing = scene.first_to_teach();
        missing.retain(|slot| !self.taught.contains_key(slot));
        let names: Vec<&str> = missing.iter().map(Slot::name).collect();
        let turn = self.field.turn;
        (!names.is_empty()).then(|| {
            format!(
                "It fits only a field that is turned by {turn:.0}. If yours lies so, teach these too: {}.",
                names.join(", ")
            )
        })
    }

    fn propose(&mut self, scene: &Scene) {
        let untaught = scene.table.places.keys().filter(|place| !self.taught.contains_key(place));
        self.proposed = untaught.filter_map(|place| Some((place.clone(), self.modelled(scene, place)?))).collect();
    }

    fn check_poses(&self, table: &str, poses: &BTreeMap<Slot, Pose>, file: &Document) -> Result<(), InputError> {
        let solver = &self.belief.solver;
        for (slot, pose) in poses {
            if pose.0.len() != solver.ranges.len() {
                let names: Vec<&str> = solver.arm.joints().map(|joint| joint.label).collect();
                let problem = format!("slot `{slot}` has {} values", pose.0.len());
                return Err(file.error(
                    &format!("{table}.{slot}"),
                    problem,
                    format!("give those of {}", names.join(", ")),
                ));
            }
            for (index, (value, [least, most])) in pose.0.into_iter().zip(&solver.ranges).enumerate() {
                let range = (least - PAST_LIMITS).floor()..=(most + PAST_LIMITS).ceil();
                file.within(&format!("{table}.{slot}.{index}"), Ratio(value), range)?;
            }
        }
        Ok(())
    }
}

impl MechanismCalibration for JointedCalibration {
    fn boxed_clone(&self) -> Box<dyn MechanismCalibration> {
        Box::new(self.clone())
    }

    fn read(&mut self, written: &CalibrationFile, file: &Document, scene: &Scene) -> Result<(), InputError> {
        if written.arm.is_some() {
            let remedy = "pass the one that belongs to this scene";
            return Err(file.error("arm", "this calibration is for an `arm`, and the scene has a `urdf`", remedy));
        }
        let errors = written.joints.ok_or_else(|| missing(file, "joints"))?;
        errors.validate(self.belief.solver.ranges.len(), file)?;
        self.belief = self.belief.with_errors(errors);
        self.field = written.field.unwrap_or_default();
        file.within("field.shift.0", self.field.shift.0, -500.0..=500.0)?;
        file.within("field.shift.1", self.field.shift.1, -500.0..=500.0)?;
        self.keeps_arm = written.keeps_arm.unwrap_or_default();
        if !written.encoders.is_empty() && written.encoders.len() != scene.servo_channels.len() {
            let problem =
                format!("it has {} servos, and the scene has {}", written.encoders.len(), scene.servo_channels.len());
            return Err(file.error("encoders", problem, "import this arm's LeRobot calibration again"));
        }
        for (index, range) in written.encoders.iter().enumerate() {
            if let Some(flaw) = range.flaw() {
                return Err(file.error(&format!("encoders.{index}"), flaw, "import the LeRobot calibration again"));
            }
        }
        self.check_poses("taught", &written.taught, file)?;
        self.check_poses("proposed", &written.proposed, file)?;
        self.encoders.clone_from(&written.encoders);
        self.taught.clone_from(&written.taught);
        self.proposed.clone_from(&written.proposed);
        Ok(())
    }

    fn write(&self) -> CalibrationFile {
        CalibrationFile {
            robot: MechanismName::ARM.to_string(),
            joints: Some(self.belief.errors),
            encoders: self.encoders.clone(),
            field: Some(self.field),
            keeps_arm: Some(self.keeps_arm),
            taught: self.taught.clone(),
            proposed: self.proposed.clone(),
            ..CalibrationFile::default()
        }
    }

    fn taught(&self) -> BTreeMap<Slot, Pose> {
        self.taught.clone()
    }

    fn set_taught(&mut self, taught: BTreeMap<Slot, Pose>, scene: &Scene) {
        let has_lost_any = self.taught.keys().any(|slot| !taught.contains_key(slot));
        self.proposed.retain(|slot, _| !taught.contains_key(slot));
        self.taught = taught;
        if has_lost_any {
            self.propose(scene);
        }
    }

    fn moves_by_table(&self) -> bool {
        true
    }

    fn pose_at(&self, place: &Slot, _: &Scene) -> Option<Pose> {
        self.position(place)
    }

    fn tip_at(&self, pose: Pose) -> Point {
        self.belief.tip_at(pose)
    }

    fn shifted(&self, pose: Pose, by: DVec3, _: &Scene) -> Result<Pose, InputError> {
        let aim = self.belief.aim_at(Point(self.tip_at(pose).0 + by));
        let values = self.belief.solver.pose_like(aim, self.belief.values_in(pose));
        let values = values.ok_or_else(|| InputError::new("the tool cannot go there", "jog the other way"))?;
        Ok(self.belief.pose_for(values).rounded())
    }

    fn fit(&mut self, scene: &Scene, suspects: Suspects) -> Fit {
        let known = self.keeps_arm.then_some((self.belief.errors, self.field));
        let (belief, taught) = (self.belief.clone(), self.taught.clone());
        let found = fit::fit(&belief, known, &taught, scene, suspects);
        self.belief = self.belief.with_errors(found.errors);
        self.field = found.field;
        self.propose(scene);
        Fit { teach_next: found.least_sure_of(&self.proposed, scene), ..found.fit }
    }

    fn enough_to_teach(&self, scene: &Scene) -> usize {
        if self.keeps_arm { 3 } else { scene.first_to_teach().len() + MORE_SLOTS }
    }

    fn poor_from(&self) -> Mm {
        POOR_FIT
    }

    fn is_fitted(&self, _: &Scene) -> bool {
        self.belief.errors != JointErrors::none(self.belief.solver.ranges.len())
    }

    fn far_off(&self, scene: &Scene) -> FarOff {
        let zeros = scene.mechanism.channel_names().into_iter().zip(self.belief.errors.zero);
        let far: Vec<String> = zeros
            .filter(|(_, zero)| zero.0.abs() > FAR_ZERO.0)
            .map(|(name, zero)| format!("{name} by {zero}"))
            .collect();
        let doubt =
            format!("It fits only an arm whose servos are off their zeros: {}. See `urdf.mounts`.", far.join(", "));
        FarOff {
            doubt: (!far.is_empty()).then_some(doubt).or_else(|| self.doubt_about_turn(scene)),
            values: Vec::new(),
        }
    }

    fn as_flaws(&self, _: &Scene) -> Vec<KeyChange> {
        let JointErrors { zero, gain, height, tip } = self.belief.errors;
        vec![
            KeyChange::new("flaws.zero", ron::to_string(&zero).unwrap_or_default()),
            KeyChange::new("flaws.gain", ron::to_string(&gain).unwrap_or_default()),
            KeyChange::new("flaws.height", height.0),
            KeyChange::new("flaws.tip", ron::to_string(&tip).unwrap_or_default()),
            KeyChange::new("flaws.field_shift", pair(self.field.shift.0.0, self.field.shift.1.0)),
            KeyChange::new("flaws.field_turn", self.field.turn.0),
        ]
    }
}
