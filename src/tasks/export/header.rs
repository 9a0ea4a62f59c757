//! A calibration as a header for an owner's sketch: the positions, and for an arm the motion that was checked.

use crate::{
    control::firmware,
    model::calibration::Export,
    run::RunError,
    session::{Exercise, Setup},
    tasks::check::{
        Watch, {self},
    },
};

/// By this a later export knows that nothing of the owner's follows.
const END: &str = "// End of what boardtwin wrote.";

pub struct Header {
    pub text: String,
    /// Why it must not be trusted, or its motion is missing.
    pub warning: Option<String>,
    pub has_passed: bool,
}

/// Runs the scene's check, so that the header can say how that went.
pub fn header(setup: &Setup, watch: &Watch) -> Result<Header, RunError> {
    let Setup { scene, calibration, order, .. } = setup;
    let positions = calibration.export(scene, Export::Arduino)?;
    let motion = firmware::motion(scene, calibration, order)?;
    let findings = check::run(setup, &Exercise::built_in(scene)?, watch)?;
    if findings.is_stopped {
        return Err(RunError::Interrupted);
    }
    let waits = if motion.is_some() { "waits" } else { "the scene's motion, which is not in this file" };
    let verdict =
        format!("The simulated check of the order {order:?} with these positions and {waits}: {}", findings.headline());
    let left_out = "the motion is left out, since it depends on the heights of the pieces, or starts with a Line.";
    let warning = if !findings.has_passed() {
        Some(verdict.clone())
    } else {
        (motion.is_none() && calibration.mechanism.moves_by_table()).then(|| left_out.to_owned())
    };
    Ok(Header {
        text: format!("{positions}\n// {verdict}\n{}\n{END}\n", motion.unwrap_or_default()),
        warning,
        has_passed: findings.has_passed(),
    })
}
