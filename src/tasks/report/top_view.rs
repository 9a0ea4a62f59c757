//! The field from above, as its player sees it.

use std::collections::BTreeMap;

use glam::DVec2;
use maud::{Markup, html};

use crate::{
    base::units::Point,
    games::Slot,
    model::scene::{Tool, TopView},
    session::Setup,
    tasks::check::{Findings, Risks},
};

pub(super) struct TableDrawing {
    slots: BTreeMap<Slot, Point>,
    view: TopView,
    tool: Tool,
}

impl TableDrawing {
    pub fn of(Setup { scene, .. }: &Setup) -> Self {
        Self { slots: scene.table.slots(), view: scene.table.top_view(), tool: scene.tool.clone() }
    }

    pub fn trails_title(&self) -> &'static str {
        if self.tool.lifts_pieces() { "Drag trails" } else { "Routes" }
    }

    pub fn trails_legend(&self) -> &'static str {
        if self.tool.lifts_pieces() {
            "Where the cup slid more than 1 mm while it was down; red in transfers with a fault. The arm stands at the top."
        } else {
            "The planned route of each piece; red in transfers with a fault."
        }
    }

    pub fn with_trails(&self, findings: &Findings) -> Markup {
        let trails = html! {
            @for trail in findings.trails.iter().rev() {
                polyline.trail.faulty[trail.is_faulty] points=(points(trail.points.iter().map(|&point| self.on_page(point)))) {}
            }
        };
        self.picture(|_| None, trails)
    }

    pub fn heat_map(&self, risks: &Risks) -> Markup {
        let least = |slot: &Slot| {
            let its = risks.0.iter().filter(|(transfer, _)| [&transfer.from, &transfer.to].contains(&slot));
            its.map(|(_, risk)| risk.margin.0).reduce(f64::min)
        };
        self.picture(least, html! {})
    }

    fn on_page(&self, point: Point) -> DVec2 {
        DVec2::new(point.flat().dot(self.view.down.perp()), point.flat().dot(self.view.down))
    }

    fn picture(&self, margin_of: impl Fn(&Slot) -> Option<f64>, on_top: Markup) -> Markup {
        let places = || self.slots.values().map(|&place| self.on_page(place));
        let radius = self.view.mark.0;
        let low = places().fold(DVec2::MAX, DVec2::min) - 1.5 * radius;
        let size = places().fold(DVec2::MIN, DVec2::max) + 1.5 * radius - low;
        html! {
            svg viewBox=(format!("{:.0} {:.0} {:.0} {:.0}", low.x, low.y, size.x, size.y)) font-size=(format!("{:.1}", radius * 0.62)) {
                @for (slot, &place) in &self.slots {
                    @let (at, margin) = (self.on_page(place), margin_of(slot));
                    g transform=(format!("translate({:.1} {:.1})", at.x, at.y)) {
                        @let side = format!("{:.1}", 2.0 * radius);
                        @let corner = format!("{:.1}", -radius);
                        rect.slot x=(corner) y=(corner) width=(side) height=(side) rx=(if self.view.has_round_slots { radius } else { 2.0 }) style=[margin.map(fill)] {}
                        text y=(if margin.is_some() { "-0.2em" } else { "0.35em" }) { (slot) }
                        @if let Some(margin) = margin { text.figure y="0.95em" { (format!("{:.0}", margin * 100.0)) } }
                    }
                }
                (on_top)
            }
        }
    }
}

/// From red through yellow to blue, which the colour-blind can tell apart too.
fn fill(margin: f64) -> String {
    let stops = [[244.0, 109.0, 87.0], [254.0, 232.0, 160.0], [140.0, 195.0, 230.0]].map(glam::DVec3::from);
    let rgb = if margin < 0.35 {
        stops[0].lerp(stops[1], margin / 0.35)
    } else {
        stops[1].lerp(stops[2], (margin - 0.35) / 0.65)
    };
    format!("fill:rgb({:.0},{:.0},{:.0})", rgb.x, rgb.y, rgb.z)
}

pub(super) fn points(places: impl Iterator<Item = DVec2>) -> String {
    places.map(|place| format!("{:.1},{:.1} ", place.x, place.y)).collect()
}
