//! `boardtwin compare` and `boardtwin calibrate dynamics`.

use std::{path::Path, time::Instant};

use serde_json::{Map, Value, json};

use super::{
    Outcome,
    args::{CompareArgs, DynamicsArgs, LogArgs},
    output::{print, progress, require_apart, tell, write},
};
use crate::{
    base::{
        Channels,
        document::{Destination, Document, FileKind, InputError, files},
        units::{Deg, rounded, significant},
    },
    model::scene::Scene,
    tasks::{
        dynamics::{Comparison, Deviation, Learned, Logs, learn},
        report,
    },
};

/// Logs of real arms fit to well under this.
const POOR_FIT: Deg = Deg(2.0);

pub fn compare(args: &CompareArgs) -> Result<Outcome, InputError> {
    require_apart(args.report.as_deref(), args.trace.as_deref())?;
    let page = args.report.as_deref().map(|path| claim(path, FileKind::Report, &args.input)).transpose()?;
    let trace = args.trace.as_deref().map(|path| claim(path, FileKind::Comparison, &args.input)).transpose()?;
    let (_, scene, logs) = open(&args.input)?;
    let all = Comparison::of_all(&scene, &logs.all);
    if args.input.json {
        print(comparison_as_json(&all, &scene, &logs));
    } else {
        print_comparison(&all, &scene, &logs);
    }
    if let Some(mut file) = trace {
        let text = Comparison::trace(&all, &scene).map_err(|error| files::unwritable(file.path(), &error))?;
        write(&mut file, &text)?;
        tell(format_args!("Wrote {}.", file.path().display()));
    }
    if let Some(mut file) = page {
        write(&mut file, report::comparison::to_html(&args.input.scene.scene, &scene, &logs, &all).as_bytes())?;
        tell(format_args!("Wrote {}.", file.path().display()));
    } else if !args.input.json {
        tell("Add --report F.html to see the plots.");
    }
    Ok(Outcome::Fine)
}

pub fn calibrate(args: &DynamicsArgs) -> Result<Outcome, InputError> {
    let mut output = claim(&args.output, FileKind::Scene, &args.input)?;
    let (scene_file, scene, logs) = open(&args.input)?;
    let started = Instant::now();
    let bar = progress(1, "fits");
    let learned = learn(&scene_file, &logs.all, &|fits| {
        bar.set_length(fits as u64);
        bar.inc(1);
    })?;
    drop(bar);
    if args.input.json {
        let mut report = learned_as_json(&learned, &scene, &logs);
        report["fit_seconds"] = started.elapsed().as_secs_f64().into();
        print(report);
    } else {
        print_learned(&learned, &scene, &logs);
    }
    write(&mut output, learned.scene_file.text().as_bytes())?;
    tell(format_args!("Wrote the scene to {}.", output.path().display()));
    Ok(Outcome::Fine)
}

/// Not even `--force` writes over a log that is being read.
fn claim(path: &Path, kind: FileKind, args: &LogArgs) -> Result<Destination, InputError> {
    let is_a_log = path
        .canonicalize()
        .is_ok_and(|path| args.logs.iter().any(|log| log.canonicalize().is_ok_and(|log| log == path)));
    if is_a_log {
        return Err(InputError::new(format!("{} is one of the logs", path.display()), "write to another file"));
    }
    Destination::claim_or_force(path, kind, args.force)
}

fn open(args: &LogArgs) -> Result<(Document, Scene, Logs), InputError> {
    let file = Scene::document(&args.scene.scene, &args.scene.overrides)?;
    let scene = Scene::for_fitting(&file)?;
    let logs = Logs::read(&args.logs, args.unit, &scene)?;
    Ok((file, scene, logs))
}

fn print_comparison(all: &[Comparison], scene: &Scene, logs: &Logs) {
    let of_twin = Comparison::overall(all);
    let of_commands = Deviation::total(all.iter().map(|comparison| comparison.of_commands));
    print_logs(logs);
    let columns = [
        ("twin, rms", of_twin.rms_of_joints()),
        ("twin, worst", of_twin.worst),
        ("command, rms", of_commands.rms_of_joints()),
    ];
    print_by_joint(scene, &columns);
    print(format_args!(
        "The twin is within {:.2} rms of the real joints, and the commands alone are within {:.2}.",
        of_twin.rms(),
        of_commands.rms()
    ));
    if let Some(worst) =
        all.iter().max_by(|one, other| one.of_twin.rms().0.total_cmp(&other.of_twin.rms().0)).filter(|_| all.len() > 1)
    {
        print(format_args!("The worst log is {}, with {:.2}.", worst.log.name, worst.of_twin.rms()));
    }
}

fn print_learned(learned: &Learned, scene: &Scene, logs: &Logs) {
    print_logs(logs);
    for fitted in &learned.figures {
        let [was, value] = [fitted.was, fitted.value].map(|number| significant(number, 3));
        let [least, most] = fitted.range.map(|number| significant(number, 2));
        let unit = fitted.figure.unit();
        print(format_args!("{:24} {value}{unit}, from {least} to {most}; it was {was}", fitted.figure.path()));
    }
    if let Some(stops) = &learned.stops {
        print(format_args!("{:24} {}", stops.key, stops.value));
    }
    if !learned.undetermined.is_empty() {
        let keys: Vec<String> = learned.undetermined.iter().map(|figure| figure.path()).collect();
        print(format_args!("The logs cannot tell these, which stay as they were: {}.", keys.join(", ")));
    }
    print_by_joint(
        scene,
        &[("before", learned.before.rms_of_joints()), ("held out", learned.held_out.rms_of_joints())],
    );
    let unseen = if learned.is_from_one_log { "parts of the log" } else { "logs" };
    print(format_args!(
        "On {unseen} that were held out of the fit, the twin is within {:.2} rms. Before, it was within {:.2}.",
        learned.held_out.rms(),
        learned.before.rms()
    ));
    if learned.held_out.rms() > POOR_FIT {
        print(
            "That is poor. The arm may have pressed on something; `boardtwin compare --report` shows where the two part.",
        );
    }
    if !learned.helps() {
        print("Fitting does not help, so the scene stays as it was.");
    }
}

fn print_logs(logs: &Logs) {
    let count = logs.all.len();
    print(format_args!("Read {count} log{} of {:.0} in all.", if count == 1 { "" } else { "s" }, logs.duration()));
    logs.notes.iter().for_each(print);
}

fn print_by_joint(scene: &Scene, columns: &[(&str, Channels<Deg>)]) {
    let joints = scene.mechanism.channel_names();
    let width = joints.iter().map(|joint| joint.chars().count()).max().unwrap_or(0).max("joint".len());
    let headings: String = columns.iter().map(|(heading, _)| format!("{heading:>14}")).collect();
    print(format_args!("\n{:width$}{headings}", "joint"));
    for (number, joint) in joints.iter().enumerate() {
        let cells: String = columns.iter().map(|(_, errors)| format!("{:13.2}°", errors[number].0)).collect();
        print(format_args!("{joint:width$}{cells}"));
    }
    print("");
}

fn degrees(angle: Deg) -> f64 {
    rounded(angle.0, 4)
}

fn by_joint(errors: Channels<Deg>, scene: &Scene) -> Map<String, Value> {
    let joints = scene.mechanism.channel_names().into_iter();
    joints.zip(errors).map(|(joint, error)| (joint.to_owned(), degrees(error).into())).collect()
}

fn comparison_as_json(all: &[Comparison], scene: &Scene, logs: &Logs) -> Value {
    let of_twin = Comparison::overall(all);
    let of_log = |comparison: &Comparison| {
        json!({
            "name": comparison.log.name,
            "rows": comparison.log.rows.len(),
            "rms_deg": degrees(comparison.of_twin.rms()),
            "joints_rms_deg": by_joint(comparison.of_twin.rms_of_joints(), scene),
        })
    };
    json!({
        "rms_deg": degrees(of_twin.rms()),
        "joints_rms_deg": by_joint(of_twin.rms_of_joints(), scene),
        "joints_worst_deg": by_joint(of_twin.worst, scene),
        "commanded_rms_deg": degrees(Deviation::total(all.iter().map(|comparison| comparison.of_commands)).rms()),
        "logs": all.iter().map(of_log).collect::<Vec<_>>(),
        "basis": logs.basis(),
        "notes": logs.notes,
    })
}

fn learned_as_json(learned: &Learned, scene: &Scene, logs: &Logs) -> Value {
    let figures = learned.figures.iter().map(|fitted| {
        let range = fitted.range.map(|end| significant(end, 3));
        json!({ "key": fitted.figure.path(), "was": fitted.was, "value": significant(fitted.value, 3), "range": range })
    });
    json!({
        "before_deg": degrees(learned.before.rms()),
        "held_out_deg": degrees(learned.held_out.rms()),
        "joints_held_out_deg": by_joint(learned.held_out.rms_of_joints(), scene),
        "helps": learned.helps(),
        "figures": figures.collect::<Vec<_>>(),
        "stops": learned.stops.as_ref().map(|stops| &stops.value),
        "undetermined": learned.undetermined.iter().map(|figure| figure.path()).collect::<Vec<_>>(),
        "basis": logs.basis(),
        "notes": logs.notes,
    })
}
