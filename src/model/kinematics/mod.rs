//! The geometry of the robots.

mod arm;
mod axes;
mod field;
mod gantry;
mod joint;
mod jointed;

pub use arm::{AIM_AT_CORNERS, ArmModel, Elbow, Skeleton, UPRIGHT};
pub use axes::{AXIS_NAMES, Axes, Corner, Kinematics, ZAxis};
pub use field::FieldPose;
pub use gantry::{BoardMap, Travel};
pub use joint::{Joint, JointAngles, ServoAngles, ServoMount, is_gripper};
pub use jointed::{ArmSolver, HandPose, JointErrors, JointValues, JointedArm, LinkShapes, MOST_JOINTS, TipAim};
