//! What a survey found, and whether a game could be played on that.

use serde::Serialize;

use crate::{
    base::units::{Mm, MmPerS, Seconds},
    games::Slot,
    model::kinematics::BoardMap,
    run::MOST_FAULTY_SENSORS,
};

/// Homing repeats to within this, and the least that a motor can slip is more.
const MOST_DRIFT: Mm = Mm(0.7);

#[derive(Clone, Debug, Serialize)]
pub struct Survey {
    pub dead_reeds: Vec<Slot>,
    pub weak_reeds: Vec<Slot>,
    pub stuck_reeds: Vec<Slot>,
    #[serde(skip)]
    pub sensors: &'static str,
    /// Squares whose reed works, but stays open under a piece on the centre.
    pub unsensed: Vec<Slot>,
    /// How far the step count had drifted by the end, along x and y.
    #[serde(rename = "lost_steps_mm")]
    pub lost_steps: [Mm; 2],
    #[serde(rename = "sim_seconds")]
    pub time: Seconds,
    #[serde(rename = "lag_mm")]
    pub lag: Mm,
    #[serde(rename = "backlash_mm")]
    pub backlash: Mm,
    pub safe_speed: Option<MmPerS>,
    #[serde(skip)]
    pub map: BoardMap,
}

impl Survey {
    /// Why a game would fail on this gantry, whatever its calibration.
    pub fn problems(&self) -> Vec<String> {
        let mut problems = Vec::new();
        if !self.unsensed.is_empty() {
            let squares: Vec<&str> = self.unsensed.iter().map(Slot::name).collect();
            problems.push(format!(
                "A piece on the centre of {} is not sensed. A reed is blind straight above its middle: mount the reeds \
                 about half their length off centre, and give that as `reeds.offset`.",
                squares.join(" or ")
            ));
        }
        if self.dead_reeds.len() + self.stuck_reeds.len() > MOST_FAULTY_SENSORS as usize {
            problems.push(format!(
                "No more than {MOST_FAULTY_SENSORS} faulty sensors can be played around: look at their wiring."
            ));
        }
        if self.lost_steps.iter().any(|lost| lost.0.abs() > MOST_DRIFT.0) {
            problems.push(
                "The motors lost steps, so the map may be off: lower `motion.acceleration` and the speeds.".to_owned(),
            );
        }
        if self.safe_speed.is_none() {
            problems.push(
                "No speed was found at which the piece arrives: lower `motion.speed`, or use a stronger magnet."
                    .to_owned(),
            );
        }
        problems
    }

    pub fn describe(&self) -> String {
        let BoardMap { origin, scale, rotation, skew, .. } = self.map;
        let list = |slots: &[Slot]| {
            if slots.is_empty() {
                "none".to_owned()
            } else {
                slots.iter().map(Slot::name).collect::<Vec<_>>().join(", ")
            }
        };
        let speed = self.safe_speed.map_or("not found".to_owned(), |speed| format!("{speed:.0}"));
        let sensors = self.sensors;
        let mut lines = vec![
            format!(
                "Origin ({}, {}), scale ({:.4}, {:.4}), rotation {rotation:.2}, skew {skew:.2}.",
                origin.0, origin.1, scale.0, scale.1
            ),
            format!("Lag {}, backlash {}, safe speed {speed}.", self.lag, self.backlash),
            format!(
                "Dead {sensors}: {}. Weak {sensors}: {}. Stuck {sensors}: {}.",
                list(&self.dead_reeds),
                list(&self.weak_reeds),
                list(&self.stuck_reeds)
            ),
            format!("Steps lost in {:.0}: x {}, y {}.", self.time, self.lost_steps[0], self.lost_steps[1]),
        ];
        if !self.dead_reeds.is_empty() || !self.stuck_reeds.is_empty() {
            lines.push("With this calibration, games go on without the dead and the stuck ones.".to_owned());
        }
        lines.extend(self.problems().iter().map(|problem| format!("Failed: {problem}")));
        lines.join("\n")
    }
}
