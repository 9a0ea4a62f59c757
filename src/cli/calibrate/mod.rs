//! `boardtwin calibrate`: the commands that work on files.

mod lesson;

use std::{collections::BTreeMap, path::Path, time::Instant};

use serde_json::{Value, json};

use super::{
    Outcome,
    args::{CalibrateTask, FitArgs, Format},
    output::{print, tell},
};
use crate::{
    calibration::{Calibration, Export, Fit},
    document::{Document, InputError, files},
    motion::Sequencer,
    referee::{RunError, Setup},
    scene::Scene,
    teach::Store,
    units::Mm,
};

/// Several times what rounding to whole degrees leaves.
const HOPELESS: Mm = Mm(5.0);

pub fn run(task: &CalibrateTask) -> Result<Outcome, RunError> {
    match task {
        CalibrateTask::Teach(args) => lesson::teach(args)?,
        CalibrateTask::Auto(args) => lesson::survey(args)?,
        CalibrateTask::Fit(args) => fit(args)?,
        CalibrateTask::Import { scene, table, output } => {
            let scene = Scene::from_document(&Scene::document(&scene.scene, &scene.overrides)?)?;
            let mut calibration = Calibration::import_file(&scene, table)?;
            // A table holds only places, so what else a survey found stays.
            if let (Calibration::Gantry(new), Some(Calibration::Gantry(old))) =
                (&mut calibration, Store::open(output, &scene)?.saved)
            {
                (new.lag, new.backlash, new.safe_speed) = (old.lag, old.backlash, old.safe_speed);
            }
            tell(format_args!("Read {} positions.", calibration.taught_count()));
            match calibration.fit(&scene) {
                Ok(fit) => tell(describe(&fit)),
                // The values are the owner's, so they are kept even if the scene does not match them yet.
                Err(why) if matches!(scene, Scene::Arm(_)) => tell(format_args!("warning: {why}")),
                Err(why) => return Err(why.into()),
            }
            save(&calibration, &scene, output)?;
        }
        CalibrateTask::Export { robot, format, output } => {
            let Setup { scene, calibration, .. } = Setup::load(&robot.options())?;
            let text = calibration
                .export(&scene, if matches!(format, Format::Csv) { Export::Csv } else { Export::Arduino })?;
            match output {
                Some(path) => write_other(path, &text)?,
                None => print(text.trim_end()),
            }
        }
    }
    Ok(Outcome::Fine)
}

/// Writes a file that is no calibration, and so must not replace one.
fn write_other(path: &Path, text: &str) -> Result<(), InputError> {
    if files::holds_data(path) {
        if Document::read(path).is_ok_and(|file| file.get("robot").is_some()) {
            return Err(InputError::new(format!("{} is a calibration", path.display()), "write to another file"));
        }
        tell(format_args!(
            "Replacing {}; the previous version is kept as {}.",
            path.display(),
            files::backup_of(path).display()
        ));
    }
    files::replace(path, text.as_bytes())
}

fn save(calibration: &Calibration, scene: &Scene, path: &Path) -> Result<(), InputError> {
    if let Scene::Gantry(_) = scene {
        // Refuses a map that puts a square out of reach.
        Sequencer::new(scene, calibration, scene.default_order())?;
    }
    Store::open(path, scene)?.save(calibration, scene, |news| tell(news))?;
    tell(format_args!("Saved {}.", path.display()));
    Ok(())
}

fn fit(args: &FitArgs) -> Result<(), InputError> {
    let Setup { scene, scene_file, mut calibration, .. } = Setup::load(&args.robot.options())?;
    if calibration.taught_count() == 0 {
        return Err(InputError::new(
            "there are no taught slots to fit",
            "pass a --calibration from `calibrate teach` or `calibrate import`",
        ));
    }
    let started = Instant::now();
    let fit = calibration.fit(&scene)?;
    let fit_time = started.elapsed();
    if let (Some(which), Calibration::Arm(arm), Scene::Arm(scene)) = (&args.replace, &mut calibration, &scene) {
        let chosen = arm.taught.keys().filter(|slot| which == "all" || fit.suspects.contains(slot));
        let fitted: Vec<_> = chosen.filter_map(|slot| Some((slot.clone(), arm.modelled(scene, slot)?))).collect();
        arm.taught.extend(fitted);
    }
    if args.json {
        let mut report = as_json(&fit, &calibration, &scene);
        report["fit_seconds"] = fit_time.as_secs_f64().into();
        print(report);
    } else {
        let residuals =
            fit.residuals.iter().map(|(slot, (from, to))| format!("{slot:>4} {:>4.1}", from.distance(*to).0));
        residuals.collect::<Vec<_>>().chunks(7).for_each(|row| print(row.join("  ")));
        print(describe(&fit));
    }
    if let Some(path) = &args.scene_out {
        write_other(path, calibration.fitted_scene(&scene, scene_file)?.text())?;
        tell(format_args!("Wrote the fitted machine to {}.", path.display()));
    }
    if args.replace.is_some() && args.output.is_none() {
        tell("The replaced slots were not saved: add -o with the calibration's name to keep them.");
    }
    args.output.iter().try_for_each(|path| save(&calibration, &scene, path))
}

fn describe(fit: &Fit) -> String {
    let mut lines =
        vec![format!("The fit leaves {} (rms) over {} slots.", fit.rms(), fit.residuals.len() - fit.suspects.len())];
    if fit.rms() > HOPELESS {
        return format!(
            "warning: the fit leaves {} (rms), so the table does not match the scene. Check the order of its slots and columns, and the scene's dimensions.",
            fit.rms()
        );
    }
    let miss = |slot| fit.residuals.get(slot).map(|(from, to)| from.distance(*to)).unwrap_or_default();
    lines.extend(fit.suspects.iter().map(|slot| format!("Slot {slot} looks mistaught, by {}. The fit leaves it out; teach it again, or use `fit --replace suspects`.", miss(slot))));
    lines.extend(fit.reversed.iter().map(|joint| format!("The {joint} servo turns the other way than in the scene.")));
    lines.extend(
        (!fit.undetermined.is_empty()).then(|| format!("The data cannot determine {}.", fit.undetermined.join(", "))),
    );
    lines.extend(
        fit.teach_next
            .iter()
            .map(|(slot, doubt)| format!("The best slot to teach next is {slot}, which is uncertain by {doubt}.")),
    );
    lines.join("\n")
}

fn as_json(fit: &Fit, calibration: &Calibration, scene: &Scene) -> Value {
    let residuals: BTreeMap<_, _> = fit.residuals.iter().map(|(slot, (from, to))| (slot, from.distance(*to))).collect();
    json!({
        "rms_mm": fit.rms(),
        "residuals_mm": residuals,
        "suspects": fit.suspects,
        "undetermined": fit.undetermined,
        "reversed": fit.reversed,
        "teach_next": fit.teach_next.as_ref().map(|(slot, _)| slot),
        "positions": calibration.table(scene).into_iter().collect::<BTreeMap<_, _>>(),
    })
}
