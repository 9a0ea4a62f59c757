//! Tells a PCA9685 whose clock is off from servos that are mounted otherwise. A wrong clock stretches every pulse alike.

use super::Calibration;
use crate::{
    base::units::{Deg, Megahertz, rounded},
    model::{Pulse, kinematics::ServoAngles, pca9685::CLOCKS_MHZ, scene::Scene},
};

/// A smaller stretch is within what the fit puts down to the servos.
const LEAST_STRETCH: f64 = 0.03;
/// Each servo's own stretch must be this near to that of all.
const AGREEMENT: f64 = 0.03;

pub(super) struct OtherClock {
    pub clock: Megahertz,
    pub doubt: String,
    /// The table with the pulses that such a chip really puts out.
    pub corrected: Calibration,
}

/// None unless all joints are on a PCA9685, and their taught pulses are all too long or too short by the same share.
pub(super) fn other_clock(calibration: &Calibration, scene: &Scene) -> Option<OtherClock> {
    let belief = calibration.linkage()?;
    if !scene.has_joints_on_pca9685() {
        return None;
    }
    let channels = scene.servo_channels.clone();
    let drawn = Calibration::from_drawing(scene).table(scene);
    let stretch_of = |joint: usize| {
        let width = |angle| f64::from(channels[joint].scale.pulse(angle).0);
        let pairs =
            drawn.iter().filter_map(|(slot, angles)| Some((belief.taught.get(slot)?.0[joint], Deg(angles[joint]))));
        let (taught, drawn): (Vec<f64>, Vec<f64>) = pairs.map(|(taught, drawn)| (width(taught), width(drawn))).unzip();
        taught.iter().sum::<f64>() / drawn.iter().sum::<f64>()
    };
    let stretches: Vec<f64> = (0..scene.joints().len()).map(stretch_of).collect();
    let stretch = stretches.iter().sum::<f64>() / stretches.len() as f64;
    let clock = Megahertz(rounded(scene.pca9685_clock().0 * stretch, 1));
    let do_agree = stretches.iter().all(|own| (own - stretch).abs() < AGREEMENT);
    if !do_agree || (stretch - 1.0).abs() < LEAST_STRETCH || !CLOCKS_MHZ.contains(&clock.0) {
        return None;
    }
    let mut corrected = belief.clone();
    for ServoAngles(angles) in corrected.taught.values_mut() {
        for (angle, channel) in angles.iter_mut().zip(&channels) {
            let width = f64::from(channel.scale.pulse(*angle).0) / stretch;
            *angle = channel.scale.angle(Pulse(width.round() as u16));
        }
    }
    let (length, pace) = if stretch > 1.0 { ("long", "fast") } else { ("short", "slow") };
    let share = (stretch - 1.0).abs() * 100.0;
    let doubt = format!("Every pulse is {share:.0}% {length}, so the PCA9685's clock looks {pace}: about {clock}.");
    Some(OtherClock { clock, doubt, corrected: calibration.with_mechanism(Box::new(corrected)) })
}
