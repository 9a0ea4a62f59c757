//! Our commands as Grbl's G-code, and the settings that it assumes.

use std::collections::BTreeMap;

use glam::{DVec2, DVec3};

use super::grbl_needs::{LASER_MODE, LEAST_POWER, acceleration_of_a_motor, require_sound_settings};
use crate::{
    base::{
        Channels,
        document::InputError,
        units::{MmPerS2, Ratio},
    },
    control::command::{Command, Ramp},
    model::{
        Pulse,
        kinematics::{Axes, Kinematics},
        scene::{
            GRBL_PULSE_STEP, Scene, Tool,
            grbl::{GrblSpec, MagnetOutput},
            netlist::PartJob,
            tools::MagnetKind,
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
    pub tool: Tool,
    /// The `$` settings under which Grbl moves as the twin does.
    pub assumed: BTreeMap<u8, f64>,
}

impl Profile {
    /// Says why, if Grbl cannot drive the robot.
    pub fn of(scene: &Scene) -> Result<Self, InputError> {
        let Some(gantry) = scene.gantry() else {
            let problem = format!("boardtwin cannot drive the {} through Grbl", scene.mechanism.name());
            return Err(InputError::new(problem, "Firmata is for the arm, and Grbl for the gantry"));
        };
        require_an_output_for_the_tool(scene)?;
        let mut assumed = drawn_settings(scene);
        require_sound_settings(&scene.grbl, &assumed)?;
        assumed.extend(scene.grbl.settings.iter().map(|(&number, value)| (number, value.0)));
        Ok(Self {
            spec: scene.grbl.clone(),
            axes: gantry.axes,
            kinematics: gantry.drive.kinematics,
            acceleration: acceleration_of_a_motor(scene),
            tool: scene.tool.clone(),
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
            axes: self.axes,
            // Grbl's Z counts upwards, and ours down from the end stop.
            directions: self.directions().extend(-1.0),
            output: self.spec.magnet,
            magnet: self.tool.magnet_below().map_or(MagnetKind::Coil, |magnet| magnet.spec.kind),
            full_power: self.spec.settings.get(&30).copied().unwrap_or(Ratio(1000.0)),
            zero: DVec3::ZERO,
            last_goal: DVec3::ZERO,
        }
    }
}

fn require_an_output_for_the_tool(scene: &Scene) -> Result<(), InputError> {
    let output = scene.grbl.magnet;
    let only_switches = matches!(output, MagnetOutput::Coolant | MagnetOutput::Spindle);
    let Some(magnet) = scene.tool.magnet_below() else {
        if only_switches {
            return Ok(());
        }
        let problem =
            format!("`grbl.magnet` is set for a lift under the board, and the tool is a {}", scene.tool.name());
        return Err(InputError::new(problem, "set it to Coolant or Spindle"));
    };
    let can_flip = matches!(output, MagnetOutput::Spindle | MagnetOutput::Servo { flipped: Some(_), .. });
    if scene.table.pieces.opposite_poles && !can_flip {
        let remedy = "set `grbl.magnet` to Spindle, whose M4 reverses it, or to a Servo with `flipped`";
        return Err(InputError::new("Grbl has no way to turn the magnet's other pole up", remedy));
    }
    if output == MagnetOutput::Z && magnet.is_coil() {
        return Err(InputError::new("`grbl.magnet` is Z, but the magnet is a coil", "set `magnet.kind` to Lifted"));
    }
    let has_lift = scene.netlist().is_ok_and(|netlist| netlist.part_for(PartJob::Lift).is_some());
    if has_lift && only_switches {
        let problem = "`grbl.magnet` only switches a pin, which moves no lift";
        return Err(InputError::new(problem, "set it to Z, or to Servo(down: 500, up: 1000) with your own speeds"));
    }
    Ok(())
}

fn drawn_settings(scene: &Scene) -> BTreeMap<u8, f64> {
    let motion = &scene.motion;
    let kinematics = scene.stepping().kinematics;
    // Grbl limits each motor by itself, so a Cartesian machine speeds up faster along a diagonal.
    let acceleration = motion.acceleration.0 / if kinematics.is_coupled() { 1.0 } else { std::f64::consts::SQRT_2 };
    let top_speed = (motion.travel_speed.0.max(motion.speed.0) * 60.0).round();
    let mut settings =
        BTreeMap::from([(110, top_speed), (111, top_speed), (120, acceleration.floor()), (121, acceleration.floor())]);
    settings.extend(scene.steps_per_mm().into_iter().map(|(number, steps)| (number, steps.0)));
    if scene.tool.lifts_pieces() {
        settings.extend([(112, (motion.line_speed.0 * 60.0).round()), (122, motion.acceleration.0.floor())]);
    }
    if scene.tool.gripper().is_some() {
        settings.insert(LEAST_POWER, 0.0);
    }
    // A laser is on only while it moves.
    if scene.tool.gripper().is_some() || matches!(scene.grbl.magnet, MagnetOutput::Spindle | MagnetOutput::Servo { .. })
    {
        settings.insert(LASER_MODE, 0.0);
    }
    settings
}

/// Turns commands into G-code in millimetres.
#[derive(Clone, Copy, Debug)]
pub struct Coder {
    axes: Axes,
    directions: DVec3,
    output: MagnetOutput,
    magnet: MagnetKind,
    /// The spindle speed for full power. Without one, `M3` leaves its pin off.
    pub full_power: Ratio,
    /// The coordinates of home, with a lifted magnet down.
    pub zero: DVec3,
    /// Where the last move ended, in half-steps.
    last_goal: DVec3,
}

impl Coder {
    /// None for homing, which takes more than a line, and for what only an arm does.
    pub fn code(&mut self, command: Command) -> Option<String> {
        Some(match command {
            Command::Steps { to, ramp } => self.line_to(DVec3::from(to.padded().map(f64::from)), ramp),
            Command::Magnet(is_on) | Command::Suction { pump: is_on, .. } => self.switch(is_on),
            Command::FlippedMagnet => match self.output {
                MagnetOutput::Servo { flipped: Some(speed), .. } => format!("M3 S{speed:.0}"),
                _ => format!("M4 S{:.0}", self.full_power),
            },
            Command::Servos { to, .. } => format!("M3 S{:.1}", self.spindle_speed_for(*to.first()?)),
            Command::Wait(time) => format!("G4 P{}", f64::from(time.0) / 1000.0),
            Command::Limp => return None,
            Command::Home { .. } => {
                self.last_goal = DVec3::ZERO;
                return None;
            }
        })
    }

    fn line_to(&mut self, goal: DVec3, ramp: Ramp) -> String {
        let half_steps = self.axes.half_steps();
        let way = goal - std::mem::replace(&mut self.last_goal, goal);
        // The ramp counts half-steps along the path, and those of Z have a length of their own.
        let half_step = if way.z == 0.0 { half_steps.x } else { (way * half_steps).length() / way.length() };
        let place = self.zero + self.offset_of(goal * half_steps);
        let z = if self.axes.z.is_some() { format!(" Z{:.3}", place.z) } else { String::new() };
        format!("G1 X{:.3} Y{:.3}{z} F{:.0}", place.x, place.y, f64::from(ramp.cruise) * half_step * 60.0)
    }

    /// Grbl's spindle timer keeps its pin high for two counts, and one more for each whole 254th of full power. The half
    /// count on top keeps the speed clear of where that is rounded.
    fn spindle_speed_for(&self, pulse: Pulse) -> Ratio {
        let counts = (f64::from(pulse.0) / GRBL_PULSE_STEP.0).round();
        self.full_power * ((counts - 1.5) / 254.0)
    }

    /// How far Grbl's coordinates are from those of home, at this distance from the end stops.
    pub fn offset_of(&self, position: DVec3) -> DVec3 {
        position * self.directions
    }

    pub fn half_steps_at(&self, coordinates: DVec3) -> Channels<i32> {
        let counts = ((coordinates - self.zero) * self.directions / self.axes.half_steps()).round();
        counts.as_ivec3().to_array().into_iter().take(self.axes.count()).collect()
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
