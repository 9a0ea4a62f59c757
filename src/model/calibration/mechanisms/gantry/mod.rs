//! A gantry's calibration: where the table lies in its travel, and how far a dragged piece trails the magnet.

mod fit;

use std::collections::BTreeMap;

use glam::DVec3;

pub use fit::map_through;

use super::{
    FarOff, MechanismCalibration,
    file::{CalibrationFile, missing},
    pair,
};
use crate::{
    base::{
        document::{Document, InputError},
        units::{Mm, MmPerS, Point, rounded},
    },
    games::Slot,
    model::{
        MechanismName,
        calibration::{Fit, Pose, fit::Suspects},
        kinematics::{Axes, BoardMap, Travel},
        scene::{Gantry, KeyChange, Scene},
    },
};

/// This is three times an owner's aim under the board.
const POOR_FIT: Mm = Mm(1.5);
const FAR_SCALE: f64 = 0.1;
/// No gantry is longer.
const LONGEST_TRAVEL: f64 = 5000.0;

#[derive(Clone, Debug, PartialEq)]
pub struct GantryCalibration {
    pub map: BoardMap,
    pub lag: Mm,
    pub backlash: Mm,
    /// No piece is dragged faster than this.
    pub safe_speed: Option<MmPerS>,
    /// The travel that an owner found for some places.
    pub taught: BTreeMap<Slot, Pose>,
}

impl GantryCalibration {
    /// None for a scene with no gantry.
    pub fn from_drawing(scene: &Scene) -> Option<Self> {
        let pieces = &scene.table.pieces;
        let map = scene.gantry()?.drawn_map;
        let lag = scene.tool.magnet_below().and_then(|magnet| magnet.pair().lag(pieces.mass.weight(), pieces.friction));
        Some(Self { map, lag: lag.unwrap_or_default(), backlash: Mm(0.0), safe_speed: None, taught: BTreeMap::new() })
    }

    /// The pose that puts the tool's tip at a point, whatever the ends of the travel.
    pub fn pose_for(&self, tip: Point, axes: &Axes) -> Pose {
        let travel = self.map.travel_to(tip).0.extend((tip.height() - self.map.height).0);
        Pose(travel.to_array().into_iter().take(axes.count()).collect())
    }

    fn validate_map(&self, axes: &Axes, file: &Document, scene: &Scene) -> Result<(), InputError> {
        let map = &self.map;
        file.within("map.scale.0", map.scale.0, 0.5..=2.0)?;
        file.within("map.scale.1", map.scale.1, 0.5..=2.0)?;
        file.within("map.rotation", map.rotation, -20.0..=20.0)?;
        file.within("map.skew", map.skew, -20.0..=20.0)?;

        let centre = map.travel_to(scene.table.centre()).0;
        let far = axes.far_corner().0;
        if (centre * far).min_element() < 0.0 {
            let remedy = "set `gantry.home` as it was, or calibrate again";
            return Err(file.error("map.origin", "this calibration was made with another home corner", remedy));
        }
        // The table's centre must lie within the travel.
        for (axis, origin) in [map.origin.0, map.origin.1].into_iter().enumerate() {
            let to_origin = origin.0 - centre[axis];
            let range = far[axis].min(0.0) + to_origin..=far[axis].max(0.0) + to_origin;
            file.within(&format!("map.origin.{axis}"), origin, range)?;
        }
        match axes.z {
            Some(_) if file.get("map.height").is_none() => {
                let problem = "this calibration is for a gantry with no Z axis";
                Err(file.error("map", problem, "pass the one that belongs to this scene"))
            }
            Some(_) => file.within("map.height", map.height, 5.0..=1000.0),
            None if map.height != Mm(0.0) => {
                let problem = "this calibration is for a gantry with a Z axis";
                Err(file.error("map.height", problem, "pass the one that belongs to this scene"))
            }
            None => Ok(()),
        }
    }
}

impl MechanismCalibration for GantryCalibration {
    fn boxed_clone(&self) -> Box<dyn MechanismCalibration> {
        Box::new(self.clone())
    }

    fn read(&mut self, written: &CalibrationFile, file: &Document, scene: &Scene) -> Result<(), InputError> {
        *self = Self {
            map: written.map.ok_or_else(|| missing(file, "map"))?,
            lag: written.lag.ok_or_else(|| missing(file, "lag"))?,
            backlash: written.backlash.unwrap_or_default(),
            safe_speed: written.safe_speed,
            taught: written.taught.clone(),
        };
        scene.gantry().iter().try_for_each(|gantry| self.validate_map(&gantry.axes, file, scene))?;
        file.within("lag", self.lag, 0.0..=30.0)?;
        file.within("backlash", self.backlash, 0.0..=10.0)?;
        self.safe_speed.iter().try_for_each(|&speed| file.within("safe_speed.0", speed, 1.0..=10_000.0))?;
        let axes = scene.mechanism.channel_names();
        for (slot, pose) in &self.taught {
            if pose.0.len() != axes.len() {
                let problem = format!("slot `{slot}` has {} lengths", pose.0.len());
                return Err(file.error(
                    &format!("taught.{slot}"),
                    problem,
                    format!("give those of {}", axes.join(", ")),
                ));
            }
            for (index, length) in pose.0.into_iter().enumerate() {
                file.within(&format!("taught.{slot}.{index}"), Mm(length), -LONGEST_TRAVEL..=LONGEST_TRAVEL)?;
            }
        }
        Ok(())
    }

    fn write(&self) -> CalibrationFile {
        CalibrationFile {
            robot: MechanismName::GANTRY.to_string(),
            map: Some(self.map),
            lag: Some(self.lag),
            backlash: Some(self.backlash),
            safe_speed: self.safe_speed,
            taught: self.taught.clone(),
            ..CalibrationFile::default()
        }
    }

    fn taught(&self) -> BTreeMap<Slot, Pose> {
        self.taught.clone()
    }

    fn set_taught(&mut self, taught: BTreeMap<Slot, Pose>, _: &Scene) {
        self.taught = taught;
    }

    fn moves_by_table(&self) -> bool {
        false
    }

    fn pose_at(&self, place: &Slot, scene: &Scene) -> Option<Pose> {
        Some(self.pose_for(scene.table.places.get(place)?.raised(scene.taught_height()), &scene.gantry()?.axes))
    }

    fn tip_at(&self, pose: Pose) -> Point {
        self.map.point_at(pose.travel()).raised(self.map.height - pose.depth())
    }

    /// The carriage stops at the ends of its travel.
    fn shifted(&self, pose: Pose, by: DVec3, scene: &Scene) -> Result<Pose, InputError> {
        let Some(Gantry { axes, .. }) = scene.gantry() else { return Ok(pose) };
        let travel = axes.clamp(Travel(pose.travel().0 + by.truncate()));
        let headroom = self.map.height - Gantry::ceiling(&self.map);
        let depth = (pose.depth() - Mm(by.z)).min(Mm(axes.all_lengths().z)).max(headroom);
        Ok(Pose(travel.0.extend(-depth.0).to_array().into_iter().take(axes.count()).collect()))
    }

    fn fit(&mut self, scene: &Scene, suspects: Suspects) -> Fit {
        fit::fit(self, scene, suspects)
    }

    fn enough_to_teach(&self, scene: &Scene) -> usize {
        scene.mechanism.most_slots_to_teach()
    }

    fn poor_from(&self) -> Mm {
        POOR_FIT
    }

    fn is_fitted(&self, scene: &Scene) -> bool {
        scene.gantry().is_some_and(|gantry| gantry.drawn_map != self.map)
    }

    fn far_off(&self, scene: &Scene) -> FarOff {
        let (x, y) = self.map.scale;
        if [x, y].iter().all(|scale| (scale.0 - 1.0).abs() <= FAR_SCALE) {
            return FarOff::default();
        }
        let (what, key) = if scene.table.board.is_some() { ("squares", "board.square") } else { ("a field", "slots") };
        let doubt = format!(
            "It fits only {what} {x:.2} by {y:.2} times the scene's: see to `{key}` and `gantry.travel_per_turn`."
        );
        FarOff { doubt: Some(doubt), values: Vec::new() }
    }

    /// The map holds all that is known of where the table lies, so no shift of the field is left.
    fn as_flaws(&self, scene: &Scene) -> Vec<KeyChange> {
        let Some(Gantry { drawn_map: drawn, axes, .. }) = scene.gantry() else { return Vec::new() };
        let map = self.map;
        let mut changes = vec![
            KeyChange::new("flaws.origin", pair((map.origin.0 - drawn.origin.0).0, (map.origin.1 - drawn.origin.1).0)),
            KeyChange::new("flaws.scale", pair(map.scale.0.0, map.scale.1.0)),
            KeyChange::new("flaws.rotation", map.rotation.0),
            KeyChange::new("flaws.skew", map.skew.0),
            KeyChange::new("flaws.field_shift", "(0, 0)"),
            KeyChange::new("flaws.field_turn", 0),
        ];
        if axes.z.is_some() {
            changes.push(KeyChange::new("flaws.height", rounded((map.height - drawn.height).0, 2)));
        }
        changes
    }
}
