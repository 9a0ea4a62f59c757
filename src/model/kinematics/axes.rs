//! How a gantry's motors move its carriage, and which way its axes count.

use std::fmt;

use glam::{DVec2, DVec3};
use serde::Deserialize;

use super::Travel;
use crate::base::{Channels, units::Mm};

/// The axes that a gantry can have, in the order of its commands. Only one over the table has the last.
pub const AXIS_NAMES: [&str; 3] = ["x", "y", "z"];

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
pub enum Kinematics {
    /// Each motor drives one axis.
    #[default]
    Cartesian,
    #[serde(rename = "CoreXY", alias = "CoreXy")]
    CoreXy,
    /// CoreXY's motion from a single belt, which also twists the beam.
    HBot,
}

impl Kinematics {
    /// Whether each of the first two motors moves both x and y.
    pub fn is_coupled(self) -> bool {
        self != Self::Cartesian
    }

    /// How far each motor's belt moves for a move along the axes. The map is symmetric, so it also gives the force
    /// along each axis from the pull of each belt.
    #[inline]
    pub fn motors(self, axes: DVec3) -> DVec3 {
        if self.is_coupled() { DVec3::new(axes.x + axes.y, axes.x - axes.y, axes.z) } else { axes }
    }

    #[inline]
    pub fn axes(self, motors: DVec3) -> DVec3 {
        if self.is_coupled() { self.motors(motors) * DVec3::new(0.5, 0.5, 1.0) } else { motors }
    }

    /// The most that a motor can be faster than the carriage.
    pub fn most_motor_speed(self) -> f64 {
        if self.is_coupled() { std::f64::consts::SQRT_2 } else { 1.0 }
    }
}

/// A corner of the travel, by the square nearest to it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
pub enum Corner {
    #[default]
    #[serde(alias = "a1")]
    A1,
    #[serde(alias = "h1")]
    H1,
    #[serde(alias = "a8")]
    A8,
    #[serde(alias = "h8")]
    H8,
}

impl Corner {
    /// The signs of the board's x and y that lead away from it.
    pub fn inwards(self) -> DVec2 {
        match self {
            Self::A1 => DVec2::new(1.0, 1.0),
            Self::H1 => DVec2::new(-1.0, 1.0),
            Self::A8 => DVec2::new(1.0, -1.0),
            Self::H8 => DVec2::new(-1.0, -1.0),
        }
    }

    pub fn with_inwards(inwards: DVec2) -> Self {
        match (inwards.x > 0.0, inwards.y > 0.0) {
            (true, true) => Self::A1,
            (false, true) => Self::H1,
            (true, false) => Self::A8,
            (false, false) => Self::H8,
        }
    }
}

impl fmt::Display for Corner {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::A1 => "a1",
            Self::H1 => "h1",
            Self::A8 => "a8",
            Self::H8 => "h8",
        })
    }
}

/// A controller's x and y, which count up from the end stops, against a `Travel`, which runs as the board does.
#[derive(Clone, Copy, Debug)]
pub struct Axes {
    pub home: Corner,
    /// The controller's x runs from rank to rank.
    pub are_swapped: bool,
    pub half_step: Mm,
    /// How far the carriage can go along the board's x and y, in mm.
    pub size: DVec2,
    pub z: Option<ZAxis>,
}

/// An upright axis. It counts down from an end stop at its top, so that homing lifts the tool clear of the pieces.
#[derive(Clone, Copy, Debug)]
pub struct ZAxis {
    pub half_step: Mm,
    pub length: Mm,
}

impl Axes {
    /// Turns a pair for the board's x and y into one for the controller's, and back.
    pub fn reordered(&self, pair: DVec2) -> DVec2 {
        if self.are_swapped { DVec2::new(pair.y, pair.x) } else { pair }
    }

    /// How far the controller's x and y can go, in mm.
    pub fn lengths(&self) -> DVec2 {
        self.reordered(self.size)
    }

    pub fn far_corner(&self) -> Travel {
        Travel(self.size * self.home.inwards())
    }

    /// The distance from each end stop, in mm.
    pub fn position_at(&self, travel: Travel) -> DVec2 {
        self.reordered(travel.0 * self.home.inwards())
    }

    pub fn travel_at(&self, position: DVec2) -> Travel {
        Travel(self.reordered(position) * self.home.inwards())
    }

    /// The nearest place that the carriage can reach.
    pub fn clamp(&self, travel: Travel) -> Travel {
        self.travel_at(self.position_at(travel).clamp(DVec2::ZERO, self.lengths()))
    }

    pub fn count(&self) -> usize {
        if self.z.is_some() { 3 } else { 2 }
    }

    /// The length of a half-step along each axis, in mm. An axis that is not there has that of x.
    pub fn half_steps(&self) -> DVec3 {
        DVec2::splat(self.half_step.0).extend(self.z.map_or(self.half_step, |z| z.half_step).0)
    }

    /// How far each of the controller's axes can go, in mm.
    pub fn all_lengths(&self) -> DVec3 {
        self.lengths().extend(self.z.map_or(0.0, |z| z.length.0))
    }

    /// The count of each axis at the nearest place that can be reached, with Z so far below its end stop.
    pub fn half_steps_to(&self, travel: Travel, depth: Mm) -> Channels<i32> {
        let position = self.position_at(self.clamp(travel)).extend(depth.0.min(self.all_lengths().z).max(0.0));
        (position / self.half_steps()).round().as_ivec3().to_array().into_iter().take(self.count()).collect()
    }

    /// The count of each axis at its far end.
    pub fn most_half_steps(&self) -> Channels<i32> {
        self.half_steps_to(self.far_corner(), Mm(f64::MAX))
    }

    pub fn travel_of(&self, half_steps: Channels<i32>) -> Travel {
        self.travel_at(DVec2::from(half_steps.padded().map(f64::from)) * self.half_step.0)
    }
}
