//! boardtwin beside MuJoCo: the time for a whole game, and three things that have a closed form too.

mod mujoco;
mod tuning;

use std::{
    io::Write,
    process::{Command, Stdio},
};

use mujoco::{Mujoco, Run, STEP};
use serde_json::Value;

use crate::measure::{self, PROGRAM};

const TIDIED_GAME: &str = "--opponent perfect --seed 1 --tidy";
/// A game that the gantry plays with no help from a hand.
const GAME: &str = "1. e4 e5 2. Nf3 d6 3. d4 Bg4 4. dxe5 Bxf3 5. Qxf3 dxe5 6. Bc4 Nf6 7. Qb3 Qe7 8. Nc3 c6 9. Bg5 b5 10. Nxb5 cxb5 \
                    11. Bxb5+ Nbd7 12. O-O-O Rd8 13. Rxd7 Rxd7 14. Rd1 Qe6 15. Bxd7+ Nxd7 16. Qb8+ Nxb8 17. Rd8#";
/// Its last move drags a rook, the first piece, straight along an empty rank.
const LONG_DRAG: &str = "1. a4 a6 2. Ra3 a5 3. Rh3";
/// With this much drag, a piece is lost at a speed that the motors reach gently.
const FELT_DRAG: f64 = 0.6;

fn pgn(mujoco: &Mujoco, moves: &str) -> String {
    let path = mujoco.folder.path().join("game.pgn");
    std::fs::write(&path, moves).unwrap();
    format!("--pgn {}", path.display())
}

pub fn speed() {
    let Some(mujoco) = Mujoco::find() else { return };
    let chess = pgn(&mujoco, GAME);
    race(mujoco, &[("tictactoe", TIDIED_GAME), ("chess", &chess)]);
}

pub fn so101_speed() {
    Mujoco::find().into_iter().for_each(|mujoco| race(mujoco, &[("tictactoe-so101", TIDIED_GAME)]));
}

/// Whatever else the machine does only adds time, so the least of many runs is the fairest.
fn race(mut mujoco: Mujoco, games: &[(&str, &str)]) {
    const RUNS: usize = 9;
    println!("  MuJoCo {}; microseconds for each 2 ms of the game", mujoco.version);
    for &(scene, game) in games {
        let run = mujoco.record(&format!("{scene} {game}"));
        let show = |what: &str, seconds: f64| println!("  {scene}, {what}: {:.2}", seconds * 1e6 / run.steps as f64);
        let theirs = |mujoco: &Mujoco, what: &str| {
            let apart = mujoco.replay(scene, &run, None, &[]).apart_from(&run);
            show(&format!("{what}{} ({apart:.1} mm apart)", mujoco.options), mujoco.time(scene, &run, RUNS).unwrap());
        };
        mujoco.options = Default::default();
        theirs(&mujoco, "MuJoCo as exported");
        mujoco.tune_solver(scene, &run);
        theirs(&mujoco, "MuJoCo tuned, at our step:");
        mujoco.tune_step(scene, &run);
        theirs(&mujoco, "MuJoCo tuned, at its longest step:");
        for shortcuts in [true, false] {
            let arguments = format!("play {scene} {game} --set physics.shortcuts={shortcuts}");
            let times = (0..RUNS).map(|_| measure::run_on(1, &arguments).0["wall_seconds"].as_f64().unwrap());
            show(&format!("ours with shortcuts={shortcuts}"), times.fold(f64::MAX, f64::min));
        }
    }
}

/// The sideways pull on the default piece, less its friction, at this lag: in newtons, from the dipole formula.
fn spare_pull(lag: f64) -> f64 {
    let (pull, distance, weight, friction) = (0.4, 12.0_f64, 0.008 * 9.81, 0.3);
    let scale = pull * distance.powi(4) / (2.0 * (lag * lag + distance * distance).powf(3.5));
    let (sideways, down) =
        (lag * (4.0 * distance * distance - lag * lag), distance * (2.0 * distance * distance - 3.0 * lag * lag));
    scale * sideways - friction * (weight + scale * down)
}

fn compare(what: &str, ours: f64, theirs: f64, formula: f64) {
    let off = |other: f64| 100.0 * (ours / other - 1.0);
    println!(
        "  {what}: ours {ours:.2}, MuJoCo {theirs:.2} ({:+.1}%), formula {formula:.2} ({:+.1}%)",
        off(theirs),
        off(formula)
    );
}

pub fn accuracy() {
    let Some(mujoco) = Mujoco::find() else { return };
    let (game, lags) = (pgn(&mujoco, LONG_DRAG), || (0..12_000).map(|micrometres| f64::from(micrometres) / 1000.0));
    // Each engine's lags over the second half of the long drag.
    let drag = |scene: &str| {
        let run = mujoco.record(&format!("{scene} {game}"));
        let theirs = mujoco.replay(scene, &run, Some(0), &[]).lags;
        let cruising = run.tow.iter().filter(|(_, x, _)| (-60.0..120.0).contains(x));
        // A piece that is lost is no longer the one being towed.
        cruising.map(|&(step, _, lag)| [if lag == 0.0 { 99.0 } else { lag }, theirs[step as usize]]).collect::<Vec<_>>()
    };
    let samples = drag("chess");
    let [ours, theirs] =
        [0, 1].map(|engine| samples.iter().map(|lags| lags[engine]).sum::<f64>() / samples.len() as f64);
    compare("mean lag at 120 mm/s, in mm", ours, theirs, lags().find(|&lag| spare_pull(lag) >= 0.2 * 0.120).unwrap());

    let [ours, theirs] = [0, 1].map(|engine| {
        let (mut kept, mut lost) = (80.0, 280.0);
        for _ in 0..8 {
            let speed = (kept + lost) / 2.0;
            let scene = format!(
                "chess --set pieces.felt_drag={FELT_DRAG} --set motion.acceleration=200 --set motion.speed={speed}"
            );
            let samples = drag(&scene);
            *(if samples.is_empty() || samples.iter().any(|lags| lags[engine] > 12.0) {
                &mut lost
            } else {
                &mut kept
            }) = speed;
        }
        kept
    });
    compare(
        "speed at which the piece is lost, in mm/s",
        ours,
        theirs,
        1000.0 * lags().map(spare_pull).fold(0.0, f64::max) / FELT_DRAG,
    );

    // The last token of the X rack, flicked away from the others.
    let at_rest = Run { steps: (1.0 / STEP) as u64, commands: "0 90 108 60 0 0 0\n".to_owned(), ..Run::default() };
    let theirs = mujoco.replay("tictactoe", &at_rest, None, &["4", "500"]).places[4].x;
    compare(
        "slide of a token from 500 mm/s, in mm",
        flicked(&mujoco) - 318.0,
        theirs - 318.0,
        500.0 * 500.0 / (2.0 * 0.4 * 9810.0),
    );
}

fn flicked(mujoco: &Mujoco) -> f64 {
    let mut emulate = Command::new(PROGRAM);
    emulate.args(["emulate", "tictactoe", "--link", "port"]).current_dir(&mujoco.folder);
    let mut robot = emulate.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    // Each line takes 0.2 s, and the slide less than that.
    robot.stdin.take().unwrap().write_all(b"release\nflick X5 500\nrelease\nquit\n").unwrap();
    serde_json::from_slice::<Value>(&robot.wait_with_output().unwrap().stdout).unwrap()["places_mm"][4][0]
        .as_f64()
        .unwrap()
}
