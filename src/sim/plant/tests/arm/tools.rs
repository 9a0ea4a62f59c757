//! The gripper, the electromagnet and the valveless cup against closed-form values.

use crate::{
    base::units::{GRAVITY, Grams, Mm},
    games::{PieceKind, Slot, tictactoe::Mark},
    model::scene::Scene,
    session::Setup,
    sim::plant::{Pins, Plant},
};

/// An arm with no give of its own, and so sluggish that it never jerks, over one token on cell 5.
struct ToolBench {
    scene: Scene,
    plant: Plant,
    height: f64,
}

impl ToolBench {
    fn new(name: &str, overrides: &[&str]) -> Self {
        let tight =
            ["flaws.backlash=0", "flaws.dead_band=0", "flaws.sag=0", "servos.stall_torque=50", "servos.response=0.15"];
        let scene = Setup::built_in(name, &[&tight, overrides].concat()).scene;
        let layout = vec![(Slot::new("5"), PieceKind::Token(Mark::X))];
        let height = 25.0;
        let plant = Plant::new(&scene, &layout, Self::pins(&scene, height, false));
        Self { scene, plant, height }
    }

    fn pins(scene: &Scene, height: f64, grips: bool) -> Pins {
        let aim = scene.table.places[&Slot::new("5")].raised(Mm(height));
        let joints = scene.linkage().unwrap().arm.reach(aim).unwrap().0;
        let fingers = scene.tool.gripper().map(|gripper| {
            gripper
                .angle_for(scene.table.pieces.diameter + if grips { gripper.squeeze * -1.0 } else { gripper.clearance })
        });
        let angles = joints.into_iter().chain(fingers);
        let servos = angles.zip(&scene.servo_channels).map(|(angle, channel)| channel.scale.pulse(angle)).collect();
        Pins { servos, pump: grips, valve: grips, magnet: grips, ..Pins::default() }
    }

    /// Slowly, so that a hold has the weight alone to bear. Returns how high the token then is.
    fn go(&mut self, height: f64, grips: bool) -> Mm {
        for tick in 1..=3000 {
            let now = self.height + (height - self.height) * (f64::from(tick) / 2700.0).min(1.0);
            self.plant.tick(&mut Self::pins(&self.scene, now, grips));
        }
        self.height = height;
        self.plant.snapshot().pieces[0].base.height()
    }

    fn lifts_from(mut self, height: f64) -> bool {
        self.go(height, false);
        self.go(height, true);
        self.go(height + 8.0, true) > Mm(6.0)
    }
}

fn mass_that_weighs(newtons: f64) -> Grams {
    Grams(newtons / (GRAVITY * 1e-6))
}

const MAGNET: [&str; 2] = ["tool=Magnet", "wiring.magnet=D4"];

#[test]
fn a_token_slips_from_the_fingers_at_twice_friction_times_squeeze() {
    for (friction, stiffness, squeeze) in [(0.6, 0.2, 4.0), (0.2, 0.1, 6.0)] {
        let limit = mass_that_weighs(2.0 * friction * stiffness * squeeze);
        for (share, is_lifted) in [(0.95, true), (1.05, false)] {
            let changes = [
                format!("gripper.friction={friction}"),
                format!("gripper.stiffness={stiffness}"),
                format!("gripper.squeeze={squeeze}"),
                format!("tokens.mass={}", limit.0 * share),
            ];
            let bench = ToolBench::new("tictactoe-mearm", &changes.each_ref().map(String::as_str));
            assert_eq!(bench.lifts_from(4.0), is_lifted, "at {share} of {limit}");
        }
    }
}

#[test]
fn a_grippers_servo_stalls_at_its_torque_over_the_fingers_lever() {
    let mut bench = ToolBench::new("tictactoe-mearm", &["gripper.squeeze=14", "gripper.stiffness=1"]);
    bench.go(4.0, false);
    bench.go(4.0, true);
    let fingers = *bench.plant.snapshot().machine.grasp().unwrap().fingers().unwrap();
    // 1.8 kg·cm, and 40 mm for 40°.
    let expected = 1.8 * 98.07 / 1.0_f64.to_degrees();
    // It arrives with some speed, and its gears then hold up to 30% more than its motor could.
    assert!(fingers.stall.is_some() && (0.95..=1.3).contains(&(fingers.squeeze.0 / expected)), "{fingers:?}");
}

#[test]
fn the_magnet_lifts_its_rated_hold() {
    for (share, is_lifted) in [(0.95, true), (1.05, false)] {
        let mass = format!("tokens.mass={}", mass_that_weighs(0.4).0 * share);
        let bench = ToolBench::new("tictactoe", &[&MAGNET[..], &["magnet.hold=0.4", &mass]].concat());
        assert_eq!(bench.lifts_from(2.0), is_lifted, "at {share} of the limit");
    }
}

#[test]
fn a_token_jumps_the_gap_at_which_the_pull_is_its_weight() {
    let gap = 1.5 * ((1.5 / Grams(2.2).weight().0).cbrt() - 1.0);
    for (share, jumps) in [(0.95, true), (1.05, false)] {
        let mut bench = ToolBench::new("tictactoe", &MAGNET);
        bench.go(3.0 + gap * share, false);
        assert_eq!(bench.go(3.0 + gap * share, true) > Mm(1.0), jumps, "at {share} of {gap} mm");
    }
}

#[test]
fn what_is_left_in_the_iron_keeps_a_token_that_weighs_less() {
    for (share, is_kept) in [(0.95, true), (1.05, false)] {
        let mass = format!("tokens.mass={}", mass_that_weighs(1.5 * 0.1).0 * share);
        let mut bench = ToolBench::new("tictactoe", &[&MAGNET[..], &["magnet.residual=0.1", &mass]].concat());
        bench.go(2.0, true);
        bench.go(2.0, false);
        assert_eq!(bench.go(10.0, false) > Mm(6.0), is_kept, "at {share} of the limit");
    }
}
