//! An arm's description in URDF: its links, its joints and their shapes, in millimetres, degrees and grams.

mod collada;
mod description;
mod hand;
mod links;
mod mesh;
mod packages;
mod placement;
mod solid;
mod source;
mod surface;
mod tree;
mod triangles;
mod xml;

pub use description::Description;
pub use hand::{FingerSizes, HandGeometry};
pub use placement::Placement;
pub use source::BUILT_IN_SO101;
pub use surface::Surface;
pub use tree::{JointMotion, UrdfJoint, label_of};
