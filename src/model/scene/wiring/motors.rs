//! The wires of the steppers, and of what lifts a magnet under the board.

use serde::Deserialize;

use super::{Wiring, refusal};
use crate::{
    base::{
        document::{Document, InputError},
        units::{Micros, Ratio},
    },
    model::{
        kinematics::AXIS_NAMES,
        scene::{
            Scene,
            board::{Pin, SparePin},
            tools::MagnetBelow,
        },
    },
};
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub enum MotorWiring {
    Bridge { inputs: [Pin; 4], enable: SparePin },
    StepDir { step: Pin, direction: Pin, enable: SparePin, microsteps: u8 },
}

/// What raises a permanent magnet.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub enum LiftWiring {
    /// The `magnet` pin switches a coil, or a solenoid that lifts.
    #[default]
    None,
    Servo {
        pin: Pin,
        down: Micros,
        up: Micros,
        /// The pulse that turns the magnet's other pole up.
        #[serde(default)]
        flipped: Option<Micros>,
    },
    Stepper {
        step: Pin,
        direction: Pin,
        #[serde(default)]
        enable: SparePin,
        steps_per_mm: Ratio,
    },
}

impl MotorWiring {
    /// The pins that turn it, and the one that switches it on.
    pub fn pins(self) -> (Vec<Pin>, SparePin) {
        match self {
            Self::Bridge { inputs, enable } => (inputs.into(), enable),
            Self::StepDir { step, direction, enable, .. } => (vec![step, direction], enable),
        }
    }

    /// An L298N is half-stepped.
    pub fn steps_per_full_step(self) -> u8 {
        match self {
            Self::Bridge { .. } => 2,
            Self::StepDir { microsteps, .. } => microsteps,
        }
    }
}

impl Wiring {
    /// The drivers of x, y and z.
    pub fn motors(&self) -> [Option<MotorWiring>; 3] {
        [self.x, self.y, self.z]
    }

    /// The pins of each motor and of the lift, by their keys. Drivers often share their enable pin, so it counts once.
    pub(super) fn motor_groups(&self) -> Vec<(&'static str, Vec<Pin>)> {
        let lift = match self.lift {
            LiftWiring::None => None,
            LiftWiring::Servo { pin, .. } => Some((vec![pin], SparePin(None))),
            LiftWiring::Stepper { step, direction, enable, .. } => Some((vec![step, direction], enable)),
        };
        let drivers = AXIS_NAMES.into_iter().zip(self.motors().map(|motor| motor.map(MotorWiring::pins)));
        let mut groups = Vec::new();
        let mut enables = Vec::new();
        for (key, driver) in drivers.chain([("lift", lift)]) {
            let Some((mut pins, enable)) = driver else { continue };
            if !enables.contains(&enable) {
                pins.extend(enable.0);
                enables.push(enable);
            }
            groups.push((key, pins));
        }
        groups
    }

    pub(super) fn validate_motors(&self, scene: &Scene, file: &Document) -> Result<(), InputError> {
        let Some(gantry) = scene.gantry() else { return Ok(()) };
        for (name, motor) in AXIS_NAMES.into_iter().zip(self.motors()).take(gantry.axes.count()) {
            let Some(motor) = motor else {
                let remedy =
                    format!("add {name}: StepDir(step: \"D4\", direction: \"D7\", enable: \"\", microsteps: 4)");
                return Err(refusal(file, name, format!("nothing drives the {name} motor"), remedy));
            };
            if !motor.steps_per_full_step().is_power_of_two() {
                return Err(refusal(file, name, "`microsteps` is not a power of two", "write 1, 2, 4, 8, 16 or 32"));
            }
        }
        let [x, y, _] = self.motors().map(|motor| motor.map(MotorWiring::steps_per_full_step));
        if gantry.drive.kinematics.is_coupled() && x != y {
            let problem = "both motors move both axes, so their steps must be the same size";
            return Err(refusal(file, "y", problem, "give both the same `microsteps`"));
        }
        if self.end_stops.len() != gantry.axes.count() {
            let problem =
                format!("the gantry has {} axes, and each needs an entry in `end_stops`", gantry.axes.count());
            return Err(refusal(file, "end_stops", problem, "list a pin for each, or \"\" where a hand sets the zero"));
        }
        Ok(())
    }

    /// Refuses a wiring that cannot switch or lift a magnet under the board as the scene needs.
    pub(super) fn validate_lift(&self, magnet: &MagnetBelow, scene: &Scene, file: &Document) -> Result<(), InputError> {
        if magnet.is_coil() && !matches!(self.lift, LiftWiring::None) {
            let remedy = "write `kind: Lifted(drop: 16, speed: 60)` under `magnet`, or `lift: None` and a `magnet` pin";
            return Err(refusal(file, "lift", "a lift is wired, but the magnet is a coil", remedy));
        }
        let can_flip = self.magnet_flip.0.is_some() || matches!(self.lift, LiftWiring::Servo { flipped: Some(_), .. });
        if scene.table.pieces.opposite_poles && !can_flip {
            return Err(file.error(
                "pieces.opposite_poles",
                "the magnet cannot turn its other pole up, so it would push one side's pieces away",
                "wire a coil's H-bridge as `wiring.magnet_flip`, or give a servo lift its `flipped` pulse",
            ));
        }
        match self.lift {
            LiftWiring::None if self.magnet.0.is_none() => {
                Err(refusal(file, "magnet", "nothing switches the magnet", "name its pin, or wire a `lift`"))
            }
            LiftWiring::None => Ok(()),
            LiftWiring::Servo { pin, down, up, flipped } => {
                file.within("wiring.lift.down", down, 500.0..=2500.0)?;
                file.within("wiring.lift.up", up, 500.0..=2500.0)?;
                flipped.iter().try_for_each(|&pulse| file.within("wiring.lift.flipped.0", pulse, 500.0..=2500.0))?;
                let (problem, remedy) = if pin.is_inverted {
                    ("a servo's pin cannot be inverted", "remove the `!`")
                } else if (up.0 - down.0).abs() < 100.0 {
                    ("`up` and `down` are all but the same pulse", "set them at least 100 µs apart")
                } else if flipped.is_some_and(|pulse| (down.0 - pulse.0) * (up.0 - down.0).signum() < 100.0) {
                    ("`down` is not between `up` and `flipped`", "set them at least 100 µs to either side of it")
                } else {
                    return Ok(());
                };
                Err(file.error("wiring.lift", problem, remedy))
            }
            LiftWiring::Stepper { steps_per_mm, .. } => {
                file.within("wiring.lift.steps_per_mm", steps_per_mm, 1.0..=300.0)
            }
        }
    }
}
