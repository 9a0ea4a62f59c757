//! Fits the table's origin, scale, rotation and skew, and its height under a Z axis.

use glam::{DMat2, DMat3, DVec2, DVec3};

use crate::{
    base::units::{Deg, Mm, Point, Ratio, rounded},
    games::Slot,
    model::{
        calibration::{
            Fit, GantryCalibration, MechanismCalibration, Pose,
            fit::{Suspects, held_out},
        },
        kinematics::{BoardMap, Travel},
        scene::Scene,
    },
};

/// A square further than this from where all the others put it is a suspect.
const SUSPECT: Mm = Mm(4.0);

/// The map that best takes each point to its travel. Unless they span the board, `start` is only shifted.
pub fn map_through(start: BoardMap, pairs: &[(Point, Travel)]) -> (BoardMap, bool) {
    let (mut normal, mut by_axis) = (DMat3::ZERO, [DVec3::ZERO; 2]);
    for (point, travel) in pairs {
        let row = point.flat().extend(1.0);
        normal += DMat3::from_cols(row * row.x, row * row.y, row);
        by_axis = [by_axis[0] + row * travel.0.x, by_axis[1] + row * travel.0.y];
    }
    let count = pairs.len().max(1) as f64;
    // The determinant is the count cubed times the points' variances along their two main directions.
    let is_spanning = normal.determinant() > count.powi(3) * 20_f64.powi(4);
    let (axes, origin) = if is_spanning {
        let [x, y] = by_axis.map(|sums| normal.inverse() * sums);
        (DMat2::from_cols(DVec2::new(x.x, y.x), DVec2::new(x.y, y.y)), DVec2::new(x.z, y.z))
    } else {
        let (axes, origin) = start.parts();
        (axes, origin + pairs.iter().map(|(point, travel)| travel.0 - start.travel_to(*point).0).sum::<DVec2>() / count)
    };
    // The axes are (sx cos a, sy sin a) and (-sx sin b, sy cos b), which a few rounds take apart.
    let mut scale = DVec2::ONE;
    let mut angles = (0.0_f64, 0.0_f64);
    for _ in 0..8 {
        scale = DVec2::new(axes.x_axis.x / angles.0.cos(), axes.y_axis.y / angles.1.cos());
        angles = ((axes.x_axis / scale).to_angle(), (-(axes.y_axis / scale).perp()).to_angle());
    }
    let degrees = |radians: f64| Deg(rounded(radians.to_degrees(), 3));
    let origin = (Mm(rounded(origin.x, 2)), Mm(rounded(origin.y, 2)));
    let scale = (Ratio(rounded(scale.x, 5)), Ratio(rounded(scale.y, 5)));
    (BoardMap { origin, scale, rotation: degrees(angles.0), skew: degrees(angles.1 - angles.0), ..start }, is_spanning)
}

pub(super) fn fit(calibration: &mut GantryCalibration, scene: &Scene, suspects: Suspects) -> Fit {
    let aim = |slot: &Slot| Some(scene.table.places.get(slot)?.raised(scene.taught_height()));
    let mut kept: Vec<TaughtPlace> = calibration
        .taught
        .iter()
        .filter_map(|(slot, &pose)| Some(TaughtPlace { slot: slot.clone(), aim: aim(slot)?, pose }))
        .collect();
    let all = kept.clone();
    let mut fit = Fit::default();

    // How far off a place is by the others, and whether those span the board.
    let miss_without = |places: &[TaughtPlace], index: usize| {
        let mut others = places.to_vec();
        let sample = others.remove(index);
        let (map, is_spanning) = map_of(calibration.map, &others);
        (GantryCalibration { map, ..calibration.clone() }.tip_at(sample.pose).distance(sample.aim), is_spanning)
    };
    // Four squares show that one is wrong, but it takes five to show which.
    while suspects == Suspects::LeftOut && kept.len() >= 5 {
        let miss = |index: usize| {
            let (miss, is_spanning) = miss_without(&kept, index);
            is_spanning.then_some((index, miss))
        };
        match (0..kept.len()).filter_map(miss).max_by(|a, b| a.1.0.total_cmp(&b.1.0)) {
            Some((index, miss)) if miss > SUSPECT => fit.suspects.push(kept.remove(index).slot),
            _ => break,
        }
    }
    fit.held_out = held_out(kept.len(), |index| miss_without(&kept, index).0);

    let (map, is_spanning) = map_of(calibration.map, &kept);
    calibration.map = map;
    fit.residuals =
        all.into_iter().map(|sample| (sample.slot, (sample.aim, calibration.tip_at(sample.pose)))).collect();
    if !is_spanning {
        fit.undetermined = vec!["scale.x", "scale.y", "rotation", "skew"];
    }
    fit
}

/// A taught place: where the tip should have been, and the pose that it was in.
#[derive(Clone)]
struct TaughtPlace {
    slot: Slot,
    aim: Point,
    pose: Pose,
}

/// Like `map_through`, with the mean height too. That stays zero for a gantry with no Z axis.
fn map_of(start: BoardMap, samples: &[TaughtPlace]) -> (BoardMap, bool) {
    let pairs: Vec<_> = samples.iter().map(|sample| (sample.aim, sample.pose.travel())).collect();
    let (mut map, is_spanning) = map_through(start, &pairs);
    if !samples.is_empty() {
        let sum: f64 = samples.iter().map(|sample| (sample.aim.height() + sample.pose.depth()).0).sum();
        map.height = Mm(rounded(sum / samples.len() as f64, 2));
    }
    (map, is_spanning)
}
