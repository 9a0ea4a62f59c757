//! The geometry of the robots.

mod arm;

pub use arm::{ArmModel, Elbow, Joint, JointAngles, ServoAngles, Skeleton};
