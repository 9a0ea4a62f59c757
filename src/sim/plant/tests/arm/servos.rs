//! A servo's motion, its supply, and the logs of real ones.

use std::path::Path;

use super::*;
use crate::{
    base::units::{Deg, DegPerS, GramMm2, KgCm, Seconds},
    model::scene::actuators::ServoSpec,
    sim::plant::{Pins, actuators::Servo},
};

fn rig(part: &str) -> Scene {
    scene(&[&format!("servos.part={part}"), "flaws.backlash=0", "flaws.dead_band=0", "flaws.sag=0"])
}

/// The horn's way at the end of each tick, from a command that is given in the middle of a frame.
fn step_response(scene: &Scene, step: f64, load: KgCm, inertia: GramMm2) -> Vec<f64> {
    let [from, to] = [15.0, 15.0 + step].map(|angle| Pulse::for_angle(Deg(angle)));
    let mut servo = Servo::new(scene, scene.servos, 0, Pins { servos: [from].into(), ..Pins::default() }, 0.0);
    servo.inertia = inertia;
    (0..5).for_each(|_| servo.tick(from, load));
    let start = servo.motor;
    let tick = |_| {
        servo.tick(to, load);
        (servo.motor - start).0
    };
    (0..1000).map(tick).collect()
}

fn overshoot(way: &[f64]) -> f64 {
    way.iter().copied().fold(0.0, f64::max) - way[way.len() - 1]
}

/// The means of both directions in JasperGrant/SG-90-Servo-Characterization.
#[test]
fn an_sg90_overshoots_as_its_logs_do() {
    for (step, logged) in [(10.0, 2.1), (20.0, 3.5), (30.0, 4.6), (60.0, 4.6), (90.0, 4.8), (120.0, 4.6)] {
        let found = overshoot(&step_response(&rig("SG90"), step, KgCm(0.0), GramMm2(0.0)));
        assert!((found - logged).abs() < 1.0, "{found} after a step of {step}");
    }
}

#[test]
fn a_servo_waits_for_its_delay_and_rings_under_a_heavy_arm() {
    let [light, heavy] = [0.0, 6e7].map(|inertia| step_response(&rig("MG996R"), 20.0, KgCm(0.0), GramMm2(inertia)));
    assert_eq!(light.iter().position(|&way| way > 0.0), Some(18));
    let crossings = heavy.windows(2).filter(|pair| (pair[0] - 20.2) * (pair[1] - 20.2) < 0.0).count();
    assert!(overshoot(&light) < 0.1 && overshoot(&heavy) > 2.0 && crossings >= 4, "{} {crossings}", overshoot(&heavy));
}

/// One lift of a weight on a wheel of 100 mm, by 153°.
struct LiftTrace {
    grams: f64,
    /// Seconds and degrees.
    samples: Vec<(f64, f64)>,
}

fn read_lifts(folder: &Path, loads: impl Iterator<Item = u32>) -> Vec<LiftTrace> {
    let read = |grams: u32, run: u32| {
        let text = std::fs::read_to_string(folder.join(format!("processed{grams}-{run}.txt"))).unwrap();
        let sample = |line: &str| {
            let numbers: Vec<f64> = line.split_whitespace().map(|word| word.parse().unwrap()).collect();
            (numbers[0] / 1000.0, numbers[1])
        };
        LiftTrace { grams: grams.into(), samples: text.lines().map(sample).collect() }
    };
    loads.flat_map(|grams| [0, 2, 4].map(|run| read(grams, run))).collect()
}

fn rms(scene: &Scene, lifts: &[LiftTrace]) -> f64 {
    let errors = |LiftTrace { grams, samples }: &LiftTrace| {
        let start = samples[..8].iter().map(|(_, angle)| angle / 8.0).sum::<f64>();
        let way = step_response(scene, 153.0 - start, KgCm(-grams / 100.0), GramMm2(grams * 1e4));
        let error =
            |&(time, angle): &(f64, f64)| start + way[((time / TICK.0).round() as usize).saturating_sub(1)] - angle;
        samples.iter().map(error).collect::<Vec<_>>()
    };
    let errors: Vec<f64> = lifts.iter().flat_map(errors).collect();
    (errors.iter().map(|error| error * error).sum::<f64>() / errors.len() as f64).sqrt()
}

#[test]
#[ignore = "set BOARDTWIN_SERVO_LOGS to the folder `processed` of spfrommer/servo-experiment"]
fn fitted_on_half_of_a_real_servos_loads_it_follows_the_others() {
    const LOADS: [u32; 17] = [0, 85, 100, 125, 150, 175, 200, 250, 300, 350, 400, 450, 500, 550, 600, 650, 700];
    let folder = std::env::var("BOARDTWIN_SERVO_LOGS").unwrap();
    let [fitted_on, held_out] =
        [0, 1].map(|first| read_lifts(folder.as_ref(), LOADS.into_iter().skip(first).step_by(2)));
    let with = |[speed, torque, spin_up, delay, response]: [f64; 5]| {
        let mut scene = rig("S3315D");
        let spec: &mut ServoSpec = &mut scene.servos;
        (spec.speed, spec.stall_torque) = (DegPerS(speed), KgCm(torque));
        [spec.spin_up, spec.delay, spec.response] = [spin_up, delay, response].map(Seconds);
        scene
    };
    let mut figures = [350.0, 17.0, 0.02, 0.02, 0.03];
    let mut best = rms(&with(figures), &fitted_on);
    for stride in [0.2, 0.1, 0.05, 0.02, 0.01, 0.005].into_iter().flat_map(|stride| [stride; 12]) {
        // In pairs too, since a longer delay and a quicker start make up for each other.
        let count = figures.len();
        let pairs = (0..count).flat_map(|one| (one..count).map(move |other| [one, other]));
        for ([one, other], signs) in
            pairs.flat_map(|pair| [[1.0, 1.0], [1.0, -1.0], [-1.0, 1.0], [-1.0, -1.0]].map(|signs| (pair, signs)))
        {
            let mut tried = figures;
            tried[one] *= 1.0 + stride * signs[0];
            tried[other] *= 1.0 + stride * signs[1];
            let error = rms(&with(tried), &fitted_on);
            (figures, best) = if error < best { (tried, error) } else { (figures, best) };
        }
    }
    let fresh = rms(&with(figures), &held_out);
    let preset = rms(&rig("S3315D"), &held_out);
    println!("{figures:.3?}: {best:.2}° rms where fitted, and {fresh:.2}° on the others; the preset {preset:.2}°");
    assert!(fresh < 3.0 && preset < 3.0);
}
