use super::*;
use crate::base::document::Cost;

/// Explains a check of every so many of the scene's exercises, and holds the cure to that check.
#[track_caller]
fn explained(scene: &str, overrides: &[&str], every: usize) -> Explanation {
    let robot = Setup::built_in(scene, overrides);
    let all: Vec<Exercise> = Exercise::built_in(&robot.scene).unwrap().into_iter().step_by(every).collect();
    let check = |robot: &Setup| crate::tasks::check::run(robot, &all, &Watch::default()).unwrap();
    let findings = check(&robot);
    assert!(!findings.has_passed(), "{overrides:?} passes");
    let explanation = explain(&robot, &all, &findings, &Watch::default()).unwrap();
    let cure = explanation.cure.as_ref().unwrap_or_else(|| panic!("{explanation:#?}")).assignments();
    let cured: Vec<&str> = overrides.iter().copied().chain(cure.iter().map(String::as_str)).collect();
    assert!(check(&Setup::built_in(scene, &cured)).has_passed(), "{explanation:#?}");
    explanation
}

fn keys(explanation: &Explanation) -> Vec<&str> {
    let mut keys: Vec<&str> = explanation.blame.suspects.iter().map(|suspect| suspect.found.key.as_str()).collect();
    keys.sort_unstable();
    keys
}

fn cured_by(explanation: &Explanation) -> (Cost, &str) {
    let cure = explanation.cure.as_ref().unwrap();
    (cure.cost, &cure.changes[0].1.key)
}

#[test]
fn a_gantrys_flaw_is_found_among_harmless_changes() {
    for flaw in ["magnet.pull=15", "magnet.residual=0.3", "gantry.friction=14"] {
        let explanation = explained("chess", &[flaw, "pieces.mass=8.5", "motion.grip_wait=0.2"], 5);
        assert_eq!(keys(&explanation), [flaw.split('=').next().unwrap()]);
    }
}

#[test]
fn backlash_is_blamed_and_a_harmless_difference_is_not() {
    assert_eq!(keys(&explained("tictactoe", &["flaws.backlash=4", "tokens.mass=3"], 13)), ["flaws.backlash"]);
}

#[test]
fn what_teaching_leaves_is_cured_by_a_wait_if_that_is_enough() {
    let cure = explained("tictactoe", &["flaws.field_shift=(8,0)", "vacuum.vent_flow=3"], 31).cure.unwrap();
    assert!(cure.cost == Cost::Teaching && cure.in_words().contains("; and raise `motion.release_wait`"), "{cure:?}");
}

#[test]
fn a_wait_is_preferred_to_a_new_valve() {
    let explanation = explained("tictactoe", &["vacuum.vent_flow=3"], 31);
    assert_eq!(
        (keys(&explanation), cured_by(&explanation)),
        (vec!["vacuum.vent_flow"], (Cost::Setting, "motion.release_wait"))
    );
}

#[test]
fn a_shifted_field_is_taught_again() {
    let explanation = explained("tictactoe", &["flaws.field_shift=(0,15)"], 31);
    assert_eq!(cured_by(&explanation), (Cost::Teaching, "flaws.field_shift"));
}

#[test]
fn two_flaws_are_both_named() {
    let explanation = explained("tictactoe", &["tokens.mass=900", "flaws.zero=(3,0,0)", "links.width=20"], 31);
    assert_eq!((keys(&explanation), explanation.blame.are_rivals), (vec!["flaws.zero", "tokens.mass"], false));
}

#[test]
fn two_differences_that_fail_only_together_cannot_be_told_apart() {
    let explanation = explained("tictactoe", &["vacuum.volume=30", "vacuum.vent_flow=10"], 31);
    assert_eq!((keys(&explanation), explanation.blame.are_rivals), (vec!["vacuum.vent_flow", "vacuum.volume"], true));
    assert!(explanation.paragraphs().concat().contains("vacuum gauge"));
}

#[test]
fn where_no_built_in_scene_is_sound_every_number_is_tried() {
    let robot = Setup::built_in("tictactoe", &["vacuum.vent_flow=3"]);
    let sample = &Exercise::built_in(&robot.scene).unwrap()[..1];
    let blame = Blame::among_all_numbers(&Lab::new(&robot, &Watch::default()), sample);
    let lets_go = ["vacuum.", "motion.release_wait", "motion.grip_wait", "cup.seal_vacuum"];
    let is_sensible = |suspect: &Suspect| lets_go.iter().any(|key| suspect.found.key.starts_with(key));
    assert!(blame.are_rivals && blame.suspects.iter().all(is_sensible), "{blame:#?}");
}
