//! Shows what a table of positions reads as before it is used, and takes what it does not say itself.

mod tables;

use std::{path::PathBuf, str::FromStr};

use bevy_egui::egui;
use tables::Tables;

use super::{
    Panel,
    adviser::Adviser,
    changes,
    widgets::{alarm, button, choose, dialog, main_button, note, scrolling, text_row, within_the_screen},
};
use crate::{
    base::document::InputError,
    model::{
        calibration::{Calibration, ImportAttempt, ImportOptions, TableUnit, comma_list},
        scene::Scene,
    },
    window::{
        job::BackgroundJob,
        launch::{Change, ReviewedTable},
    },
};

const NO_UNIT: &str = "as it seems";

/// What a job has made of the file.
struct Preview {
    tables: Tables,
    /// Those that were asked for, or our guess if they left something unclear.
    options: ImportOptions,
    refusal: Option<InputError>,
    ready: Option<ReviewedTable>,
}

#[derive(Default)]
pub(super) struct Importing {
    path: PathBuf,
    options: ImportOptions,
    /// Three of the options, as they are typed.
    hertz: String,
    pulses: String,
    written: String,
    job: Option<BackgroundJob<Preview>>,
    tables: Tables,
    refusal: Option<String>,
    ready: Option<ReviewedTable>,
}

fn list_of<T: FromStr<Err = &'static str>>(field: &str, text: &str) -> Result<Vec<T>, InputError> {
    let values = text.split(',').map(str::trim).filter(|value| !value.is_empty()).map(str::parse);
    values.collect::<Result<_, _>>().map_err(|remedy| InputError::new(format!("{field} is not understood"), remedy))
}

impl Importing {
    pub fn of(path: PathBuf, scene: &Scene) -> Self {
        let mut importing = Self { path, ..Self::default() };
        importing.read(scene);
        importing
    }

    pub fn is_reading(&self) -> bool {
        self.job.is_some()
    }

    fn typed_options(&self) -> Result<ImportOptions, InputError> {
        let hertz = Some(self.hertz.trim()).filter(|text| !text.is_empty()).map(|text| {
            let hertz = text.parse().ok().filter(|hertz| (24.0..=400.0).contains(hertz));
            hertz.ok_or_else(|| {
                InputError::new(format!("`{text}` is no frequency for servos"), "give one from 24 to 400")
            })
        });
        Ok(ImportOptions {
            pwm_hertz: hertz.transpose()?,
            pulses: list_of("Pulses", &self.pulses)?,
            written: list_of("Written as", &self.written)?,
            ..self.options.clone()
        })
    }

    fn read(&mut self, scene: &Scene) {
        let path = self.path.clone();
        let scene = scene.clone();
        let options = self.typed_options();
        self.ready = None;
        self.job = Some(BackgroundJob::start("Reading", move |_| {
            let options = options?;
            let ImportAttempt { outcome, proposal, tables, slots, columns } =
                Calibration::import_file(&scene, &path, &options)?;
            let (refusal, (options, imported)) = match (outcome, proposal) {
                (Ok(imported), _) => (None, (options, Some(imported))),
                (Err(refusal), Some((guess, imported))) => (Some(refusal), (guess, Some(imported))),
                (Err(refusal), None) => (Some(refusal), (options, None)),
            };
            let ready = imported.map(|imported| ReviewedTable::of(&imported, &path, &scene));
            Ok(Preview { tables: Tables { tables, slots, columns }, options, refusal, ready })
        }));
    }

    fn collect(&mut self) {
        match BackgroundJob::collect(&mut self.job) {
            Some(Ok(Preview { tables, options, refusal, ready })) => {
                self.hertz = comma_list(options.pwm_hertz.as_slice());
                self.pulses = comma_list(&options.pulses);
                self.written = comma_list(&options.written);
                self.refusal = refusal.map(|refusal| refusal.to_string());
                (self.tables, self.options, self.ready) = (tables, options, ready);
            }
            // The tables stay, so that the click which led here can be taken back.
            Some(Err(why)) => self.refusal = Some(why.to_string()),
            None => {}
        }
    }

    /// Returns whether any was changed.
    fn fields(&mut self, ui: &mut egui::Ui) -> bool {
        let current = self.options.unit.map_or(NO_UNIT, TableUnit::name);
        let help = "Degrees, microseconds, a PCA9685's counts, duty cycles in percent, radians, a bus servo's steps, or \
                    millimetres";
        let picked =
            choose(ui, ("Unit", help), current, [NO_UNIT].into_iter().chain(TableUnit::ALL.map(TableUnit::name)));
        if let Some(unit) = picked.map(TableUnit::called) {
            // Another unit may have other columns.
            self.options = ImportOptions { unit, columns: Vec::new(), ..self.options.clone() };
        }
        let pulses = "The microseconds that your sketch sends at 0 and 180 degrees, for all joints or for each";
        let written = "What your sketch writes for a value v of the table, for all joints or for each";
        let texts = [
            text_row(ui, ("PWM frequency", "Of a PCA9685's counts, in Hz"), &mut self.hertz, "50"),
            text_row(ui, ("Pulses", pulses), &mut self.pulses, "500-2500"),
            text_row(ui, ("Written as", written), &mut self.written, "v+5,v,180-v"),
        ];
        // What was read no longer holds once a field is typed in.
        if texts.iter().any(egui::Response::changed) {
            self.ready = None;
        }
        picked.is_some() || (self.ready.is_none() && texts.iter().any(egui::Response::lost_focus))
    }
}

pub(super) fn show(context: &egui::Context, panel: &mut Panel, adviser: &mut Adviser) {
    let is_cancelled =
        !egui::Popup::is_any_open(context) && context.input(|input| input.key_pressed(egui::Key::Escape));
    let Some(mut importing) = panel.dialogs.importing.take() else { return };
    if is_cancelled {
        return;
    }
    importing.collect();
    let mut is_stale = false;
    let mut answer = None;
    dialog(context, "Import a table of positions", 520.0, |ui| {
        scrolling(ui, within_the_screen(ui, 290.0), |ui| {
            if let Some(refusal) = &importing.refusal {
                alarm(ui, &panel.worded(refusal));
            }
            if let Some(ready) = &importing.ready {
                if importing.refusal.is_some() {
                    ui.label("Our guess is filled in below. Check it, and click on whatever is wrong.");
                }
                note(ui, panel.worded(&ready.account));
            }
            is_stale = importing.tables.show(ui, &mut importing.options);
        });
        ui.separator();
        egui::Grid::new("import").show(ui, |ui| is_stale |= importing.fields(ui));
        ui.horizontal(|ui| {
            if importing.is_reading() {
                ui.spinner();
            }
            if importing.ready.is_some() && main_button(ui, "Use these positions", "They become the open calibration") {
                answer = Some(true);
            }
            is_stale |= button(ui, "Read again", "After you have changed the fields or the file");
            answer = button(ui, "Cancel", "Leave the calibration as it is").then_some(false).or(answer);
        });
    });
    if is_stale {
        importing.read(&panel.robot.launch.setup.scene);
    }
    match (answer, importing.ready.take_if(|_| answer == Some(true))) {
        (_, Some(table)) => {
            adviser.expect(&table, &panel.robot.launch.setup);
            changes::request(panel, &Change::Import(Box::new(table)));
        }
        (Some(false), _) => {}
        _ => panel.dialogs.importing = Some(importing),
    }
}
