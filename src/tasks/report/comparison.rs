//! Plots of a real arm's joints against the twin's.

use glam::DVec2;
use maud::{Markup, html};

use super::{page, top_view::points};
use crate::{
    base::units::Deg,
    model::scene::Scene,
    tasks::dynamics::{Comparison, Logs},
};

/// Only this many logs are plotted, the worst first.
const MOST_PLOTTED: usize = 12;
const LEFT: f64 = 170.0;
const WIDTH: f64 = 880.0;
/// A joint's lane has its angles, and below them its error.
const ANGLES_HEIGHT: f64 = 84.0;
const ERROR_HEIGHT: f64 = 30.0;
const LANE: f64 = ANGLES_HEIGHT + ERROR_HEIGHT + 20.0;
/// Smaller motions and errors than this are not drawn any larger.
const LEAST_SPAN: f64 = 1.0;

pub fn to_html(name: &str, scene: &Scene, logs: &Logs, all: &[Comparison]) -> String {
    let overall = Comparison::overall(all);
    let headline = format!("The twin is within {:.2} rms of the logs.", overall.rms());
    let joints = scene.mechanism.channel_names();
    let mut ranked: Vec<&Comparison> = all.iter().collect();
    ranked.sort_by(|one, other| other.of_twin.rms().0.total_cmp(&one.of_twin.rms().0));
    let body = html! {
        header {
            h1 { (headline) }
            p { "Scene " b { (name) } ". The twin started from each log's first pose, and was then given only the commands." }
            @for note in &logs.notes { p { (note) } }
        }
        section {
            h2 { "The error of each joint, as rms" }
            table {
                tr { th { "Log" } @for joint in joints { th { (joint) } } }
                @for comparison in &ranked {
                    tr { td { (comparison.log.name) } @for rms in comparison.of_twin.rms_of_joints() { td { (format!("{rms:.2}")) } } }
                }
                tr { th { "All" } @for rms in overall.rms_of_joints() { th { (format!("{rms:.2}")) } } }
            }
        }
        @for comparison in ranked.iter().take(MOST_PLOTTED) {
            section {
                h2 { (comparison.log.name) }
                (plot(comparison, scene))
                p.note { "Grey is the command, blue the real joint, and orange the twin's. Red is the twin's error, on a scale of its own." }
            }
        }
    };
    page(&headline, body, "The logs are measurements, and the twin is a simulation.")
}

fn plot(comparison: &Comparison, scene: &Scene) -> Markup {
    let joints = scene.mechanism.channel_names();
    let seconds = comparison.log.duration().0.max(0.01);
    let bottom = joints.len() as f64 * LANE;
    html! {
        svg.timeline.motion viewBox=(format!("0 0 {} {}", LEFT + WIDTH + 30.0, bottom + 22.0)) {
            @for joint in 0..joints.len() { (lane(comparison, joint, scene)) }
            @for second in (0..=seconds as u32).step_by(1 + seconds as usize / 15) {
                text x=(LEFT + WIDTH * f64::from(second) / seconds - 8.0) y=(bottom + 16.0) { (second) " s" }
            }
        }
    }
}

fn lane(comparison: &Comparison, joint: usize, scene: &Scene) -> Markup {
    let (rows, mount) = (&comparison.log.rows, scene.joint_mounts()[joint]);
    let values =
        |angles: &mut dyn Iterator<Item = Deg>| angles.map(|angle| mount.joint_value(angle)).collect::<Vec<f64>>();
    let commanded = values(&mut rows.iter().map(|row| row.commanded[joint]));
    let measured = values(&mut rows.iter().map(|row| row.measured[joint]));
    let twin = values(&mut comparison.twin.iter().map(|angles| angles[joint]));
    let errors: Vec<f64> = twin.iter().zip(&measured).map(|(twin, real)| twin - real).collect();

    let all = || commanded.iter().chain(&measured).chain(&twin).copied();
    let (low, high) = (all().fold(f64::MAX, f64::min), all().fold(f64::MIN, f64::max));
    let worst = errors.iter().fold(0.0, |worst: f64, error| worst.max(error.abs()));
    let top = joint as f64 * LANE + 6.0;
    let no_error = top + ANGLES_HEIGHT + 6.0 + ERROR_HEIGHT / 2.0;
    let angle_height = |value: f64| top + ANGLES_HEIGHT * (high - value) / (high - low).max(LEAST_SPAN);
    let error_height = |error: f64| no_error - ERROR_HEIGHT / 2.0 * error / worst.max(LEAST_SPAN);
    let seconds = comparison.log.duration().0.max(0.01);
    let line = |values: &[f64], height: &dyn Fn(f64) -> f64| {
        let across = rows.iter().map(|row| LEFT + WIDTH * (row.time - rows[0].time).0 / seconds);
        thinned(&across.zip(values).map(|(x, &value)| DVec2::new(x, height(value))).collect::<Vec<_>>())
    };
    let unit = scene.mechanism.unit_of(joint);
    html! {
        text.figure y=(top + 24.0) { (scene.servo_channels[joint].name) }
        text y=(top + 42.0) { (format!("{low:.1} to {high:.1}{unit}")) }
        text y=(no_error + 4.0) { (format!("error up to {worst:.1}{unit}")) }
        line.rule x1=(LEFT) x2=(LEFT + WIDTH) y1=(no_error) y2=(no_error) {}
        line.rule x2=(LEFT + WIDTH) y1=(top + LANE - 6.0) y2=(top + LANE - 6.0) {}
        polyline.commanded points=(line(&commanded, &angle_height)) {}
        polyline.measured points=(line(&measured, &angle_height)) {}
        polyline.twin points=(line(&twin, &angle_height)) {}
        polyline.error points=(line(&errors, &error_height)) {}
    }
}

/// Keeps the highest and the lowest point of each column of pixels, so that no peak is lost.
fn thinned(places: &[DVec2]) -> String {
    let extremes = |column: &[DVec2]| {
        let by_height = |one: &&DVec2, other: &&DVec2| one.y.total_cmp(&other.y);
        let mut kept: Vec<DVec2> =
            column.iter().min_by(by_height).into_iter().chain(column.iter().max_by(by_height)).copied().collect();
        kept.sort_by(|one, other| one.x.total_cmp(&other.x));
        kept.dedup();
        kept
    };
    points(places.chunk_by(|one, next| one.x as u32 == next.x as u32).flat_map(extremes))
}
