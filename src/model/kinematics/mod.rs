//! The geometry of the robots.

mod arm;
mod axes;
mod field;
mod gantry;
mod joint;

pub use arm::ArmModel;
pub use arm::Elbow;
pub use arm::Skeleton;
pub use arm::UPRIGHT;
pub use axes::Axes;
pub use axes::Corner;
pub use axes::Kinematics;
pub use gantry::BoardMap;
pub use gantry::Travel;
pub use joint::Joint;
pub use joint::JointAngles;
pub use joint::ServoAngles;
pub use joint::ServoMount;
pub use joint::is_gripper;

pub use arm::AIM_AT_CORNERS;
pub use axes::AXIS_NAMES;
pub use axes::ZAxis;
pub use field::FieldPose;
