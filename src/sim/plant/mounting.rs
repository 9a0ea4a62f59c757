//! What a mechanism and its tool tell each other.

use glam::DVec3;

use crate::base::units::{Deg, Grams, Mm, Point};

/// Where a mechanism holds its tool.
#[derive(Clone, Copy, Debug)]
pub(super) struct ToolPose {
    pub tip: Point,
    /// The tool's turn about the upright.
    pub yaw: Deg,
    pub pitch: Deg,
}

/// What a tool does to the mechanism that carries it.
#[derive(Clone, Copy, Debug)]
pub(super) struct ToolLoad {
    /// The force on the mechanism, in newtons.
    pub force: DVec3,
    /// The mass of the piece that the tool holds.
    pub carried: Grams,
    /// The height at which the tool has no give left.
    pub floor: Mm,
    /// The gap between a gripper's fingers.
    pub opening: Mm,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Obstacle {
    Table,
    Piece(usize),
    /// Another link of the same arm.
    Link(&'static str),
}

/// A hard part of the robot inside something else.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Strike {
    pub part: &'static str,
    /// The part is a link of the mechanism, and not its tool.
    pub is_by_a_link: bool,
    pub obstacle: Obstacle,
    pub depth: Mm,
}
