//! Tells the unit of an arm's table by the size of its numbers.

use std::{collections::BTreeMap, f64::consts::TAU, ops::RangeInclusive};

use super::{
    ImportOptions, TableUnit, Written,
    positions::{ImportedPosition, Positions},
    problem::Problem,
};
use crate::{base::units::Deg, games::Slot, model::kinematics::ArmModel};

/// Some servo of every arm stands further round than this.
const LEAST_DEGREES: f64 = 15.0;
/// Most values of a table in microseconds are larger, and no count of a PCA9685 is.
const LEAST_MICROSECONDS: f64 = 700.0;
/// No hobby servo takes a longer pulse.
const MOST_MICROSECONDS: f64 = 2600.0;
/// A sketch that makes its own pulses may go a little below 0 degrees, and still count from the end of the travel.
const LEAST_UNSIGNED: Deg = Deg(-30.0);
/// A bus servo counts this many steps to a turn.
pub(super) const STEPS_IN_A_TURN: f64 = 4096.0;
/// A servo's pulses at 50 Hz, in percent.
const DUTY_CYCLES: RangeInclusive<f64> = 2.0..=13.0;

/// Each value with the travel of its servo.
fn values_with_travel(arm: &ArmModel, positions: &Positions) -> Vec<(f64, Deg)> {
    let pairs = positions.values().flat_map(|position| position.values.iter().zip(arm.mounts()));
    pairs.filter_map(|(value, (_, mount))| Some(((*value)?, mount.travel))).collect()
}

pub(super) fn by_size(arm: &ArmModel, positions: &Positions) -> TableUnit {
    let all = values_with_travel(arm, positions);
    let count = |holds: fn(f64, Deg) -> bool| all.iter().filter(|&&(value, travel)| holds(value, travel)).count();
    let are_most = |holds| count(holds) * 2 > all.len();
    if !all.is_empty() && count(|value, _| value.abs() < LEAST_DEGREES) == all.len() {
        let are_duty_cycles = count(|value, _| DUTY_CYCLES.contains(&value)) == all.len();
        if are_duty_cycles && count(|value, _| value > TAU) > 0 { TableUnit::DutyCycle } else { TableUnit::Radians }
    } else if are_most(|value, _| value > LEAST_MICROSECONDS) {
        // One number that is too large is more likely mistyped.
        let are_steps =
            count(|value, _| value > MOST_MICROSECONDS) > 1 && count(|value, _| value > STEPS_IN_A_TURN) == 0;
        if are_steps { TableUnit::Steps } else { TableUnit::Microseconds }
    } else if are_most(|value, travel| value > travel.0) {
        TableUnit::Counts
    } else {
        TableUnit::Degrees
    }
}

/// Asks about a unit that size alone cannot settle, and proposes it.
pub(super) fn doubt_of(unit: TableUnit, positions: &Positions, proposal: &mut ImportOptions) -> Option<Problem> {
    let problem = match unit {
        TableUnit::Radians => "these values are too small for degrees, and may be radians",
        TableUnit::DutyCycle => "these values are too small for degrees, and may be duty cycles",
        TableUnit::Steps => "these values are too large for microseconds, and may be a bus servo's steps",
        _ => return None,
    };
    let first = positions.values().map(|position| position.line).min()?;
    proposal.unit = Some(unit);
    Some(first.problem(problem, "turn them into degrees or microseconds"))
}

/// Asks where angles count from if they have signs. For each joint it proposes the end or the middle of the servo's
/// travel, whichever brings the table nearer to the `drawn` angles.
pub(super) fn doubt_of_zero(
    (arm, drawn): (&ArmModel, &BTreeMap<Slot, Vec<f64>>),
    unit: TableUnit,
    positions: &Positions,
    proposal: &mut ImportOptions,
) -> Option<Problem> {
    if !matches!(unit, TableUnit::Radians | TableUnit::Degrees) || !proposal.written.is_empty() {
        return None;
    }
    let in_degrees = |value: f64| if unit == TableUnit::Radians { value.to_degrees() } else { value };
    let is_signed = |(joint, value): (usize, &Option<f64>)| {
        let least = if unit == TableUnit::Radians || joint == 0 { Deg(0.0) } else { LEAST_UNSIGNED };
        value.is_some_and(|value| Deg(in_degrees(value)) < least)
    };
    // One sign alone is more likely mistyped.
    let second = positions.values().filter(|position| position.values.iter().enumerate().any(is_signed)).nth(1)?;
    for (joint, (_, mount)) in arm.mounts().enumerate() {
        let angle_and_drawn = |(slot, position): (&Slot, &ImportedPosition)| {
            Some((in_degrees((*position.values.get(joint)?)?), *drawn.get(slot)?.get(joint)?))
        };
        let pairs: Vec<(f64, f64)> = positions.iter().filter_map(angle_and_drawn).collect();
        let misfit = |trim: &f64| {
            let is_outside = pairs.iter().any(|(angle, _)| !(0.0..=mount.travel.0).contains(&(angle + trim)));
            (is_outside, pairs.iter().map(|(angle, drawn)| (angle + trim - drawn).abs()).sum::<f64>() as u64)
        };
        let trim = [0.0, mount.travel.0 / 2.0].into_iter().min_by_key(misfit)?;
        proposal.written.push(Written { is_reversed: false, trim });
    }
    let problem = "some angles are below 0, so they may count from the middle of a servo's travel";
    Some(second.line.problem(problem, "count them from the end of the travel"))
}
