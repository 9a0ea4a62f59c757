//! Our commands as Grbl's G-code, and the settings that it assumes.

use std::collections::BTreeMap;

use glam::{DVec2, DVec3};

use super::grbl_needs::{acceleration_of_a_motor, require_sound_settings};
use crate::{
    base::{
        document::InputError,
        units::{Mm, MmPerS2, Ratio},
    },
    control::command::Command,
    model::{
        kinematics::{Axes, Kinematics},
        scene::{
            GantryScene, Scene,
            gantry::MagnetKind,
            grbl::{GrblSpec, MagnetOutput},
            wiring::LiftWiring,
        },
    },
};

/// What Grbl needs to know of a robot.
#[derive(Clone, Debug)]
pub struct Profile {
    pub spec: GrblSpec,
    pub axes: Axes,
    pub kinematics: Kinematics,
    pub acceleration: MmPerS2,
    magnet: MagnetKind,
    /// The `$` settings under which Grbl moves as the twin does.
    pub assumed: BTreeMap<u8, f64>,
}

impl Profile {
    /// Says why, if Grbl cannot drive the robot.
    pub fn of(scene: &Scene) -> Result<Self, InputError> {
        let Scene::Gantry(scene) = scene else {
            let problem = format!("boardtwin cannot drive the {} through Grbl", scene.robot());
            return Err(InputError::new(problem, "Firmata is for the arm, and Grbl for the gantry"));
        };
        let can_flip =
            matches!(scene.grbl.magnet, MagnetOutput::Spindle | MagnetOutput::Servo { flipped: Some(_), .. });
        if scene.pieces.opposite_poles && !can_flip {
            let remedy = "set `grbl.magnet` to Spindle, whose M4 reverses it, or to a Servo with `flipped`";
            return Err(InputError::new("Grbl has no way to turn the magnet's other pole up", remedy));
        }
        if scene.grbl.magnet == MagnetOutput::Z && scene.magnet.kind == MagnetKind::Coil {
            return Err(InputError::new("`grbl.magnet` is Z, but the magnet is a coil", "set `magnet.kind` to Lifted"));
        }
        let has_lift = scene.wiring.as_ref().is_some_and(|wiring| !matches!(wiring.lift, LiftWiring::None));
        if has_lift && matches!(scene.grbl.magnet, MagnetOutput::Coolant | MagnetOutput::Spindle) {
            let problem = "`grbl.magnet` only switches a pin, which moves no lift";
            return Err(InputError::new(problem, "set it to Z, or to Servo(down: 500, up: 1000) with your own speeds"));
        }
        let mut assumed = drawn_settings(scene);
        require_sound_settings(&scene.grbl, &assumed)?;
        assumed.extend(scene.grbl.settings.iter().map(|(&number, value)| (number, value.0)));
        Ok(Self {
            spec: scene.grbl.clone(),
            axes: scene.axes(),
            kinematics: scene.gantry.kinematics,
            acceleration: acceleration_of_a_motor(scene),
            magnet: scene.magnet.kind,
            assumed,
        })
    }

    /// For X and Y: 1 if it counts away from home, and -1 if towards it.
    pub fn directions(&self) -> DVec2 {
        self.axes.reordered(self.axes.home.inwards()) * self.signs()
    }

    /// For X and Y: 1 if it counts as the board's own axis does.
    pub fn signs(&self) -> DVec2 {
        DVec2::from(self.spec.reversed.map(|is_reversed| if is_reversed { -1.0 } else { 1.0 }))
    }

    pub fn coder(&self) -> Coder {
        Coder {
            half_step: self.axes.half_step,
            directions: self.directions(),
            output: self.spec.magnet,
            magnet: self.magnet,
            full_power: self.spec.settings.get(&30).copied().unwrap_or(Ratio(1000.0)),
            zero: DVec3::ZERO,
        }
    }
}

fn drawn_settings(scene: &GantryScene) -> BTreeMap<u8, f64> {
    let (motion, kinematics) = (&scene.motion, scene.gantry.kinematics);
    // Grbl limits each motor by itself, so a Cartesian machine speeds up faster along a diagonal.
    let acceleration = motion.acceleration.0 / if kinematics.is_coupled() { 1.0 } else { std::f64::consts::SQRT_2 };
    let top_speed = (motion.travel_speed.0.max(motion.speed.0) * 60.0).round();
    let mut settings =
        BTreeMap::from([(110, top_speed), (111, top_speed), (120, acceleration.floor()), (121, acceleration.floor())]);
    settings.extend(scene.steps_per_mm().into_iter().map(|(number, steps)| (number, steps.0)));
    // A laser is on only while it moves.
    if matches!(scene.grbl.magnet, MagnetOutput::Spindle | MagnetOutput::Servo { .. }) {
        settings.insert(32, 0.0);
    }
    settings
}

/// Turns commands into G-code in millimetres.
#[derive(Clone, Copy, Debug)]
pub struct Coder {
    half_step: Mm,
    directions: DVec2,
    output: MagnetOutput,
    magnet: MagnetKind,
    /// The spindle speed for full power. Without one, `M3` leaves its pin off.
    pub full_power: Ratio,
    /// The coordinates of home, with the magnet down.
    pub zero: DVec3,
}

impl Coder {
    /// None for homing, and for the arm's commands.
    pub fn code(&self, command: Command) -> Option<String> {
        Some(match command {
            Command::Steps { to, ramp } => {
                let place =
                    self.zero.truncate() + self.offset_of(DVec2::from(to.padded().map(f64::from)) * self.half_step.0);
                format!("G1 X{:.3} Y{:.3} F{:.0}", place.x, place.y, f64::from(ramp.cruise) * self.half_step.0 * 60.0)
            }
            Command::Magnet(is_on) => self.switch(is_on),
            Command::FlippedMagnet => match self.output {
                MagnetOutput::Servo { flipped: Some(speed), .. } => format!("M3 S{speed:.0}"),
                _ => format!("M4 S{:.0}", self.full_power),
            },
            Command::Wait(time) => format!("G4 P{}", f64::from(time.0) / 1000.0),
            Command::Home { .. } | Command::Servos { .. } | Command::Suction { .. } => return None,
        })
    }

    /// How far Grbl's coordinates are from those of home, at this distance from the end stops.
    pub fn offset_of(&self, position: DVec2) -> DVec2 {
        position * self.directions
    }

    pub fn half_steps_at(&self, coordinates: DVec3) -> DVec2 {
        ((coordinates - self.zero).truncate() * self.directions / self.half_step.0).round()
    }

    fn switch(&self, is_on: bool) -> String {
        match (self.output, self.magnet) {
            (MagnetOutput::Z, MagnetKind::Lifted { drop, speed }) => {
                format!("G1 Z{:.3} F{:.0}", self.zero.z + if is_on { drop.0 } else { 0.0 }, speed.0 * 60.0)
            }
            (MagnetOutput::Servo { down, up, .. }, _) => format!("M3 S{:.0}", if is_on { up } else { down }),
            (MagnetOutput::Spindle, _) if is_on => format!("M3 S{:.0}", self.full_power),
            (MagnetOutput::Spindle, _) => "M5".to_owned(),
            (MagnetOutput::Coolant | MagnetOutput::Z, _) => if is_on { "M8" } else { "M9" }.to_owned(),
        }
    }
}
