//! How high a tool must go to take a piece, to carry it over the others, and to put it down. It is the same whichever
//! mechanism carries the tool.

use std::sync::Arc;

use glam::DVec2;

use crate::{
    base::units::{Mm, Point},
    games::{Layout, Slot, Store, Transfer, stacks::height_of},
    model::scene::{Order, OrderStep, Scene, Table, table::PieceShape},
};
#[derive(Clone, Debug)]
pub(super) struct Lifting {
    pub table: Arc<Table>,
    pub order: Order,
    /// The height of the tool's tip at a taught position.
    pub taught_height: Mm,
    /// A cup or a magnet comes down on a piece's top. Fingers take every piece at the same height.
    takes_by_the_top: bool,
    /// How much lower a piece is put down than it is taken.
    pub set_down: Mm,
    /// How far the tool and the piece that it carries reach out from its axis.
    loaded_radius: Mm,
}

/// The order's steps for one end of a transfer.
pub(super) struct Visit {
    /// How far over the slot's taught position the tool stops. The steps' heights count from there.
    pub rise: Mm,
    pub approach: Vec<OrderStep>,
    pub leave: Vec<OrderStep>,
}

pub(super) struct Lift {
    pub piece: PieceShape,
    pub start: Visit,
    pub goal: Visit,
}

impl Lifting {
    pub fn new(scene: &Scene, order: Order) -> Self {
        let pieces = &scene.table.pieces;
        let tool_radius = match scene.tool.gripper() {
            Some(gripper) => {
                let finger_back = pieces.widest_body() * 0.5 + gripper.finger_thickness;
                Mm(finger_back.0.hypot(gripper.finger_width.0 / 2.0))
            }
            None => scene.tool.pad_diameter().unwrap_or_default() * 0.5,
        };
        Self {
            table: scene.table.clone(),
            order,
            taught_height: scene.taught_height(),
            takes_by_the_top: scene.tool.pad_diameter().is_some(),
            set_down: scene.tool.gripper().map_or(Mm(0.0), |gripper| gripper.set_down),
            loaded_radius: tool_radius.max(pieces.diameter * 0.5),
        }
    }

    /// `way` gives the corners of the path that the mechanism takes from one place to another, seen from above.
    pub fn plan(&self, transfer: &Transfer, layout: &Layout, way: impl Fn(Point, Point) -> Vec<Point>) -> Lift {
        let (Transfer { from, to }, pieces) = (transfer, &self.table.pieces);
        let mut others = layout.clone();
        let subject = others.iter().rposition(|(slot, _)| slot == from).map(|index| others.remove(index).1);
        let piece = subject.map_or(pieces.plainest(), |kind| pieces.shape_of(kind));
        let on_piece = self.rise_on(piece);
        let [under_start, under_goal] = [from, to].map(|slot| self.pile_height(slot, &others));
        let mut start = self.visit(under_start + on_piece);
        let mut goal = self.visit(under_goal + on_piece - self.set_down);
        if let Some(gap) = self.order.clearance {
            let tallest = self.tallest_pile(&others, |_| true);
            let path = way(self.drawn(from), self.drawn(to));
            let reach = self.loaded_radius + pieces.diameter * 0.5 + gap;
            let in_the_way = self.tallest_pile(&others, |slot| distance_to_path(self.drawn(slot), &path) < reach);
            // An empty tool may come from anywhere, so its tip must clear every piece.
            let over_all = tallest.max(under_start.max(under_goal) + piece.height) + gap - self.taught_height;
            let loaded = in_the_way + gap + on_piece;
            raise(&mut start.approach, |height| height.max(over_all - start.rise));
            raise(&mut start.leave, |height| height.max(loaded - start.rise));
            raise(&mut goal.approach, |height| height.max(loaded - goal.rise));
            raise(&mut goal.leave, |height| height.max(over_all - goal.rise));
        } else if self.table.supply.tokens == Store::Stacks {
            // The order's heights clear one token, so they grow by what the tallest stack has beyond that.
            let beyond_one = self.tallest_pile(&others, |_| true) - piece.height;
            for (visit, under) in [(&mut start, under_start), (&mut goal, under_goal)] {
                for steps in [&mut visit.approach, &mut visit.leave] {
                    raise(steps, |height| height + (beyond_one - under).max(Mm(0.0)));
                }
            }
        }
        Lift { piece, start, goal }
    }

    /// The highest that the order ever goes without piles: the tallest piece is lifted over another like it.
    pub fn highest_visit(&self) -> Visit {
        let pieces = &self.table.pieces;
        let mut visit = self.visit(self.rise_on(PieceShape { height: pieces.tallest(), ..pieces.plainest() }));
        if let Some(gap) = self.order.clearance {
            for steps in [&mut visit.approach, &mut visit.leave] {
                raise(steps, |height| height.max(pieces.tallest() + gap));
            }
        }
        visit
    }

    /// The order's steps as they are written.
    pub fn visit(&self, rise: Mm) -> Visit {
        Visit { rise, approach: self.order.approach.clone(), leave: self.order.leave.clone() }
    }

    /// How much higher the tool takes this piece than the one that slots are taught with.
    fn rise_on(&self, piece: PieceShape) -> Mm {
        if self.takes_by_the_top { piece.height - self.table.pieces.plainest().height } else { Mm(0.0) }
    }

    pub fn drawn(&self, slot: &Slot) -> Point {
        self.table.places.get(self.table.place_of(slot)).copied().unwrap_or_default()
    }

    fn pile_height(&self, slot: &Slot, layout: &Layout) -> Mm {
        // Only pieces that are all alike are ever piled up.
        let Some(&(_, kind)) = layout.iter().find(|(its_slot, _)| its_slot == slot) else { return Mm(0.0) };
        self.table.pieces.shape_of(kind).height * height_of(layout, slot) as f64
    }

    fn tallest_pile(&self, layout: &Layout, counts: impl Fn(&Slot) -> bool) -> Mm {
        let slots = layout.iter().map(|(slot, _)| slot).filter(|slot| counts(slot));
        slots.map(|slot| self.pile_height(slot, layout)).fold(Mm(0.0), Mm::max)
    }
}

/// Changes the height of each step that ends in the air.
fn raise(steps: &mut [OrderStep], raised: impl Fn(Mm) -> Mm) {
    for step in steps {
        if let OrderStep::Hover(height) | OrderStep::Line(height) = step
            && *height > Mm(0.0)
        {
            *height = raised(*height);
        }
    }
}

fn distance_to_path(place: Point, path: &[Point]) -> Mm {
    let distances = path.array_windows().map(|[from, to]| distance_to_segment(place.flat(), from.flat(), to.flat()));
    Mm(distances.fold(f64::MAX, f64::min))
}

pub(super) fn distance_to_segment(point: DVec2, from: DVec2, to: DVec2) -> f64 {
    let along = to - from;
    let share = ((point - from).dot(along) / along.length_squared().max(1e-12)).clamp(0.0, 1.0);
    point.distance(from + along * share)
}
