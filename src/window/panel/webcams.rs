//! The list that a camera is chosen from.

use bevy_egui::egui;

use super::{Panel, changes, widgets::choose};
use crate::{
    device::camera::{CameraAddress, Webcam, webcams},
    window::{job::BackgroundJob, launch::Change},
};

const LOOK_AGAIN: &str = "Look for webcams again";

#[derive(Default)]
pub(super) struct Webcams {
    /// None until they have been looked for.
    found: Option<Vec<Webcam>>,
    search: Option<BackgroundJob<Vec<Webcam>>>,
}

impl Webcams {
    /// Each entry of the list, with the camera that it stands for.
    fn entries(&self) -> Vec<(String, Option<CameraAddress>)> {
        let found = self.found.as_deref().unwrap_or_default();
        let entry = |(number, webcam): (usize, &Webcam)| {
            // A name stays the same when other webcams come and go, but two of one make have to go by their numbers.
            let is_unique = found.iter().filter(|other| other.name.contains(&webcam.name)).count() == 1;
            if is_unique {
                (webcam.name.clone(), Some(CameraAddress::Webcam(webcam.name.clone())))
            } else {
                (format!("{} ({number})", webcam.name), Some(CameraAddress::Webcam(number.to_string())))
            }
        };
        let mut entries = vec![("None".to_owned(), None)];
        entries.extend(found.iter().enumerate().map(entry));
        entries.push(("Simulated".to_owned(), Some(CameraAddress::Simulated)));
        entries
    }
}

pub(super) fn choose_camera(ui: &mut egui::Ui, panel: &mut Panel, list: &mut Webcams) {
    if list.found.is_none() {
        list.found = Some(Vec::new());
        // Most owners have no use for a camera, so a failure is shown only to one who asks again.
        list.search = Some(BackgroundJob::start("Looking for webcams", |_| Ok(webcams().unwrap_or_default())));
    }
    match BackgroundJob::collect(&mut list.search) {
        Some(Ok(found)) => list.found = Some(found),
        Some(Err(why)) => panel.fail(&why),
        None => {}
    }
    let entries = list.entries();
    let current = entries.iter().find(|(_, address)| *address == panel.robot.launch.connection.camera);
    let offered = entries.iter().map(|(name, _)| name.as_str()).chain([LOOK_AGAIN]);
    let help = "A webcam over the field lets the arm play and calibrate by sight";
    let picked = choose(ui, ("Camera", help), current.map_or("Another", |(name, _)| name), offered);
    if picked == Some(LOOK_AGAIN) {
        list.search = Some(BackgroundJob::start("Looking for webcams", |_| Ok(webcams()?)));
    } else if let Some((_, address)) = entries.iter().find(|(name, _)| Some(name.as_str()) == picked) {
        changes::request(panel, &Change::UseCamera(address.clone()));
    }
}
