//! `boardtwin replay`.

use serde_json::json;

use super::{
    Outcome,
    args::ReplayArgs,
    output::{print, print_faults, tell},
    view,
};
use crate::{
    run::{Basis, RunError},
    tasks::recording::{Recording, RecordingEnd},
};

pub fn run(args: &ReplayArgs) -> Result<Outcome, RunError> {
    let (mut frames, mut steps) = (0_u64, Vec::<(_, String)>::new());
    let recording = Recording::read(&args.file, |snapshot, step| {
        frames += 1;
        if args.steps && !step.is_empty() && steps.last().is_none_or(|(_, last)| last.trim_start() != step) {
            steps.push((snapshot.time, format!("  {step}")));
        }
    })?;
    if recording.ending == RecordingEnd::CutShort {
        tell(format_args!("The recording is cut short; it is read up to {}.", recording.length));
    }
    // What lies before any damage is shown all the same.
    let undamaged = recording.require_undamaged(&args.file);
    if let Some(part) = &args.extract {
        print(recording.fact(part).trim_end());
        return Ok(undamaged.map(|()| Outcome::Fine)?);
    }
    if args.window || args.screenshot.is_some() {
        undamaged.as_ref().err().into_iter().for_each(|damage| tell(format_args!("warning: {damage}")));
        let outcome = view::replay(args, &recording)?;
        return Ok(undamaged.map(|()| outcome)?);
    }
    let seed = recording.fact("seed");
    let port = Some(recording.fact("port")).filter(|port| !port.is_empty());
    // A recording holds the twin's bodies, which for a real robot are its estimate.
    let basis = if port.is_some() { Basis::Estimated } else { Basis::Simulated };
    if args.json {
        let messages: Vec<_> =
            recording.messages.iter().map(|(time, text)| json!({ "at_s": time, "text": text })).collect();
        let steps: Vec<_> =
            steps.iter().map(|(time, step)| json!({ "at_s": time, "step": step.trim_start() })).collect();
        print(json!({
            "basis": basis,
            "complete": recording.ending == RecordingEnd::Whole,
            "damaged": undamaged.is_err(),
            "steps": args.steps.then_some(steps),
            "frames": frames,
            "messages": messages,
            "faults": recording.faults,
            "order": recording.fact("order"),
            "seed": seed.parse::<u64>().ok(),
            "port": port,
            "sim_seconds": recording.length,
        }));
    } else {
        steps.extend(recording.messages.iter().cloned());
        steps.sort_by(|a, b| a.0.0.total_cmp(&b.0.0));
        for (time, text) in steps {
            print(format_args!("{:>8.2} s  {}", time.0, text.trim_end().replace('\n', "\n            ")));
        }
        print_faults(&recording.faults);
        let so_far = if recording.ending == RecordingEnd::Whole { "" } else { " in the part that could be read" };
        let source = port.map_or("in simulation".to_owned(), |port| format!("on {port}"));
        print(format_args!(
            "{} {source}, order {}, seed {seed}. Faults{so_far}: {}. Basis: {basis}.",
            recording.length,
            recording.fact("order"),
            recording.faults.len()
        ));
    }
    undamaged?;
    Ok(Outcome::of_faults(recording.faults.len()))
}
