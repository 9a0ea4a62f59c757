//! Turns the numbers of a table into the robot's own: servo angles, or a carriage's travel.

use std::collections::BTreeMap;

use glam::DVec2;

use super::{
    ImportOptions, TableUnit,
    positions::{ImportedPosition, Positions},
    problem::{Problem, SourceLine},
    sending::Sending,
    units::{
        STEPS_IN_A_TURN, {self},
    },
};
use crate::{
    base::{
        Channels,
        units::{Deg, Micros, Mm, Point, rounded},
    },
    games::Slot,
    model::{
        Pulse,
        calibration::{Calibration, Pose},
        kinematics::{ArmModel, ServoAngles, ServoMount},
        scene::{Linkage, Scene},
    },
};

pub(super) const HOW_TO_GIVE_PLACES: &str =
    "give servo angles, or millimetres with x forwards from the base axis, y to its left, and z up from the table";
/// No gantry is longer.
const LONGEST_TRAVEL: Mm = Mm(5000.0);

pub(super) struct Converter<'a> {
    scene: &'a Scene,
    /// The calibration from the drawing, with its values for each slot.
    drawing: Calibration,
    drawn: BTreeMap<Slot, Vec<f64>>,
    unit: Option<TableUnit>,
    pub sending: Sending,
}

impl<'a> Converter<'a> {
    pub fn new(scene: &'a Scene, unit: Option<TableUnit>, sending: Sending) -> Self {
        let drawing = Calibration::from_drawing(scene);
        Self { scene, drawn: drawing.table(scene).into_iter().collect(), drawing, unit, sending }
    }

    pub fn unit_of(&self, positions: &Positions) -> TableUnit {
        let Some(Linkage { arm, .. }) = self.scene.linkage() else { return TableUnit::Millimetres };
        self.unit.unwrap_or_else(|| units::by_size(arm, positions))
    }

    /// What is unclear about the unit and about where angles count from. Our guesses go into `proposal`.
    pub fn questions(&self, positions: &Positions, proposal: &mut ImportOptions) -> Vec<Problem> {
        let unit = self.unit_of(positions);
        let mut questions = self.sending.questions(unit, proposal);
        if let Some(Linkage { arm, .. }) = self.scene.linkage() {
            let doubt = units::doubt_of(unit, positions, proposal);
            if self.unit.is_none() {
                questions.extend(doubt);
            }
            questions.extend(units::doubt_of_zero((arm, &self.drawn), unit, positions, proposal));
        }
        questions
    }

    /// Where the drawing has the tool at each slot.
    pub fn drawn_places(&self) -> BTreeMap<Slot, Point> {
        self.drawn.iter().map(|(slot, values)| (slot.clone(), self.place_of(values))).collect()
    }

    /// Where the scene's robot has its tool at each position. None if it cannot take them all.
    pub fn places(&self, positions: &Positions) -> Option<Vec<(Slot, Point)>> {
        let unit = self.unit_of(positions);
        let place = |(slot, position): (&Slot, _)| {
            Some((slot.clone(), self.place_of(&self.own_values(slot, position, unit).ok()?)))
        };
        positions.iter().map(place).collect()
    }

    fn place_of(&self, values: &[f64]) -> Point {
        self.drawing.mechanism.tip_at(Pose(values.iter().copied().collect()))
    }

    /// The drawing's calibration, with these positions as taught.
    pub fn calibration(&self, positions: &Positions) -> Result<Calibration, Problem> {
        let mut calibration = self.drawing.clone();
        let unit = self.unit_of(positions);
        let mut by_line: Vec<(&Slot, &ImportedPosition)> = positions.iter().collect();
        by_line.sort_by_key(|(_, position)| position.line);
        let mut taught = BTreeMap::new();
        for (slot, position) in by_line {
            taught.insert(slot.clone(), Pose(self.own_values(slot, position, unit)?.into_iter().collect()));
        }
        calibration.mechanism.set_taught(taught, self.scene);
        Ok(calibration)
    }

    fn own_values(&self, slot: &Slot, position: &ImportedPosition, unit: TableUnit) -> Result<Vec<f64>, Problem> {
        let ImportedPosition { line, values } = position;
        let [x, y, z] = [0, 1, 2].map(|column| values.get(column).copied().flatten());
        let flat = DVec2::new(x.unwrap_or_default(), y.unwrap_or_default());
        let Some(Linkage { arm, .. }) = self.scene.linkage() else { return self.travel(slot, *line, flat, z) };
        if unit != TableUnit::Millimetres {
            return self.angles(arm, slot, position, unit);
        }
        let place = Point(flat.extend(z.unwrap_or(self.scene.taught_height().0)));
        let unreachable = |why| line.problem(format!("the arm cannot reach this place: {why}"), HOW_TO_GIVE_PLACES);
        Ok(arm.reach(place).map_err(unreachable)?.0.iter().map(|angle| rounded(angle.0, 2)).collect())
    }

    /// A Z that the table leaves out keeps its drawn value.
    fn travel(&self, slot: &Slot, line: SourceLine, flat: DVec2, z: Option<f64>) -> Result<Vec<f64>, Problem> {
        let inwards = self.scene.gantry().map_or(DVec2::ONE, |gantry| gantry.drive.home.inwards());
        let is_in_travel = |length: &f64| (0.0..=LONGEST_TRAVEL.0).contains(length);
        if !(flat * inwards).to_array().iter().all(is_in_travel) {
            let remedy = "give millimetres from the end stops, counting up towards the h-file and rank 8";
            return Err(line.problem("this is not a place in the gantry's travel", remedy));
        }
        if z.is_some_and(|z| !is_in_travel(&-z)) {
            let remedy = "give z as Grbl does: 0 at the end stop at the top, and negative below it";
            return Err(line.problem("this is not a height in the gantry's travel", remedy));
        }
        let drawn_z = self.drawn.get(slot).and_then(|drawn| drawn.get(2)).copied();
        Ok(flat.to_array().into_iter().chain(z.or(drawn_z)).collect())
    }

    fn angles(
        &self,
        arm: &ArmModel,
        slot: &Slot,
        position: &ImportedPosition,
        unit: TableUnit,
    ) -> Result<Vec<f64>, Problem> {
        let angle = |(joint, (value, (name, mount))): (usize, (&Option<f64>, (_, &ServoMount)))| {
            let Some(value) = *value else {
                let drawn = self.drawn.get(slot).and_then(|drawn| drawn.get(joint).copied());
                let problem = format!("this row has no {name}, and the scene's arm does not reach slot {slot}");
                return drawn.ok_or_else(|| position.line.problem(problem, "correct the scene's dimensions"));
            };
            self.angle(joint, mount, value, unit).map(|angle| angle.0).ok_or_else(|| {
                let scale = mount.scale();
                if matches!(unit, TableUnit::Radians | TableUnit::Steps) {
                    let problem = format!("{value} lies outside the {:.0} that the scene's {name} turns", scale.travel);
                    return position.line.problem(problem, format!("correct the scene's `arm.{name}.travel`"));
                }
                let remedy = format!(
                    "use 0 to {} degrees, or {} to {} microseconds, throughout; or correct the scene's `arm.{name}`",
                    scale.travel.0, scale.pulses.0.0, scale.pulses.1.0
                );
                position.line.problem(format!("{value} is not a servo value like the others"), remedy)
            })
        };
        position.values.iter().zip(arm.mounts()).enumerate().map(angle).collect()
    }

    /// None if the servo cannot take it.
    fn angle(&self, joint: usize, mount: &ServoMount, value: f64, unit: TableUnit) -> Option<Deg> {
        let scale = mount.scale();
        let value = match unit {
            TableUnit::Radians => value.to_degrees(),
            TableUnit::Steps => scale.travel.0 / 2.0 + (value / STEPS_IN_A_TURN - 0.5) * 360.0,
            _ => value,
        };
        let sent = self.sending.written(joint, value);
        let width = match (unit, self.sending.pulses_of(joint)) {
            (TableUnit::Degrees, Some((least, most))) if (0.0..=360.0).contains(&sent) => {
                least + (most - least) * (sent / 180.0)
            }
            (TableUnit::Degrees | TableUnit::Radians | TableUnit::Steps, _) => {
                return scale.has_angle(Deg(sent)).then_some(Deg(rounded(sent, 3)));
            }
            (TableUnit::Counts, _) => self.sending.count * sent,
            (TableUnit::DutyCycle, _) => self.sending.period() * (sent / 100.0),
            (TableUnit::Microseconds | TableUnit::Millimetres, _) => Micros(sent),
        };
        let angle = Deg(rounded(scale.angle(Pulse(width.0.round() as u16)).0, 2));
        (scale.has_pulse(width) && scale.has_angle(angle)).then_some(angle)
    }

    /// How far whole degrees alone can put the tool from where it was meant to be. None for any other table.
    pub fn rounding(&self, positions: &Positions, calibration: &Calibration) -> Option<Mm> {
        let drawn = &self.scene.linkage()?.arm;
        let arm = calibration.linkage()?;
        let is_whole =
            positions.values().flat_map(|position| &position.values).flatten().all(|value| value.fract() == 0.0);
        if !is_whole || self.unit_of(positions) != TableUnit::Degrees {
            return None;
        }
        arm.taught.values().map(|&angles| half_a_degree_at(drawn, angles)).reduce(Mm::max)
    }
}

/// The furthest that the tip goes with every servo half a degree off.
fn half_a_degree_at(arm: &ArmModel, angles: ServoAngles) -> Mm {
    let off = |signs: usize| -> Channels<Deg> {
        angles.0.into_iter().enumerate().map(|(servo, angle)| angle + Deg((signs >> servo & 1) as f64 - 0.5)).collect()
    };
    (0..1 << angles.0.len())
        .map(|signs| arm.tip(ServoAngles(off(signs))).distance(arm.tip(angles)))
        .fold(Mm(0.0), Mm::max)
}
