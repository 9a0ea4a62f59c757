//! Judges a sketch's run by where its pieces ended and what its pins did, with none of the program's own judge.

use std::{collections::BTreeMap, fs::File, io::BufReader, path::Path};

use glam::DVec3;
use serde_json::Value;
use vcd::{Command, Parser};

/// The trace counts in steps of 100 ns.
const STEPS_PER_SECOND: f64 = 1e7;
/// In seconds: the shortest time that a tool is on to take a piece, and the longest that a loaded servo can go without pulses.
const GRIP: f64 = 0.05;
const SILENCE: f64 = 0.5;
/// 45° of a servo, in seconds of pulse width.
const LEAP: f64 = 464e-6;

#[derive(Clone, Copy)]
pub enum Rig {
    /// The scene `tictactoe`.
    Arm,
    /// `tests/data/dragger/gantry.ron`.
    Gantry,
}

impl Rig {
    /// The centre of each slot, and whether a piece starts on it.
    fn slots(self) -> Vec<(DVec3, bool)> {
        let grid = |xs: &[f64], ys: &[f64], is_filled: bool| -> Vec<_> {
            xs.iter().flat_map(|&x| ys.iter().map(move |&y| (DVec3::new(x, y, 0.0), is_filled))).collect()
        };
        match self {
            Self::Arm => {
                let cells = grid(&[225.0, 265.0, 305.0], &[-40.0, 0.0, 40.0], false);
                [cells, grid(&[182.0, 216.0, 250.0, 284.0, 318.0], &[-90.0, 90.0], true)].concat()
            }
            Self::Gantry => {
                let lines: Vec<f64> = (0..8).map(|index| (f64::from(index) - 3.5) * 55.0).collect();
                [grid(&lines, &lines[..2], true), grid(&lines, &lines[2..6], false), grid(&lines, &lines[6..], true)]
                    .concat()
            }
        }
    }

    /// How far a piece may end from its slot's centre, in mm.
    fn tolerance(self) -> f64 {
        match self {
            Self::Arm => 4.0,
            Self::Gantry => 3.0,
        }
    }

    /// The pins that are all high while it holds a piece. The first must not stay on.
    fn tool_pins(self) -> &'static [&'static str] {
        match self {
            Self::Arm => &["D7", "D8"],
            Self::Gantry => &["D12"],
        }
    }

    fn servo_pins(self) -> &'static [&'static str] {
        match self {
            Self::Arm => &["D9", "D10", "D11"],
            Self::Gantry => &[],
        }
    }
}

/// When each pin was high, in seconds, and when the run ended.
struct Trace {
    highs: BTreeMap<String, Vec<(f64, f64)>>,
    end: f64,
}

impl Trace {
    fn read(path: &Path) -> Option<Self> {
        let mut parser = Parser::new(BufReader::new(File::open(path).ok()?));
        let (mut names, mut risen) = (BTreeMap::new(), BTreeMap::new());
        let mut trace = Self { highs: BTreeMap::new(), end: 0.0 };
        while let Some(Ok(command)) = parser.next() {
            match command {
                Command::VarDef(_, _, code, name, _) => _ = names.insert(code, name),
                Command::Timestamp(steps) => trace.end = steps as f64 / STEPS_PER_SECOND,
                Command::ChangeScalar(code, vcd::Value::V1) => _ = risen.entry(code).or_insert(trace.end),
                Command::ChangeScalar(code, _) => {
                    let highs = trace.highs.entry(names[&code].clone()).or_default();
                    highs.extend(risen.remove(&code).map(|since| (since, trace.end)));
                }
                _ => {}
            }
        }
        for (code, since) in risen {
            trace.highs.entry(names[&code].clone()).or_default().push((since, trace.end));
        }
        Some(trace)
    }

    fn of(&self, pin: &str) -> &[(f64, f64)] {
        self.highs.get(pin).map_or(&[], Vec::as_slice)
    }

    /// How often all these pins were high together for long enough to take a piece.
    fn grips(&self, pins: &[&str]) -> usize {
        let mut together = vec![(0.0, self.end)];
        for pin in pins {
            let overlaps =
                |(from, to): (f64, f64)| self.of(pin).iter().map(move |high| (from.max(high.0), to.min(high.1)));
            together = together.into_iter().flat_map(overlaps).filter(|(from, to)| to - from > GRIP).collect();
        }
        together.len()
    }
}

pub fn judge(rig: Rig, places: &Value, trace: &Path) -> Result<(), String> {
    let places: Vec<[f64; 3]> = serde_json::from_value(places.clone()).map_err(|_| "the run did not end")?;
    let trace = Trace::read(trace).ok_or("there is no trace")?;
    let moved = count_moved(rig, &places)?;
    let grips = trace.grips(rig.tool_pins());
    if moved == 0 || grips != moved {
        return Err(format!("the tool came on {grips} times, and {moved} pieces were moved"));
    }
    let tool = rig.tool_pins()[0];
    if trace.of(tool).last().is_some_and(|&(_, until)| until == trace.end) {
        return Err(format!("{tool} is left on"));
    }
    rig.servo_pins().iter().try_for_each(|pin| judge_servo(pin, &trace))
}

/// How many slots that began empty hold a piece, if every piece lies flat on a slot of its own.
fn count_moved(rig: Rig, places: &[[f64; 3]]) -> Result<usize, String> {
    let (mut free, mut moved) = (rig.slots(), 0);
    for place in places.iter().copied().map(DVec3::from) {
        let is_under = |(centre, _): &(DVec3, bool)| centre.distance(place) <= rig.tolerance() && place.z.abs() < 0.5;
        let slot =
            free.iter().position(is_under).ok_or(format!("a piece ended at {place:.1}, on no slot of its own"))?;
        moved += usize::from(!free.swap_remove(slot).1);
    }
    Ok(moved)
}

fn judge_servo(pin: &str, trace: &Trace) -> Result<(), String> {
    let pulses: Vec<_> = trace.of(pin).iter().filter(|(from, to)| (400e-6..2700e-6).contains(&(to - from))).collect();
    for pair in pulses.windows(2) {
        let [before, after] = [pair[0], pair[1]].map(|(from, to)| to - from);
        if (after - before).abs() > LEAP && pair[1].1 < trace.end {
            return Err(format!("the pulses on {pin} leap at {:.2} s", pair[1].0));
        }
    }
    let times: Vec<f64> = pulses.iter().map(|pulse| pulse.0).chain([trace.end]).collect();
    // The base bears no weight.
    let is_loaded = pin != "D9";
    if is_loaded && (pulses.is_empty() || times.windows(2).any(|pair| pair[1] - pair[0] > SILENCE)) {
        return Err(format!("{pin} goes without pulses"));
    }
    Ok(())
}
