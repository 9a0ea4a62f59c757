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
}

/// A hard part of the robot inside something else.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Strike {
    pub part: &'static str,
    /// The part is a link of the mechanism, and not its tool.
    pub is_by_a_link: bool,
    /// The piece struck; none for the table.
    pub piece: Option<usize>,
    pub depth: Mm,
}
