//! Gantries drawn from every choice that a scene offers.

use proptest::{prelude::*, sample::select};

use super::{ChessTable, read_stock};
use crate::{
    games::Rules,
    run::Unobserved,
    session::{Options, Setup, mover::Mover},
    testing::{game_of, seeded},
};

/// A knight's move out of a full rank, a castling, and a capture by each side.
const GAME: &str = "[FEN \"rnbqk2r/ppp2ppp/8/3pp3/3PP3/8/PPP2PPP/RNBQK2R w KQkq - 0 1\"] Nc3 O-O exd5 exd4";
const POSITION: &str = "rnbq1rk1/ppp2ppp/8/3P4/3p4/2N5/PPP2PPP/R1BQK2R";

const MULTIPLEXERS: &str =
    r#"wiring.sensors=Multiplexers(address: ["D30", "D31", "D32", "D33"], signals: ["A0", "A1", "A2", "A3"])"#;
/// The drive of `chess-corexy`. In full steps, the article's masses and speeds resonate and lose steps.
const FULL_STEP_DRIVE: &str = "gantry.travel_per_turn=40;gantry.holding_force=30;gantry.corner_speed=400;\
    gantry.damping=100;gantry.masses=(900, 500);gantry.friction=4;motion.travel_speed=100;motion.speed=70;\
    motion.homing_speed=25;motion.acceleration=600;motion.corner_jump=15";
const LIFTED: &str = "magnet.kind=Lifted(drop: 22, speed: 80)";

/// One of each row. What is one choice but several keys is parted by semicolons.
fn choices() -> Vec<Vec<String>> {
    let each = |key: &str, values: &[&str]| values.iter().map(|value| format!("{key}={value}")).collect::<Vec<_>>();
    let drivers = |microsteps| {
        let driver = |axis, pin| {
            format!(
                r#"wiring.{axis}=StepDir(step: "D{pin}", direction: "D{}", enable: "", microsteps: {microsteps})"#,
                pin + 1
            )
        };
        format!("{};{}", driver("x", 22), driver("y", 26))
    };
    vec![
        each("gantry.kinematics", &["Cartesian", "CoreXY", "HBot"]),
        each("gantry.home", &["A1", "H1", "A8", "H8"]),
        each("gantry.swap_axes", &["false", "true"]),
        each("gantry.first_square", &["None", "None", "Some((260, 50))", "Some((30, 30))"]),
        each("gantry.travel", &["None", "None", "None", "Some((1000, 600))", "Some((500, 450))"]),
        vec![
            String::new(),
            format!("{};{FULL_STEP_DRIVE}", drivers(1)),
            format!("{};gantry.travel_per_turn=40;gantry.damping=100", drivers(16)),
            format!(
                "{};gantry.travel_per_turn=8;gantry.damping=400;gantry.holding_force=100;motion.travel_speed=120;motion.homing_speed=20",
                drivers(2)
            ),
        ],
        each("wiring.end_stops", &[r#"("D2", "D3")"#, r#"("!D2", "!D3")"#, r#"("", "")"#]),
        vec![
            String::new(),
            r#"wiring.magnet_flip="D9""#.to_owned(),
            format!(r#"{LIFTED};wiring.lift=Servo(pin: "D8", down: 1500, up: 2300, flipped: Some(700))"#),
            format!(r#"{LIFTED};wiring.lift=Stepper(step: "D8", direction: "D9", steps_per_mm: 5)"#),
        ],
        each("board.graveyards", &["Both", "Left", "Right", "DropOff(250, 0)", "Chute(0, -255)", "None"]),
        each("board.spare_queens", &["false", "false", "false", "true"]),
        each("pieces.base", &["24", "32", "40"]),
        each("pieces.opposite_poles", &["false", "false", "true"]),
        each("sensors", &["Reeds", "HallSwitches", "AnalogHalls", "None"]),
        vec![
            String::new(),
            MULTIPLEXERS.to_owned(),
            MULTIPLEXERS.to_owned(),
            r#"wiring.sensors=ShiftRegisters(load: "D30", clock: "D31", data: "D32")"#.to_owned(),
        ],
    ]
}

/// What a refusal may blame. Any other error is a fault of ours.
const CAUSES: [&str; 5] =
    ["cannot reach", "spare queens wait", "other pole up", "feels only one pole", "need multiplexers"];

/// Returns false if the gantry was refused.
fn plays(chosen: &[String]) -> bool {
    let overrides = chosen.iter().flat_map(|choice| choice.split(';')).filter(|change| !change.is_empty());
    let options =
        Options { scene: "chess".to_owned(), overrides: overrides.map(str::to_owned).collect(), ..Options::default() };
    let setup = match Setup::load(&options) {
        Ok(setup) => setup,
        Err(why) => {
            assert!(CAUSES.iter().any(|cause| why.to_string().contains(cause)), "{why}");
            return false;
        }
    };
    let game = game_of(GAME);
    let mut table = ChessTable::new(game.start(), setup.scene.table.chess_set());
    let mut executor = setup.simulate(&table.rules.layout());
    for &(_, legal) in game.history() {
        table
            .carry_out(
                legal,
                &mut Mover {
                    doubts_sensors: false,
                    ..Mover::new(&mut table.rules.layout(), &mut executor, &mut Unobserved)
                },
            )
            .unwrap();
    }
    assert_eq!(executor.faults(), [], "{chosen:#?}");
    assert_eq!(read_stock(executor.seen_by_onlooker()).placement(), POSITION);
    assert!(
        Mover { doubts_sensors: false, ..Mover::new(&mut table.rules.layout(), &mut executor, &mut Unobserved) }
            .are_in_order()
    );
    true
}

#[test]
fn each_gantry_is_refused_with_a_cause_or_plays() {
    let gantries: Vec<_> = choices().into_iter().map(select).collect();
    let mut runner = proptest::test_runner::TestRunner::new(ProptestConfig { max_shrink_iters: 0, ..seeded(150) });
    let played = std::cell::Cell::new(0);
    let outcome = runner.run(&gantries, |chosen| {
        played.set(played.get() + u32::from(plays(&chosen)));
        Ok(())
    });
    outcome.unwrap();
    assert!((40..150).contains(&played.get()), "{} played", played.get());
}
