//! A fit's review in words and as JSON.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::{
    games::Slot,
    model::{
        calibration::{Calibration, Export, Fit, Review},
        kinematics::FieldPose,
        scene::Scene,
    },
    run::Basis,
};

const RESIDUALS_IN_A_ROW: usize = 6;

pub fn residuals(review: &Review) -> String {
    let all = review.fit.iter().flat_map(|fit| &fit.residuals);
    let cells: Vec<String> =
        all.map(|(slot, (from, to))| format!("{slot:>4} {:>4.1} mm", from.distance(*to).0)).collect();
    let rows = cells.chunks(RESIDUALS_IN_A_ROW).map(|row| format!("\n{}", row.join(" ")));
    format!("How far each taught slot is from the fit:{}", rows.collect::<String>())
}

pub fn describe(review: &Review, scene: &Scene) -> String {
    match &review.fit {
        Some(fit) if review.is_sound() => describe_sound(fit, &review.fitted, scene),
        None if review.is_sound() => {
            "No slot was taught by hand, so the machine is taken as it was surveyed.".to_owned()
        }
        _ => format!("Failed: this fit cannot be trusted. {}\n{}", review.complaint(), remedy(review, scene)),
    }
}

fn remedy(review: &Review, scene: &Scene) -> String {
    if let Some((_, mended)) = &review.mended {
        let table = mended.export(scene, Export::Csv).unwrap_or_default();
        let taught = |row: &&str| {
            row.split_once(',').is_some_and(|(name, _)| name == "slot" || mended.is_taught(&Slot::new(name)))
        };
        let rows: String = table.lines().filter(taught).map(|row| format!("  {row}\n")).collect();
        return format!(
            "Mended, it reads:\n{rows}To save it so, give `calibrate import` or `calibrate fit` --mend with -o."
        );
    }
    if let Some(clock) = review.other_clock {
        return format!(
            "Measure that clock as `docs/arms.md` shows. To import the table's counts for it, add --set wiring.pca9685_mhz={}",
            clock.0
        );
    }
    if review.has_only_suspects {
        return "Correct them in the table or teach them again; on the arm, `fit --replace suspects` uses the fit for them.".to_owned();
    }
    if review.far_off.is_empty() {
        return "None of the usual mix-ups explains it. Check the order of the slots and columns, and the scene's dimensions."
            .to_owned();
    }
    let changes: Vec<String> = review.far_off.iter().map(|(key, value)| format!("--set {key}={value}")).collect();
    format!("If your arm really is built so, say that in the scene, or add {}", changes.join(" "))
}

fn describe_sound(fit: &Fit, calibration: &Calibration, scene: &Scene) -> String {
    let mut lines =
        vec![format!("The fit leaves {} (rms) over {} slots.", fit.rms(), fit.residuals.len() - fit.suspects.len())];
    let enough = calibration.mechanism.enough_to_teach(scene);
    if calibration.taught_count() < enough {
        lines.push(format!("That says little until {enough} are taught: so few fit any robot."));
    }
    lines.extend(fit.outlook(scene));
    if let Some(FieldPose { shift: (x, y), turn }) = fit.field_elsewhere {
        lines.push(format!(
            "The board lies {x:.0} along x and {y:.0} along y from where the scene has it, and is turned by {turn:.0}. \
             Every other slot moves with it. If yours does not lie so, the slots have the wrong names."
        ));
    }
    if fit.keeps_drawing {
        lines.push("Fitting the arm does no better than its drawing, so only the field's place was fitted.".to_owned());
    }
    for slot in &fit.suspects {
        let miss = fit.residuals.get(slot).map(|(from, to)| from.distance(*to)).unwrap_or_default();
        lines.push(format!(
            "Slot {slot} looks mistaught, by {miss}. The fit leaves it out; teach it again, or use `fit --replace suspects`."
        ));
    }
    lines.extend(fit.reversed.iter().map(|joint| format!("The {joint} servo turns the other way than in the scene.")));
    if !fit.undetermined.is_empty() {
        lines.push(format!("The data cannot determine {}.", fit.undetermined.join(", ")));
    }
    if let Some((slot, doubt)) = &fit.teach_next {
        lines.push(format!("The best slot to teach next is {slot}, which is uncertain by {doubt}."));
    }
    lines.join("\n")
}

pub fn positions(calibration: &Calibration, scene: &Scene) -> Value {
    json!(calibration.table(scene).into_iter().collect::<BTreeMap<_, _>>())
}

pub fn describe_basis(basis: Basis) -> &'static str {
    if basis == Basis::Simulated {
        "Basis: simulated. These positions are the simulator's, and no real robot's."
    } else {
        "Basis: estimated. The fit is worked out from the calibration, and has not been tried on the robot."
    }
}

pub fn as_json(review: &Review, scene: &Scene, basis: Basis) -> Value {
    let fit = review.fit.clone().unwrap_or_default();
    let residuals: BTreeMap<_, _> = fit.residuals.iter().map(|(slot, (from, to))| (slot, from.distance(*to))).collect();
    let fits_no_robot = review.fit.is_none() && !review.is_sound();
    json!({
        "basis": basis,
        "sound": review.is_sound(),
        "doubts": review.doubts,
        "mix_up": review.mended.as_ref().map(|(mix_up, _)| mix_up),
        "mended_positions": review.mended.as_ref().map(|(_, mended)| positions(mended, scene)),
        "rms_mm": (!fits_no_robot).then(|| fit.rms()),
        "held_out_mm": fit.held_out,
        "room_mm": scene.room_to_miss(),
        "keeps_drawing": fit.keeps_drawing,
        "residuals_mm": residuals,
        "suspects": fit.suspects,
        "undetermined": fit.undetermined,
        "reversed": fit.reversed,
        "teach_next": fit.teach_next.as_ref().map(|(slot, _)| slot),
        "positions": positions(&review.fitted, scene),
    })
}
