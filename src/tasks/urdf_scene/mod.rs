//! Writes a scene for an arm's description: finds its hand, lays the game out in its reach, and checks the result.

mod layout;
mod text;
mod tool;

use std::path::{Path, PathBuf};

use self::{layout::Siting, text::SceneText, tool::ToolChoice};
use super::check::{self, Findings, Watch};
use crate::{
    base::{
        document::{InputError, files},
        units::{KgCm, Mm, Ratio},
    },
    games::Game,
    model::{
        kinematics::JointedArm,
        scene::{actuators::is_bus_part, mechanisms::require_joint_count},
        urdf::{Description, HandGeometry, Placement},
    },
    run::RunError,
    session::{Exercise, Options, Setup},
};

/// The layouts that look best are checked in the physics, until one passes with this margin.
const MOST_CHECKED: usize = 6;
const GOOD_MARGIN: Ratio = Ratio(0.2);

#[derive(Clone, Debug)]
pub struct ArmRequest {
    pub file: PathBuf,
    pub tip: Option<String>,
    pub game: Game,
    /// The name of the part in the joints.
    pub servo: Option<String>,
}

pub struct DraftedScene {
    pub text: String,
    /// What was found and what was guessed, and the check's verdict, each as a sentence.
    pub account: Vec<String>,
    pub has_passed: bool,
}

/// `destination` is where the scene will be saved. `on_each` hears of each layout that has been checked.
pub fn draft(request: &ArmRequest, destination: Option<&Path>, on_each: &dyn Fn()) -> Result<DraftedScene, RunError> {
    let description = Description::read(&request.file)?;
    if destination
        .and_then(|path| dunce::canonicalize(path).ok())
        .is_some_and(|path| dunce::canonicalize(&request.file).is_ok_and(|own| own == path))
    {
        let problem = "the scene needs its description, and so cannot take its place";
        return Err(InputError::new(problem, "save it under another name, such as my-arm.ron").into());
    }
    let at_file = |error: InputError| error.at(request.file.display().to_string());
    let hand = HandGeometry::find(&description, request.tip.as_deref()).map_err(at_file)?;
    let arm = JointedArm::new(description.clone(), hand, Placement::default());
    require_joint_count(&arm).map_err(at_file)?;
    let servo = request.servo.clone().unwrap_or_else(|| likely_servo(&description).to_owned()).to_uppercase();
    let tool = ToolChoice::of(&arm, request.game);
    let stall_torque = if request.servo.is_none() { torque_for_heavy(&arm) } else { None };
    let scene = SceneText {
        arm: &arm,
        tip: request.tip.as_deref(),
        game: request.game,
        is_on_a_bus: is_bus_part(&servo)?,
        servo: &servo,
        stall_torque,
        tool: &tool,
    };
    let sitings = layout::best_first(&arm, request.game, &tool)?;
    let mut best: Option<(&Siting, Findings)> = None;
    let mut refusal = InputError::new(
        format!("the arm reaches no place that is large enough for {}", request.game),
        "if the tool's tip was not found where it is, name its link as the tip",
    );
    for siting in sitings.iter().take(MOST_CHECKED) {
        match check_draft(&scene.write(siting, &description.path)) {
            Ok(findings) if best.as_ref().is_none_or(|(_, known)| rank(&findings) > rank(known)) => {
                best = Some((siting, findings))
            }
            Ok(_) => {}
            Err(RunError::Input(error)) => refusal = error.without_place(),
            Err(error) => return Err(error),
        }
        on_each();
        if best.as_ref().is_some_and(|(_, findings)| rank(findings) >= GOOD_MARGIN.0) {
            break;
        }
    }
    let (siting, findings) = best.ok_or_else(|| at_file(refusal))?;
    let mut account = vec![what_was_found(&arm)];
    account.extend(description.warnings.iter().cloned());
    if request.servo.is_none() {
        let guess = stall_torque.map_or(servo.clone(), |torque| format!("a bus servo of {torque:.0}"));
        account.push(format!(
            "A URDF does not say which servos an arm has, so {guess} is a guess. Name yours as `servos.part`."
        ));
    }
    if tool.fingers.is_some() {
        account.push(
            "The scene has a V-shaped pad on each finger, since pieces creep along flat ones from move to move. If your \
             arm has none, write `gripper.notched: false` and check again."
                .to_owned(),
        );
    }
    account.push(format!("In the simulation: {}", findings.headline()));
    let text = scene.write(siting, &path_from(destination, &description.path));
    Ok(DraftedScene { text, account, has_passed: findings.has_passed() })
}

/// The least margin of a pass, and less than any of those for a failure.
fn rank(findings: &Findings) -> f64 {
    if findings.has_passed() { findings.risks.least_margin().0 } else { -(findings.failures() as f64) }
}

fn check_draft(text: &str) -> Result<Findings, RunError> {
    let unwritable = |error| files::unwritable(&std::env::temp_dir(), &error);
    let file = tempfile::Builder::new().suffix(".ron").tempfile().map_err(unwritable)?;
    std::fs::write(&file, text).map_err(unwritable)?;
    let setup = Setup::load(&Options { scene: file.path().display().to_string(), ..Options::default() })?;
    check::run(&setup, &Exercise::built_in(&setup.scene)?, &Watch::default())
}

fn likely_servo(description: &Description) -> &'static str {
    if description.text.to_lowercase().contains("dynamixel") { "XM430" } else { "STS3215" }
}

/// The stall torque that suits an arm's inertia, if that is well beyond what the usual bus servos have.
fn torque_for_heavy(arm: &JointedArm) -> Option<KgCm> {
    const USUAL: KgCm = KgCm(30.0);
    /// An SO-101 that is stretched out has about this, in g·mm² for each degree squared.
    const USUAL_INERTIA: f64 = 5000.0;
    const STRONGEST: f64 = 200.0;
    let weights = arm.weigh(&arm.links_at(arm.middle(), Mm(0.0)));
    let torque = USUAL.0 * weights.iter().map(|weight| weight.inertia).fold(0.0, f64::max) / USUAL_INERTIA;
    (torque > 2.0 * USUAL.0).then_some(KgCm(torque.min(STRONGEST)))
}

fn what_was_found(arm: &JointedArm) -> String {
    let links = &arm.description.links;
    let joints: Vec<&str> = arm.joints().map(|joint| joint.label).collect();
    let tool = match arm.hand.fingers {
        Some(fingers) => format!("{} works its gripper", links[fingers.driver].joint.label),
        None => "no gripper was found on it, so it gets a cup".to_owned(),
    };
    format!("The joints {} move the link {}, and {tool}.", joints.join(", "), links[arm.hand.link].label)
}

/// A description in or under the scene's folder is named from there, so that the two can be moved together.
fn path_from(scene: Option<&Path>, description: &Path) -> PathBuf {
    let folder =
        scene.and_then(|scene| std::path::absolute(scene).ok()).and_then(|scene| Some(scene.parent()?.to_owned()));
    folder.and_then(|folder| description.strip_prefix(folder).ok()).unwrap_or(description).to_owned()
}
