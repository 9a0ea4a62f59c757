//! An arm that is any chain of turning and sliding joints, as its URDF describes it.

mod errors;
mod forward;
mod inverse;
mod shapes;
mod weight;

pub use errors::JointErrors;
pub use forward::{HandPose, JointValues, JointedArm, MOST_JOINTS};
pub use inverse::{ArmSolver, TipAim};
pub use shapes::LinkShapes;
