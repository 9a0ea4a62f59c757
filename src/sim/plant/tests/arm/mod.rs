//! The parts against closed-form values.

mod servos;
mod tools;

use glam::DVec3;

use crate::{
    base::units::{Deg, GRAVITY, KPa, KgCm, Mm, Point, Ratio},
    games::{PieceKind, Slot, tictactoe::Mark},
    model::{Pulse, kinematics::Skeleton, scene::Scene},
    session::Setup,
    sim::plant::{GraspState, Obstacle, Piece, Pins, Plant, TICK, actuators::Servo, bodies::Bodies, mounting::Strike},
};

fn scene(overrides: &[&str]) -> Scene {
    Setup::built_in("tictactoe", overrides).scene
}

fn base_servo(overrides: &[&str], at: f64) -> Servo {
    let scene = scene(&[overrides, &["arm.base.limits=(10, 170)"]].concat());
    Servo::new(&scene, scene.servos, 0, Pins { servos: [Pulse::for_angle(Deg(at))].into(), ..Pins::default() }, 0.0)
}

fn settle(servo: &mut Servo, to: f64, load: KgCm) -> f64 {
    (0..1000).for_each(|_| servo.tick(Pulse::for_angle(Deg(to)), load));
    servo.horn(load).0
}

#[test]
fn pulses_follow_the_arduino_mapping() {
    assert_eq!([0.0, 90.0, 180.0].map(|angle| Pulse::for_angle(Deg(angle)).0), [544, 1472, 2400]);
}

#[test]
fn a_servo_takes_its_rated_time_for_60_degrees_and_twice_that_at_half_its_stall_torque() {
    for (load, expected) in [(0.0, 0.17), (-6.5, 0.34)] {
        let mut servo = base_servo(&[], 10.0);
        let mut time = 0.0;
        // It is rated at full speed, which it has reached by then.
        while servo.motor < Deg(60.0) {
            servo.tick(Pulse::for_angle(Deg(170.0)), KgCm(load));
        }
        while servo.motor < Deg(120.0) {
            servo.tick(Pulse::for_angle(Deg(170.0)), KgCm(load));
            time += TICK.0;
        }
        assert!((time - expected).abs() <= 2.0 * TICK.0, "{time} s under {load} kg·cm");
    }
}

#[test]
fn arriving_from_either_side_differs_by_the_backlash_and_dead_band() {
    let below = settle(&mut base_servo(&[], 60.0), 90.0, KgCm(0.0));
    let above = settle(&mut base_servo(&[], 120.0), 90.0, KgCm(0.0));
    assert!((above - below - (0.5 + 4.0 / Pulse::MICROS_PER_DEGREE)).abs() < 1e-3, "{below} {above}");
}

#[test]
fn a_servo_sags_under_load_and_halts_at_its_stop() {
    let tight = ["flaws.backlash=0", "flaws.dead_band=0", "flaws.sag=0.3"];
    assert!((settle(&mut base_servo(&tight, 90.0), 90.0, KgCm(-5.0)) - 88.5).abs() < 1e-6);
    let mut servo = base_servo(&tight, 90.0);
    assert_eq!(settle(&mut servo, 180.0, KgCm(0.0)), 170.0);
    assert!((servo.overtravel().0 - 10.0).abs() < 1e-6);
}

/// Drives the arm through its pins alone, with one token on cell 5.
struct ArmBench {
    scene: Scene,
    plant: Plant,
    height: f64,
}

#[derive(Debug)]
struct Reached {
    skeleton: Skeleton,
    strike: Option<Strike>,
    cup: GraspState,
    vacuum: KPa,
}

impl ArmBench {
    fn new(overrides: &[&str]) -> Self {
        let scene = scene(overrides);
        let layout = vec![(Slot::new("5"), PieceKind::Token(Mark::X))];
        let plant = Plant::new(&scene, &layout, Self::pins(&scene, 10.0, false));
        Self { scene, plant, height: 10.0 }
    }

    fn pins(scene: &Scene, height: f64, suction: bool) -> Pins {
        let servos = scene
            .linkage()
            .unwrap()
            .arm
            .reach(Point::new(Mm(265.0), Mm(0.0), Mm(height)))
            .unwrap()
            .0
            .map(Pulse::for_angle);
        Pins { servos, pump: suction, valve: suction, ..Pins::default() }
    }

    /// Takes two seconds to bring the cup to `height`.
    fn go(&mut self, height: f64, suction: bool) -> Reached {
        for tick in 1..=1000 {
            let now = self.height + (height - self.height) * (f64::from(tick) / 800.0).min(1.0);
            self.plant.tick(&mut Self::pins(&self.scene, now, suction));
        }
        self.height = height;
        let machine = self.plant.snapshot().machine;
        let skeleton = machine.linkage.unwrap().skeleton;
        let strike = machine.strike;
        let cup = *machine.grasp().unwrap();
        Reached { skeleton, strike, cup, vacuum: cup.vacuum() }
    }
}

#[test]
fn the_cup_holds_up_to_pressure_times_area() {
    let limit_in_grams = 10.0e-3 * (2.5 / 2.55) * std::f64::consts::PI * 36.0 / (GRAVITY * 1e-6);
    for (share, is_lifted) in [(0.9, true), (1.1, false)] {
        let mut bench = ArmBench::new(&["vacuum.pump_vacuum=10", &format!("tokens.mass={}", limit_in_grams * share)]);
        bench.go(2.0, false);
        bench.go(2.0, true);
        bench.go(20.0, true);
        assert_eq!(bench.plant.snapshot().pieces[0].base.height() > Mm(10.0), is_lifted, "at {share} of the limit");
    }
}

#[test]
fn a_cup_over_the_edge_does_not_seal() {
    let mut bench = ArmBench::new(&["flaws.field_shift=(0, 9)"]);
    let state = bench.go(2.0, true);
    assert_eq!((state.cup.touching, state.cup.is_seated), (Some(0), false));
    assert!(state.vacuum < KPa(2.0));
}

#[test]
fn the_arm_stalls_against_the_table() {
    let state = ArmBench::new(&["flaws.field_shift=(0, 60)"]).go(-50.0, false);
    assert!(state.skeleton.tip.height() > Mm(-15.0), "{state:?}");
    assert_eq!(state.strike.map(|strike| (strike.part, strike.obstacle)), Some(("cup", Obstacle::Table)));
}

#[test]
fn a_flicked_token_slides_v_squared_over_two_mu_g() {
    let mut pieces = [Piece::new(&scene(&[]), PieceKind::Token(Mark::X), Point::default())];
    let mut bodies = Bodies::new(&pieces, Ratio(0.4), Default::default());
    (0..50).for_each(|_| bodies.step(&mut pieces));
    for _ in 0..10 {
        bodies.push(0, DVec3::X * 0.06, pieces[0].point(DVec3::Z * 1.5));
        bodies.step(&mut pieces);
    }
    let start = pieces[0].base;
    let speed = bodies.velocity_at(0, pieces[0].base).x;
    (0..500).for_each(|_| bodies.step(&mut pieces));
    let slid = pieces[0].base.flat_distance(start).0;
    let expected = speed * speed / (2.0 * 0.4 * GRAVITY);
    assert!(expected > 10.0 && (slid / expected - 1.0).abs() < 0.03, "{slid} against {expected}");
}
