//! The File menu with its dialogs, and reloading a scene that has been edited.

use std::{path::Path, time::SystemTime};

use bevy_egui::egui;
use egui_file_dialog::FileDialog;

use super::{Desk, link};
use crate::{
    calibration::{Calibration, Export},
    document::{InputError, files},
    referee::{Lineup, Options, RunError, Setup},
    scene::Scene,
    window::{
        Launch,
        session::{Position, announce},
    },
};

#[derive(Clone, Copy, PartialEq)]
enum Errand {
    OpenScene,
    OpenCalibration,
    ImportTable,
    SaveScene,
    SaveFittedScene,
    SaveCalibration,
    ExportTable,
}

/// Each with the name that it suggests for a new file.
const MENU: [(Errand, &str, Option<&str>); 7] = [
    (Errand::OpenScene, "Open scene", None),
    (Errand::OpenCalibration, "Open calibration", None),
    (Errand::ImportTable, "Import a table of positions", None),
    (Errand::SaveScene, "Save scene", Some("my-robot.ron")),
    (Errand::SaveFittedScene, "Save scene as calibrated", Some("my-robot.ron")),
    (Errand::SaveCalibration, "Save calibration", Some("my-calibration.ron")),
    (Errand::ExportTable, "Export positions (.h or .csv)", Some("positions.h")),
];

#[derive(Default)]
pub(super) struct Filing {
    dialog: Option<(Errand, FileDialog)>,
    /// The scene's file, and when it was last changed.
    watched: Option<(String, SystemTime)>,
}

impl Filing {
    pub fn is_open(&self) -> bool {
        self.dialog.is_some()
    }
}

pub(super) fn menu(ui: &mut egui::Ui, desk: &mut Desk) {
    let is_real = desk.robot.launch.hookup.address.is_some();
    ui.menu_button("File", |ui| {
        for (errand, label, name) in MENU {
            let button = ui.add_enabled(name.is_some() || !is_real, egui::Button::new(format!("{label}...")));
            if button.on_disabled_hover_text("Disconnect the robot first").clicked() {
                let mut dialog = FileDialog::new()
                    .title(label)
                    // STOP must stay within reach.
                    .as_modal(false)
                    .default_file_name(name.unwrap_or_default())
                    .default_size([640.0, 380.0]);
                if name.is_some() {
                    dialog.save_file()
                } else {
                    dialog.pick_file()
                }
                desk.filing.dialog = Some((errand, dialog));
            }
        }
    });
}

pub(super) fn attend(context: &egui::Context, desk: &mut Desk) {
    let mut outcome = reload_if_edited(desk);
    if let Some((errand, dialog)) = &mut desk.filing.dialog {
        dialog.update(context);
        let (errand, picked) = (*errand, dialog.take_picked());
        desk.filing.dialog.take_if(|(_, dialog)| *dialog.state() != egui_file_dialog::DialogState::Open);
        outcome = picked.map_or(outcome, |path| run(errand, &path, desk).map(Some));
    }
    for news in outcome.unwrap_or_else(|error| Some(error.to_string())).iter() {
        announce(news);
        desk.robot.session.live().say(news);
    }
}

/// Starts anew from these files. The players stay if the game does.
pub(super) fn open(desk: &mut Desk, source: Options) -> Result<(), RunError> {
    start(desk, Setup::load(&source)?, source)
}

fn start(desk: &mut Desk, setup: Setup, source: Options) -> Result<(), RunError> {
    let old = desk.robot.launch.clone();
    let (setup, lineup) = if setup.scene.game() == old.setup.scene.game() {
        (setup.with_firmware(old.setup.firmware.as_ref().map(|firmware| &*firmware.path))?, old.lineup.clone())
    } else {
        (setup, Lineup { seed: old.lineup.seed, memory_folder: old.lineup.memory_folder.clone(), ..Lineup::default() })
    };
    link::restart(desk, Launch { name: source.scene.clone(), source: Some(source), setup, lineup, lesson: None, ..old })
}

fn reload_if_edited(desk: &mut Desk) -> Result<Option<String>, RunError> {
    let launch = &desk.robot.launch;
    let stamp = |source: &Options| {
        Some((source.scene.clone(), Scene::path_of(&source.scene)?.metadata().ok()?.modified().ok()?))
    };
    let Some((source, now)) = launch.source.as_ref().and_then(|source| Some((source, stamp(source)?))) else {
        return Ok(None);
    };
    if desk.filing.watched.replace(now.clone()).is_none_or(|before| before.0 != now.0 || before == now) {
        return Ok(None);
    }
    if launch.hookup.address.is_some() || launch.lesson.is_some() {
        return Ok(Some(format!("{} has changed. Open it again when you have finished here.", now.0)));
    }
    // What has been imported or taught here may be in no file yet.
    let (old, mut setup) = (&launch.setup, Setup::load(source)?);
    if setup.scene.game() == old.scene.game()
        && old.calibration.to_text() != Calibration::from_drawing(&old.scene).to_text()
    {
        setup = setup.with_calibration(old.calibration.clone())?;
    }
    start(desk, setup, source.clone()).map(|()| Some(format!("{} has changed, and was loaded again.", now.0)))
}

fn run(errand: Errand, path: &Path, desk: &mut Desk) -> Result<String, RunError> {
    let (launch, name) = (desk.robot.launch.clone(), path.display().to_string());
    let (Setup { scene, scene_file, .. }, source) = (&launch.setup, launch.source.clone().unwrap_or_default());
    let calibration = if let Position::Lesson(view) = &desk.showing.game.position {
        &view.calibration
    } else {
        &launch.setup.calibration
    };
    let text = match errand {
        Errand::OpenScene => {
            return open(desk, Options { scene: name.clone(), ..Options::default() })
                .map(|()| format!("Opened {name}."));
        }
        Errand::OpenCalibration if launch.source.is_none() => {
            return Err(InputError::new("this is a replay", "open a scene first").into());
        }
        Errand::OpenCalibration => {
            return open(desk, Options { calibration: Some(path.to_owned()), ..source })
                .map(|()| format!("Opened {name}."));
        }
        Errand::ImportTable => {
            let mut imported = Calibration::import_file(scene, path)?;
            let (fit, count) = (imported.fit(scene)?, imported.taught_count());
            link::restart(desk, Launch { setup: launch.setup.with_calibration(imported)?, lesson: None, ..launch })?;
            let suspects: String = fit.suspects.iter().map(|slot| format!(" {slot} looks mistaught.")).collect();
            return Ok(format!(
                "Read {count} positions; the fit leaves {}.{suspects} Save the calibration to keep them.",
                fit.rms()
            ));
        }
        Errand::SaveScene => scene_file.text().to_owned(),
        Errand::SaveFittedScene => calibration.fitted_scene(scene, scene_file.clone())?.text().to_owned(),
        Errand::SaveCalibration => calibration.to_text(),
        Errand::ExportTable => {
            calibration.export(scene, if name.ends_with(".csv") { Export::Csv } else { Export::Arduino })?
        }
    };
    files::replace(path, text.as_bytes())?;
    let launch = &mut desk.robot.launch;
    match (errand, &mut launch.source) {
        (Errand::SaveCalibration, Some(source)) => source.calibration = Some(path.to_owned()),
        (Errand::SaveScene, Some(source)) => {
            (source.scene, source.overrides, launch.name, desk.filing.watched) =
                (name.clone(), Vec::new(), name.clone(), None);
        }
        _ => {}
    }
    desk.robot.remember();
    Ok(format!("Saved {name}."))
}
