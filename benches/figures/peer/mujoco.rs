//! Runs what boardtwin recorded in MuJoCo, through `driver.c` and the library in PyPI's `mujoco`.

use std::{
    fs,
    io::Write,
    path::Path,
    process::{Command, Stdio},
};

use glam::DVec2;
use serde_json::Value;
use tempfile::TempDir;

use super::tuning::Options;
use crate::measure::{self, PROGRAM};

pub const STEP: f64 = 0.002;
/// The steps between two reports in a recording.
const FRAME: u64 = 10;
/// An SO-101's fingers have a token once they are this many steps nearer than when open.
const CLOSED_BY: f64 = 90.0;

/// One of our runs, from its recording.
#[derive(Default)]
pub struct Run {
    pub steps: u64,
    /// As the driver reads them.
    pub commands: String,
    pub places: Vec<DVec2>,
    /// The step, the carriage's x and the lag, while a piece is towed.
    pub tow: Vec<(u64, f64, f64)>,
}

pub struct Outcome {
    pub lags: Vec<f64>,
    pub seconds: f64,
    pub places: Vec<DVec2>,
}

impl Outcome {
    /// How far from ours the furthest piece ends, in mm.
    pub fn apart_from(&self, run: &Run) -> f64 {
        let gaps = self.places.iter().zip(&run.places).map(|(theirs, ours)| theirs.distance(*ours));
        gaps.max_by(f64::total_cmp).unwrap()
    }
}

pub struct Mujoco {
    pub folder: TempDir,
    pub version: String,
    pub options: Options,
}

impl Mujoco {
    pub fn find() -> Option<Self> {
        let asked = Command::new("python3")
            .args(["-c", "import mujoco; print(mujoco.__version__, mujoco.__path__[0])"])
            .output();
        let answer = String::from_utf8(asked.ok()?.stdout).ok()?;
        let Some((version, home)) = answer.trim().split_once(' ') else {
            println!("  skipped: `pip install mujoco` first");
            return None;
        };
        let folder = tempfile::tempdir().unwrap();
        let mut compile = Command::new("cc");
        compile.args([
            "-O2",
            "benches/figures/peer/driver.c",
            &format!("-I{home}/include"),
            &format!("{home}/libmujoco.so.{version}"),
        ]);
        assert!(
            compile
                .args(["-lm", &format!("-Wl,-rpath,{home}"), "-o"])
                .arg(folder.path().join("driver"))
                .status()
                .unwrap()
                .success()
        );
        Some(Self { folder, version: version.to_owned(), options: Options::default() })
    }

    /// Runs `play` with these arguments, and reads its recording.
    pub fn record(&self, arguments: &str) -> Run {
        let path = self.folder.path().join("run.mcap");
        fs::remove_file(&path).ok();
        let (report, _) = measure::run(&format!("play {arguments} --record {}", path.display()));
        read(&path, (report["sim_seconds"].as_f64().unwrap() / STEP) as u64)
    }

    /// `scene` is as for `export`; `watched` is a piece whose lag is wanted; `flick` is a piece and its speed.
    pub fn replay(&self, scene: &str, run: &Run, watched: Option<usize>, flick: &[&str]) -> Outcome {
        let model = self.folder.path().join("model.xml");
        let exported = Command::new(PROGRAM).args(format!("export {scene} --format mjcf").split(' ')).output().unwrap();
        fs::write(&model, self.options.applied_to(&String::from_utf8(exported.stdout).unwrap())).unwrap();
        let mut command = Command::new(self.folder.path().join("driver"));
        command
            .arg(model)
            .arg(run.steps.to_string())
            .args(flick)
            .envs(watched.map(|piece| ("WATCH", piece.to_string())));
        let mut driver = command
            .current_dir(&self.folder)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        driver.stdin.take().unwrap().write_all(run.commands.as_bytes()).unwrap();
        let text = String::from_utf8(driver.wait_with_output().unwrap().stdout).unwrap();
        let numbers = |line: &str| line.split_whitespace().map(|word| word.parse().expect(&text)).collect();
        let [lags, seconds, places]: [Vec<f64>; 3] = text.lines().map(numbers).collect::<Vec<_>>().try_into().unwrap();
        Outcome { lags, seconds: seconds[0], places: places.chunks(2).map(DVec2::from_slice).collect() }
    }
}

fn read(path: &Path, steps: u64) -> Run {
    let (bytes, mut run, mut last) = (fs::read(path).unwrap(), Run { steps, ..Run::default() }, (0, String::new()));
    let mut open_fingers = None;
    for message in mcap::MessageStream::new(&bytes).unwrap().map(Result::unwrap) {
        let (step, data) = (
            (message.log_time as f64 * 1e-9 / STEP).round() as u64,
            serde_json::from_slice::<Value>(&message.data).unwrap(),
        );
        let number = |value: &Value| value.as_f64().unwrap();
        if message.channel.topic == "/controller" {
            let line = if data["pulses_us"][0] == 0 {
                // MuJoCo's carriage starts at home, and waits there while ours finds it.
                let [x, y] = [0, 1].map(|axis| if data["homed"] == true { number(&data["steps"][axis]) } else { 0.0 });
                format!("{x} {y} 0 0 0 {}", u8::from(data["magnet"] == true))
            } else if data["measured"].as_array().is_some_and(|readings| !readings.is_empty()) {
                // Bus servos count in steps of their encoders. The fingers are first seen open.
                let joints =
                    [0, 1, 2, 3, 4].map(|joint| (number(&data["pulses_us"][joint]) * 360.0 / 4096.0).to_string());
                let fingers = number(&data["pulses_us"][5]);
                format!("{} {}", joints.join(" "), u8::from(fingers < *open_fingers.get_or_insert(fingers) - CLOSED_BY))
            } else {
                let [base, shoulder, elbow] =
                    [0, 1, 2].map(|joint| (number(&data["pulses_us"][joint]) - 544.0) * 180.0 / 1856.0);
                format!("{base} {shoulder} {elbow} 0 0 {}", u8::from(data["pump"] == true))
            };
            // Only changes are recorded, so the last report held until one frame ago.
            if step > last.0 + FRAME {
                run.commands += &format!("{} {}\n", step - FRAME, last.1);
            }
            run.commands += &format!("{step} {line}\n");
            last = (step, line);
        }
        for piece in data["pieces"].as_array().into_iter().flatten() {
            let index = number(&piece["index"]) as usize;
            run.places.resize(run.places.len().max(index + 1), DVec2::ZERO);
            run.places[index] = DVec2::new(number(&piece["base"][0]), number(&piece["base"][1]));
        }
        if data["gantry"]["magnet"] == true {
            run.tow.push((step, number(&data["gantry"]["carriage"][0]), number(&data["gantry"]["lag_mm"])));
        }
    }
    run
}
