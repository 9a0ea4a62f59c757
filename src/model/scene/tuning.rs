//! The keys of a scene's motion that are worth tuning.

use super::Scene;

/// One or more keys that change together.
#[derive(Clone)]
pub struct MotionSetting {
    pub keys: Vec<String>,
    /// 1 if more is quicker, -1 if less is, and 0 if it only changes the margin.
    pub haste: i32,
    pub most: f64,
}

fn one(key: &str, haste: i32, most: f64) -> MotionSetting {
    MotionSetting { keys: vec![key.to_owned()], haste, most }
}

impl Scene {
    /// The settings of this robot's own parts, with those that gain most first.
    pub fn motion_settings(&self, order: &str) -> Vec<MotionSetting> {
        let lifts = self.tool.lifts_pieces();
        let has_axes = self.gantry().is_some();
        let heights = self.orders.get(order).map(|steps| steps.height_keys(order)).unwrap_or_default();
        let all = [
            (self.has_servo_joints(), one("motion.joint_speed", 1, self.servos.speed.0)),
            (has_axes, one("motion.speed", 1, f64::MAX)),
            (has_axes, one("motion.travel_speed", 1, f64::MAX)),
            (has_axes, one("motion.acceleration", 1, f64::MAX)),
            (!lifts, one("motion.corner_jump", 1, f64::MAX)),
            (lifts, one("motion.line_speed", 1, 300.0)),
            (true, one("motion.grip_wait", -1, 10.0)),
            (true, one("motion.release_wait", -1, 10.0)),
            (lifts, one("motion.settle", -1, 10.0)),
            (self.has_servo_joints(), one("motion.take_up_speed", 1, 60.0)),
            (lifts, MotionSetting { keys: heights, haste: -1, most: 500.0 }),
            (!lifts, one(&format!("orders.{order}.overshoot"), 0, 5.0)),
        ];
        all.into_iter().filter(|(is_used, _)| *is_used).map(|(_, setting)| setting).collect()
    }

    /// The keys that cost nothing to change. Those of one group change together.
    pub fn free_settings(&self, order: &str) -> Vec<Vec<String>> {
        let mut groups: Vec<Vec<String>> =
            self.motion_settings(order).into_iter().map(|setting| setting.keys).collect();
        let of_order = |key| format!("orders.{order}.{key}");
        if self.tool.lifts_pieces() {
            let keys = ["motion.press", "gripper.squeeze", "gripper.clearance", &of_order("take_up")];
            groups.extend(keys.map(|key| vec![key.to_owned()]));
        }
        if self.gantry().is_some() {
            groups.push(vec!["motion.homing_speed".to_owned()]);
        }
        groups.push(vec![of_order("clearance.0")]);
        if self.gantry().is_some() {
            let paces = ["speed", "travel_speed", "homing_speed", "acceleration", "corner_jump"];
            groups.push(paces.map(|pace| format!("motion.{pace}")).into());
        }
        groups
    }
}
