//! Puts a robot's picture together from those of its parts, and draws the marks that its moves leave.

use bevy::prelude::*;

use super::{
    OpenRobot,
    builder::{ModelBuilder, to_world},
    mechanisms, sensors,
    showing::Showing,
    stage::{BuildRobot, Model, Viewpoint},
    tables, tools,
};
use crate::base::units::{Mm, Point};

const DRAG_RED: Color = Color::srgb(1.0, 0.05, 0.05);
const PLANNED: Color = Color::srgb(0.1, 0.65, 1.0);
const TAKEN: Color = Color::srgb(1.0, 0.3, 0.05);

/// Lines that are drawn thin, over the wide ones.
#[derive(Default, Reflect, GizmoConfigGroup)]
struct FineLines;

pub fn plugin(app: &mut App) {
    let fine = GizmoConfig { line: GizmoLineConfig { width: 2.5, ..default() }, ..default() };
    app.insert_gizmo_config(FineLines, fine)
        .add_plugins((tables::plugin, mechanisms::plugin, tools::plugin, sensors::plugin))
        .add_systems(Update, build.in_set(BuildRobot))
        .add_systems(PostUpdate, draw_marks.before(TransformSystems::Propagate));
}

fn build(
    mut builder: ModelBuilder,
    robot: Res<OpenRobot>,
    model: Single<Entity, With<Model>>,
    mut viewpoint: ResMut<Viewpoint>,
) {
    let scene = &robot.launch.setup.scene;
    tables::build(&mut builder, *model, scene, &robot.runner.slots, mechanisms::case_of(scene));
    sensors::build(&mut builder, *model, scene);
    *viewpoint = mechanisms::build(&mut builder, *model, &robot.launch);
}

fn draw_marks(showing: Res<Showing>, mut wide: Gizmos, mut fine: Gizmos<FineLines>) {
    let at = |height: f64| move |point: &Point| to_world(Point::on_table(point.flat()).raised(Mm(height)));
    for trail in &showing.traces.trails {
        wide.linestrip(trail.iter().map(at(0.8)), DRAG_RED);
    }
    wide.linestrip(showing.frame.route.iter().map(at(0.8)), PLANNED);
    fine.linestrip(showing.traces.path.iter().map(at(1.3)), TAKEN);
}
