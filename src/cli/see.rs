//! `boardtwin see` and `boardtwin calibrate camera`.

use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::{
    Outcome,
    args::{CameraArgs, SceneArgs, SeeArgs},
    output::{is_output_gone, print, tell, write},
};
use crate::{
    base::{
        document::{Destination, FileKind, InputError},
        units::rounded,
    },
    device::{
        camera::{Camera, CameraAddress},
        is_signalled, stop_on_signals,
    },
    model::camera::{CameraCalibration, CameraReading, Picture, SeenToken, Sight},
    run::{Basis, RunError},
    session::{Options, Setup, uncalibrated},
    tasks::teach::{CalibrationSink, CalibrationStore},
};

const BETWEEN_LOOKS: Duration = Duration::from_millis(100);

fn load(scene: &SceneArgs, calibration: Option<&std::path::Path>) -> Result<Setup, InputError> {
    let calibration = calibration.map(Into::into);
    let setup = Setup::load(&Options {
        scene: scene.scene.clone(),
        overrides: scene.overrides.clone(),
        calibration,
        ..Options::default()
    })?;
    CameraCalibration::require_suited(&setup.scene).map(|()| setup)
}

pub fn calibrate(args: &CameraArgs) -> Result<Outcome, RunError> {
    let setup = load(&args.scene, args.calibration.as_deref())?;
    let mut store = CalibrationStore::claim(&args.output, &setup.scene, Some(args.force))?;
    let picture = Picture::read(&args.image)?;
    let camera = CameraCalibration::learn(&setup.scene, &picture, args.corners, args.shows)?;
    let reading = camera.sight(&setup.scene)?.read(&picture)?;
    let mut calibration = match &store.saved {
        Some(saved) if args.calibration.is_none() => saved.clone(),
        _ => setup.calibration,
    };
    if let Some(probing) = calibration.probing() {
        tell(format_args!(
            "The {} trials of an unfinished `calibrate auto` were seen in the old view, and are set aside.",
            probing.trials.len()
        ));
    }
    calibration.set_camera(camera, None);
    store.keep(&calibration, &setup.scene, &mut |news| tell(news))?;
    print(format_args!("Learnt the view and the tokens. {}", describe(&args.image.display().to_string(), &reading)));
    tell(format_args!("Saved {}.", args.output.display()));
    Ok(Outcome::Fine)
}

pub fn run(args: &SeeArgs) -> Result<Outcome, RunError> {
    let setup = load(&args.scene, args.calibration.as_deref())?;
    if let Some(address) = &args.camera {
        return look(args, &setup, address);
    }
    let sight = setup.calibration.camera().ok_or_else(uncalibrated)?.sight(&setup.scene)?;
    let mut reports = Vec::new();
    let mut errors = Vec::new();
    let mut blind = 0;
    for path in &args.images {
        let started = Instant::now();
        let name = path.display().to_string();
        let reading = Picture::read(path).and_then(|picture| sight.read(&picture).map_err(|error| error.at(&name)));
        let mut report = as_json(&name, reading.as_ref().unwrap_or(&CameraReading::default()));
        report["seconds"] = json!(started.elapsed().as_secs_f64());
        match reading {
            Ok(reading) => blind += show(&name, &reading, !args.json),
            Err(error) => {
                report["problem"] = json!(error.to_string());
                errors.push(error);
            }
        }
        reports.push(report);
    }
    if args.json {
        print(json!({ "basis": Basis::Sensed, "pictures": reports }));
    } else if errors.is_empty() {
        print("Basis: sensed, from the pictures.");
    }
    let last = errors.pop();
    errors.iter().for_each(|error| tell(format_args!("error: {error}")));
    last.map_or(Ok(Outcome::of_faults(blind)), |error| Err(error.into()))
}

fn look(args: &SeeArgs, setup: &Setup, address: &CameraAddress) -> Result<Outcome, RunError> {
    let is_simulated = *address == CameraAddress::Simulated;
    if args.shows.is_some() && !is_simulated {
        return Err(InputError::new("--shows sets tokens out for the simulated camera", "leave it out").into());
    }
    let file = args.save.as_deref().map(|path| Destination::claim(path, FileKind::Picture)).transpose()?;
    let calibration = match setup.calibration.camera() {
        None if file.is_some() => None,
        None if is_simulated => Some(setup.calibrate_simulated_camera()?),
        known => Some(known.ok_or_else(uncalibrated)?.clone()),
    };
    let sight: Option<Sight> = calibration.as_ref().map(|camera| camera.sight(&setup.scene)).transpose()?;
    let simulation = setup.simulate_with(&setup.layout_showing(args.shows.unwrap_or_default()), Default::default());
    let mut camera = Camera::open(address, calibration.map(|camera| camera.view.size), simulation.truth())?;
    let mut picture = camera.take(simulation.truth())?;
    if let Some(mut file) = file {
        write(&mut file, &picture.to_png())?;
        tell(format_args!("Wrote {}, of {} × {} pixels.", file.path().display(), picture.size().0, picture.size().1));
    }
    let Some(sight) = sight else { return Ok(Outcome::Fine) };
    let name = "the camera";
    let mut shown = None;
    let basis = if is_simulated { Basis::Simulated } else { Basis::Sensed };
    stop_on_signals();
    loop {
        let reading = sight.read(&picture)?;
        let gist = (
            reading.placement(),
            reading.blindness,
            reading.by_slots().map(|token| token.slot.clone()).collect::<Vec<_>>(),
        );
        if shown.replace(gist.clone()) != Some(gist) {
            show(name, &reading, !args.json);
            if args.json {
                print(json!({ "basis": basis, "pictures": [as_json(name, &reading)] }));
            } else {
                print(format_args!("Basis: {basis}."));
            }
        }
        if !args.watch || is_signalled() || is_output_gone() {
            return Ok(Outcome::of_faults(usize::from(reading.blindness.is_some() && !args.watch)));
        }
        std::thread::sleep(BETWEEN_LOOKS);
        picture = camera.take(simulation.truth())?;
    }
}

/// Returns 1 for a picture that shows nothing.
fn show(name: &str, reading: &CameraReading, in_words: bool) -> usize {
    if in_words {
        print(describe(name, reading));
    }
    match reading.blindness {
        Some(why) => tell(format_args!("{name}: {why}\n  help: {}", why.remedy())),
        None if reading.has_moved() => tell(format_args!("{name}: {}", reading.describe_move())),
        None => {}
    }
    usize::from(reading.blindness.is_some())
}

fn describe(name: &str, reading: &CameraReading) -> String {
    let token = |SeenToken { mark, place, slot, off_centre, .. }: &SeenToken| {
        format!(
            "\n  {} on {slot:<2} at ({:.1}, {:.1}), {off_centre} from its centre",
            mark.letter(),
            place.0.x,
            place.0.y
        )
    };
    let hidden = reading.describe_hidden().map(|what| format!("\n  {what}")).unwrap_or_default();
    format!("{name}: {}{}{hidden}", reading.placement(), reading.by_slots().map(token).collect::<String>())
}

pub fn as_json(name: &str, reading: &CameraReading) -> Value {
    let token = |SeenToken { mark, place, pixel, slot, off_centre }: &SeenToken| {
        json!({
            "mark": mark,
            "slot": slot,
            "place_mm": place.flat().to_array().map(|length| rounded(length, 2)),
            "off_centre_mm": rounded(off_centre.0, 2),
            "pixel": [rounded(pixel.0, 1), rounded(pixel.1, 1)],
        })
    };
    let is_moved = reading.has_moved() || reading.blindness.is_some_and(|why| why.may_be_a_move());
    json!({
        "file": name,
        "placement": reading.placement(),
        "tokens": reading.by_slots().map(token).collect::<Vec<_>>(),
        "hidden_slots": reading.hidden,
        "moved": is_moved,
        "moved_mm": reading.blindness.is_none().then(|| rounded(reading.moved.0, 1)),
        "problem": reading.blindness.map(|why| why.to_string()),
    })
}
