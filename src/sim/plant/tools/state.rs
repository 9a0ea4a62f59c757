//! What a snapshot tells of a tool.

use super::{GraspState, Scrape};
use crate::base::units::{Mm, Point};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ToolState {
    /// A tool that lifts its piece.
    Grasp(GraspState),
    /// A magnet under the table.
    Magnet(MagnetState),
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct MagnetState {
    pub is_on: bool,
    /// The piece nearest to the live magnet, and how far from it.
    pub towed: Option<(Point, Mm)>,
}

impl ToolState {
    /// The piece that it touches.
    pub fn touching(&self) -> Option<usize> {
        match self {
            Self::Grasp(grasp) => grasp.touching,
            Self::Magnet(_) => None,
        }
    }

    /// The piece that it has a hold on, by touch.
    pub fn held(&self) -> Option<usize> {
        match self {
            Self::Grasp(grasp) => {
                if grasp.is_holding {
                    grasp.touching
                } else {
                    None
                }
            }
            Self::Magnet(_) => None,
        }
    }

    pub fn is_pressing(&self) -> bool {
        match self {
            Self::Grasp(grasp) => grasp.compression > Mm(0.0),
            Self::Magnet(_) => false,
        }
    }

    pub fn scrape(&self) -> Option<Scrape> {
        match self {
            Self::Grasp(grasp) => grasp.scrape,
            Self::Magnet(_) => None,
        }
    }

    /// Whether it acts on the table, or on a piece that lies there.
    pub fn is_in_contact(&self) -> bool {
        match self {
            Self::Grasp(grasp) => grasp.scrape.is_some(),
            Self::Magnet(magnet) => magnet.is_on,
        }
    }
}
