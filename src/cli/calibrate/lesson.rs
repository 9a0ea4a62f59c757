//! `calibrate teach` and `calibrate auto` in the terminal.

use serde_json::json;

use super::{outcome_of, summary};
use crate::{
    base::units::{Mm, dice},
    cli::{
        Outcome,
        args::{AutoArgs, LessonArgs, TeachArgs},
        output::{command_line, print, tell},
        terminal::{Reply, Terminal},
        view,
    },
    control::motion::JogAxis,
    device::Truth,
    games::Slot,
    model::scene::Scene,
    run::{Basis, Executor, Observer, RunError},
    session::{Session, Setup},
    tasks::teach::{CalibrationStore, Lesson, LessonInput, require_means_to_see, teach_like_an_owner},
};

const HELP: &str = "\
Jog:  base 2, shoulder -0.5, elbow + (degrees); x 3, y -, z -1 (mm); a sign alone is one step
      or the keypad: 1 3 base, 4 6 shoulder, 7 9 elbow, * print, 2 step, 5 capture, 8 skip
Or type guide, and put the tool there by hand, if the servos report where they are
Then: capture (c), skip, undo, redo SLOT, forget SLOT, try, step, print, help, quit";
const OWNERS_AIM: Mm = Mm(0.5);

pub fn teach(TeachArgs { moved, guide, simulated_owner, lesson: args }: &TeachArgs) -> Result<Outcome, RunError> {
    let setup = Setup::load(&args.robot.options())?;
    if args.window {
        return view::lesson(args, setup, *moved);
    }
    let lesson = give(args, &setup, *moved, |session, terminal| {
        if *guide {
            session.activity.start_guided();
        }
        session.begin(terminal)?;
        match simulated_owner {
            Some(count) => {
                let (Session { activity, executor, .. }, dice) = (&mut *session, &mut dice(args.robot.seed(), 0));
                teach_like_an_owner(activity, (*count, OWNERS_AIM), dice, executor, terminal)?;
            }
            None => take_orders(session, terminal)?,
        }
        session.activity.save(terminal)
    })?;
    let review = lesson.calibration.review(&setup.scene);
    let basis = if args.link.port.is_some() { Basis::Estimated } else { Basis::Simulated };
    if args.json {
        print(summary::as_json(&review, &setup.scene, basis));
    } else if lesson.calibration.taught_count() > 0 {
        let words = summary::describe(&review, &setup.scene);
        print(format_args!("{words}\n{}\n{}", summary::describe_basis(basis), place_in_words(&lesson)));
    } else {
        print("Nothing was taught, so nothing was saved.");
    }
    Ok(outcome_of(&review))
}

pub fn survey(AutoArgs { restart, lesson: args }: &AutoArgs) -> Result<Outcome, RunError> {
    let setup = Setup::load(&args.robot.options())?;
    if setup.scene.tool.lifts_pieces() {
        require_means_to_see(&setup.scene, args.link.camera.is_some())?;
    }
    if args.window {
        return view::lesson(args, setup, false);
    }
    let lesson = give(args, &setup, false, |session, terminal| {
        let calibration = &mut session.activity.calibration;
        if let Some(camera) = calibration.camera().cloned()
            && *restart
        {
            calibration.set_camera(camera, None);
        }
        session.take(LessonInput::Survey, terminal)
    })?;
    let (mut report, problems, words) = match (&lesson.survey, &lesson.sight_survey) {
        (Some(survey), _) => (json!(survey), survey.problems(), survey.describe()),
        (_, Some(survey)) => (json!(survey), survey.problems(), survey.describe()),
        (None, None) => return Err(RunError::Interrupted),
    };
    let basis = if args.link.port.is_some() { Basis::Sensed } else { Basis::Simulated };
    if args.json {
        report["basis"] = json!(basis);
        report["positions"] = summary::positions(&lesson.calibration, &setup.scene);
        report["problems"] = json!(problems);
        print(report);
    } else {
        print(format_args!("{words}\nBasis: {basis}.\n{}", place_in_words(&lesson)));
        if problems.is_empty() && lesson.calibration.is_measured(&setup.scene) {
            let files = [args.robot.scene.words(), vec!["--calibration".to_owned(), args.output.display().to_string()]];
            let files = command_line(&files.concat());
            print(format_args!(
                "To keep this machine as a scene, run `boardtwin calibrate fit {files} --scene-out fitted.ron`."
            ));
        }
    }
    Ok(Outcome::of_faults(problems.len()))
}

fn place_in_words(lesson: &Lesson) -> String {
    lesson.keeper.path().map(|path| format!("It is saved in {}.", path.display())).unwrap_or_default()
}

/// Connects, runs `work`, and parks.
fn give(
    args: &LessonArgs,
    setup: &Setup,
    has_moved: bool,
    work: impl FnOnce(&mut Session<Lesson>, &mut Terminal) -> Result<(), RunError>,
) -> Result<Lesson, RunError> {
    let store = CalibrationStore::claim(&args.output, &setup.scene, None)?;
    if let Some(saved) = &store.saved {
        let is_overruled = args.robot.calibration.is_some() && *saved != setup.calibration;
        let instead = if is_overruled { ", and not from --calibration" } else { "" };
        tell(format_args!("Going on from what {} holds{instead}.", args.output.display()));
        if args.link.port.is_none() {
            tell(
                "There is no --port, so what is captured is the simulator's. Keep a real robot's slots in another file.",
            );
        }
    }
    let start = store.saved.clone().unwrap_or_else(|| setup.calibration.clone());
    let lesson = Lesson::new(setup, start, Box::new(store), has_moved)?;
    let mut setup = lesson.setup().clone();
    let mut terminal = Terminal::new(&args.link);
    if let Some(camera) = lesson.calibration.camera() {
        setup.calibration.set_camera(camera.clone(), None);
    }
    setup.require_sight(args.link.camera.as_ref(), args.link.port.is_some())?;
    let mut session = Session::open(lesson, &setup, &terminal.connection.clone(), &mut terminal)?;
    let outcome = work(&mut session, &mut terminal);
    session.close(outcome, &mut terminal).map(|()| session.activity)
}

fn take_orders(session: &mut Session<Lesson>, terminal: &mut Terminal) -> Result<(), RunError> {
    tell(HELP);
    loop {
        let Session { activity: lesson, executor, .. } = &*session;
        let prompt = lesson.target.as_ref().map_or("Quit, or redo a slot:".to_owned(), |slot| {
            if lesson.is_guided() {
                format!("With the tool on {slot}, capture:")
            } else {
                format!("{slot} at {}{}:", lesson.position(), pose(slot, executor))
            }
        });
        let input = match terminal.ask(&prompt, session)? {
            Reply::MovedOn => continue,
            Reply::Quit => return Ok(()),
            Reply::FromRobot(input) => Some(input),
            Reply::Line(line) => parse(&line.to_lowercase(), &session.activity.setup().scene),
        };
        match input.map(|input| session.take(input, terminal)) {
            None => tell(HELP),
            Some(Err(RunError::Input(why))) => terminal.warn(&why.to_string()),
            Some(other) => other?,
        }
    }
}

/// With no real robot to look at, the terminal tells what an owner would see.
fn pose(slot: &Slot, executor: &Executor) -> String {
    let Some(robot) = executor.truth().map(Truth::in_sight) else { return String::new() };
    let gap = robot.snapshot().machine.tip.0 - robot.slots().get(slot).copied().unwrap_or_default().0;
    format!("; seen from its centre, x {:.1} y {:.1} z {:.1} mm", gap.x, gap.y, gap.z)
}

fn parse(line: &str, scene: &Scene) -> Option<LessonInput> {
    let (word, rest) = line.split_at(line.find(|c: char| !c.is_alphabetic()).unwrap_or(line.len()));
    let axis = JogAxis::ALL.into_iter().find(|axis| axis.name() == word || axis.name()[..1] == *word);
    Some(match (word, axis, rest.trim()) {
        (_, Some(axis), sign @ ("+" | "-")) => LessonInput::Nudge(axis, sign == "+"),
        (_, Some(axis), amount) => LessonInput::Jog(
            axis,
            amount.replace(',', ".").replace(' ', "").parse().ok().filter(|amount: &f64| amount.abs() <= 90.0)?,
        ),
        ("", _, legend) => LessonInput::for_key(legend.parse().ok()?, scene)?,
        ("capture" | "c", _, "") => LessonInput::Capture,
        ("skip", _, "") => LessonInput::Skip,
        ("undo" | "u", _, "") => LessonInput::Undo,
        ("try" | "t", _, "") => LessonInput::Try,
        ("guide", _, "") => LessonInput::Guide,
        ("step", _, "") => LessonInput::NextStep,
        ("print" | "p", _, "") => LessonInput::Print,
        ("redo" | "goto", _, slot) if !slot.is_empty() => LessonInput::Goto(Slot::new(slot)),
        ("forget", _, slot) if !slot.is_empty() => LessonInput::Forget(Slot::new(slot)),
        _ => return None,
    })
}
