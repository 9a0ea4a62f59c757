//! The first start, and the robots to pick from.

use std::collections::BTreeMap;

use bevy_egui::egui::{
    RichText, {self},
};
use include_dir::{Dir, include_dir};

use super::Guide;
use crate::{
    model::{camera::Picture, scene::Scene},
    window::{
        launch::Change,
        panel::{
            Panel, changes, files,
            widgets::{button, heading, note, scrolling},
        },
        route::SetupStep,
        runner::Request,
    },
};

/// `scripts/pictures` draws them.
static PICTURES: Dir = include_dir!("$CARGO_MANIFEST_DIR/assets/robots");
const PICTURE_SIZE: egui::Vec2 = egui::vec2(134.0, 100.0);
/// Each robot's scene, and what its owner calls it. One of every kind comes before the variants.
const ROBOTS: [(&str, &str); 15] = [
    ("tictactoe", "Suction arm"),
    ("chess", "Rack gantry"),
    ("tictactoe-so101", "SO-101"),
    ("chess-arm", "Chess arm"),
    ("chess-plotter", "Chess plotter"),
    ("tictactoe-plotter", "Plotter with a cup"),
    ("chess-so101", "SO-101 at chess"),
    ("tictactoe-uarm", "uArm"),
    ("tictactoe-mearm", "MeArm"),
    ("tictactoe-eezybot", "EEZYbotARM"),
    ("tictactoe-braccio", "Braccio"),
    ("chess-corexy", "CoreXY gantry"),
    ("chess-lift", "Lifted magnet"),
    ("chess-grbl", "Gantry on Grbl"),
    ("chess-corexy-grbl", "CoreXY on Grbl"),
];

#[derive(Default)]
pub(super) struct Pictures(BTreeMap<&'static str, Option<egui::TextureHandle>>);

impl Pictures {
    /// Returns whether it was clicked.
    fn button(&mut self, ui: &mut egui::Ui, (scene, label): (&'static str, &str), is_open: bool) -> bool {
        let texture = self.0.entry(scene).or_insert_with(|| {
            let picture = Picture::decode(PICTURES.get_file(format!("{scene}.jpg"))?.contents()).ok()?;
            let image =
                egui::ColorImage::from_rgb([picture.size().0 as usize, picture.size().1 as usize], picture.0.as_raw());
            Some(ui.ctx().load_texture(scene, image, egui::TextureOptions::LINEAR))
        });
        let help = Scene::descriptions()
            .find(|(name, _)| *name == scene)
            .map(|(_, description)| description)
            .unwrap_or_default();
        let shown = ui.vertical(|ui| {
            ui.spacing_mut().item_spacing.y = 2.0;
            let image = texture.as_ref().map(|texture| {
                egui::Image::new((texture.id(), PICTURE_SIZE)).corner_radius(4).sense(egui::Sense::CLICK)
            });
            let picture = image.map(|image| ui.add(image).on_hover_text(&help));
            let name =
                ui.add_sized([PICTURE_SIZE.x, 20.0], egui::Button::new(label).selected(is_open)).on_hover_text(&help);
            name.clicked() || picture.is_some_and(|picture| picture.clicked())
        });
        shown.inner
    }
}

pub(in crate::window::panel) fn welcome(ui: &mut egui::Ui, panel: &mut Panel, guide: &mut Guide) {
    scrolling(ui, egui::ScrollArea::vertical(), |ui| {
        ui.add_space(6.0);
        ui.label("A 3D twin of your home-built game robot. It shows which move drags or knocks a piece before the hardware does, finds the cause, and then drives the real one.");
        ui.add_space(10.0);
        let set_up = egui::Button::new(RichText::new("Set up my own robot").size(17.0)).selected(true);
        if ui
            .add_sized([ui.available_width(), 40.0], set_up)
            .on_hover_text("Six steps, each of which can be skipped")
            .clicked()
        {
            changes::go_to(panel, Some(SetupStep::Pick));
        }
        note(ui, "Pick the nearest one, measure yours, and check it. All you need is a ruler.");
        ui.add_space(10.0);
        heading(ui, "Or watch the articles' robots");
        ui.horizontal(|ui| {
            for robot @ (scene, _) in [("tictactoe", "Watch the arm"), ("chess", "Watch the gantry")] {
                if guide.pictures.button(ui, robot, false) {
                    changes::request(panel, &Change::OpenScene(scene.to_owned()));
                    panel.robot.runner.plays_itself = true;
                    panel.robot.runner.request(Request::StandIn(true));
                }
            }
        });
    });
}

pub(super) fn show(ui: &mut egui::Ui, panel: &mut Panel, guide: &mut Guide) {
    let mut picked = None;
    ui.horizontal_wrapped(|ui| {
        for path in &panel.robot.recent {
            picked = button(ui, files::short_name(path), path).then(|| path.clone()).or(picked.take());
        }
        if button(ui, "Open a scene of mine", "One that you have saved before") {
            files::ask(panel, files::FileAction::OpenScene);
        }
        if button(ui, "Open a URDF", "Your arm's description. A scene for the open game is written beside it") {
            files::ask(panel, files::FileAction::OpenUrdf);
        }
    });
    for row in ROBOTS.chunks(2) {
        ui.horizontal(|ui| {
            for &robot in row {
                let is_open = panel.robot.launch.name == robot.0;
                picked = guide.pictures.button(ui, robot, is_open).then(|| robot.0.to_owned()).or(picked.take());
            }
        });
    }
    picked.into_iter().for_each(|scene| changes::request(panel, &Change::OpenScene(scene)));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_robot_has_its_scene_and_its_picture() {
        for (scene, _) in ROBOTS {
            assert!(Scene::built_in_names().any(|name| name == scene));
            Picture::decode(PICTURES.get_file(format!("{scene}.jpg")).unwrap().contents()).unwrap();
        }
    }
}
