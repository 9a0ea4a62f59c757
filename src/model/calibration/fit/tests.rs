use rand::RngExt;

use super::*;
use crate::{
    base::units::{Deg, Ratio, dice},
    model::{
        calibration::{ArmCalibration, map_through},
        kinematics::{BoardMap, FieldPose, ServoAngles},
    },
    session::Setup,
};

/// An arm with hidden errors, taught perfectly at every slot.
fn hidden_arm(setup: &Setup, seed: u64) -> ArmCalibration {
    let mut dice = dice(seed, 0);
    let mut truth = ArmCalibration::from_drawing(&setup.scene).unwrap();
    let mut within = |limit: f64| dice.random_range(-limit..limit);
    for (_, mount) in truth.arm.mounts_mut() {
        mount.zero = mount.zero + Deg(within(6.0));
        mount.gain = Ratio(1.0 + within(0.06));
    }
    truth.field = FieldPose { shift: (Mm(within(8.0)), Mm(within(8.0))), turn: Deg(within(3.0)) };
    truth.propose(&setup.scene);
    truth
}

fn fitted(
    setup: &Setup,
    start: &ArmCalibration,
    taught: impl Iterator<Item = (Slot, ServoAngles)>,
) -> (ArmCalibration, Fit) {
    let mut start = start.clone();
    start.taught = taught.collect();
    let mut calibration = Calibration::of(Box::new(start));
    let fit = calibration.fit(&setup.scene).unwrap();
    (calibration.linkage().unwrap().clone(), fit)
}

fn only<'a>(truth: &'a ArmCalibration, names: &'a [&str]) -> impl Iterator<Item = (Slot, ServoAngles)> + 'a {
    truth.proposed.clone().into_iter().filter(|(slot, _)| names.contains(&slot.name()))
}

fn worst_miss(truth: &ArmCalibration, found: &ArmCalibration) -> f64 {
    truth
        .proposed
        .iter()
        .map(|(slot, &right)| truth.arm.tip(right).distance(truth.arm.tip(found.position(slot).unwrap())).0)
        .fold(0.0, f64::max)
}

#[test]
fn six_slots_give_all_nineteen_even_with_a_reversed_servo_and_three_follow_a_moved_field() {
    let setup = Setup::built_in("tictactoe", &[]);
    let scene = &setup.scene;
    let mut truth = hidden_arm(&setup, 1);
    truth.arm.elbow.zero = Deg(141.0);
    truth.arm.elbow.gain = Ratio(-0.97);
    truth.propose(scene);
    let (mut found, fit) = fitted(
        &setup,
        &ArmCalibration::from_drawing(scene).unwrap(),
        only(&truth, &["X1", "X5", "O1", "O5", "2", "8"]),
    );
    assert!(worst_miss(&truth, &found) < 0.6 && fit.suspects.is_empty() && fit.teach_next.is_some());
    assert!(
        fit.reversed == ["elbow"] && fit.undetermined.contains(&"field.y") && !fit.undetermined.contains(&"base.gain"),
        "{fit:?}"
    );
    assert!(only(&truth, &["X1"]).all(|(slot, angles)| found.taught[&slot] == angles));

    truth.field.shift.1.0 -= 15.0;
    truth.field.turn.0 += 4.0;
    found.keeps_arm = true;
    truth.propose(scene);
    assert!(worst_miss(&truth, &fitted(&setup, &found, only(&truth, &["X1", "O1", "8"])).0) < 1.0);
}

#[test]
fn a_mistaught_slot_is_the_only_suspect_and_whole_degrees_raise_none() {
    let setup = Setup::built_in("tictactoe", &[]);
    for seed in 0..6 {
        let truth = hidden_arm(&setup, seed);
        let drawn = ArmCalibration::from_drawing(&setup.scene).unwrap();
        let mut table: Vec<_> = truth
            .proposed
            .iter()
            .map(|(slot, angles)| (slot.clone(), ServoAngles(angles.0.map(|angle| Deg(angle.0.round())))))
            .collect();
        assert_eq!(fitted(&setup, &drawn, table.iter().cloned()).1.suspects, []);
        let wrong = seed as usize * 3;
        table[wrong].1.0[seed as usize % 3].0 += 5.0;
        let (found, fit) = fitted(&setup, &drawn, table.iter().cloned());
        assert_eq!((&fit.suspects[..], found.taught[&table[wrong].0]), (&[table[wrong].0.clone()][..], table[wrong].1));
        assert!(fit.rms() < Mm(2.5));
    }
}

#[test]
fn three_squares_give_the_map_and_squares_in_a_line_only_shift_it() {
    let drawn = Setup::built_in("chess", &[]).drawn_gantry().drawn_map;
    let truth = BoardMap {
        origin: (Mm(360.0), Mm(231.0)),
        scale: (Ratio(1.02), Ratio(0.985)),
        rotation: Deg(-1.5),
        skew: Deg(0.8),
        height: Mm(0.0),
    };
    let pairs = |points: [(f64, f64); 3]| {
        points.map(|(x, y)| Point::new(Mm(x), Mm(y), Mm(0.0))).map(|point| (point, truth.travel_to(point)))
    };
    assert_eq!(map_through(drawn, &pairs([(-192.5, -192.5), (192.5, -192.5), (192.5, 192.5)])), (truth, true));
    assert_eq!(
        map_through(drawn, &pairs([(-192.5, 0.0), (0.0, 0.0), (192.5, 0.0)])),
        (BoardMap { origin: truth.origin, ..drawn }, false)
    );
}
