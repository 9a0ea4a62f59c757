//! One piece: its shape, its mass and its pose.

use glam::{DQuat, DVec2, DVec3};

use crate::{
    base::units::{Grams, Mm, Point},
    games::PieceKind,
    model::scene::Scene,
};

/// A piece that is taken away waits this far under the table, out of every sensor's reach.
pub(super) const BIN_DEPTH: Mm = Mm(400.0);

/// A flat token, a card, or a figure with a foot and a body over it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Piece {
    pub kind: PieceKind,
    /// The radius of the base, or half the length of a card.
    pub radius: Mm,
    pub body_radius: Mm,
    /// Only a figure has a foot.
    pub foot_height: Mm,
    pub half_width: Option<Mm>,
    /// The height of what is under its centre: the table, or a card.
    pub floor: Mm,
    pub height: Mm,
    pub mass: Grams,
    /// The height of the centre of mass over the base.
    pub balance: Mm,
    /// The centre of the underside.
    pub base: Point,
    pub rotation: DQuat,
}

impl Piece {
    /// One of the scene's pieces, standing upright at `base`.
    pub(super) fn new(scene: &Scene, kind: PieceKind, base: Point) -> Self {
        let set = &scene.table.pieces;
        let shape = scene.table.pieces.shape_of(kind);
        Self {
            kind,
            radius: set.diameter * 0.5,
            body_radius: shape.body_diameter * 0.5,
            foot_height: shape.foot_height,
            half_width: set.width.map(|width| width * 0.5),
            floor: base.height(),
            height: shape.height,
            mass: set.mass,
            balance: shape.height * set.balance.0,
            base,
            rotation: rotation_at_rest(scene, base),
        }
    }

    pub fn is_figure(&self) -> bool {
        self.foot_height > Mm(0.0)
    }

    /// The cosine of the angle by which it leans.
    pub fn uprightness(&self) -> f64 {
        1.0 - 2.0 * self.rotation.xyz().truncate().length_squared()
    }

    /// The radius that something meets which reaches down to this height over the table.
    pub fn radius_from(&self, height: Mm) -> Mm {
        if height - self.base.height() > self.foot_height { self.body_radius } else { self.radius }
    }

    /// Where a push from the side acts, by something that reaches down to this height. It can tip a figure over. A token
    /// is too flat for that, so it is pushed at its centre of mass.
    pub fn pushed_at(&self, height: Mm) -> Point {
        let along_axis =
            if self.is_figure() { (height - self.base.height()).max(Mm(0.0)).min(self.height) } else { self.balance };
        self.point(DVec3::Z * along_axis.0)
    }

    /// Where its axis is at this height, seen from above. That of a leaning figure is not over its base.
    pub fn axis_at(&self, height: Mm) -> DVec2 {
        if self.is_figure() { self.pushed_at(height) } else { self.base }.flat()
    }

    /// How far a point lies beside it, at that point's own height; negative inside.
    pub fn distance_beside(&self, point: Point) -> Mm {
        if !self.is_figure() {
            return self.distance_outside(point.flat());
        }
        Mm(self.axis_at(point.height()).distance(point.flat())) - self.radius_from(point.height())
    }

    /// Where a point given from the base, in the piece's own axes, is now.
    pub fn point(&self, local: DVec3) -> Point {
        Point(self.base.0 + self.rotation * local)
    }

    /// It has fallen down a chute, or a hand has taken it away.
    pub fn is_off_the_table(&self) -> bool {
        self.base.0.z < -BIN_DEPTH.0 / 2.0
    }

    pub fn up(&self) -> DVec3 {
        self.rotation * DVec3::Z
    }

    pub fn top(&self) -> Point {
        self.point(DVec3::Z * self.height.0)
    }

    /// How far it is off what is under it.
    pub fn altitude(&self) -> Mm {
        self.base.height() - self.floor
    }

    /// How far it is from lying on a slot, on top of whatever lies there.
    pub fn distance_from(&self, centre: Point) -> Mm {
        self.base.distance(centre.raised(self.floor))
    }

    pub fn covers(&self, centre: Point) -> bool {
        self.distance_from(centre) < self.radius
    }

    /// How far a place lies outside its outline, seen from above; negative inside.
    pub fn distance_outside(&self, place: DVec2) -> Mm {
        let away = place - self.base.flat();
        let Some(half_width) = self.half_width else { return Mm(away.length()) - self.radius };
        let beyond =
            (self.rotation.inverse() * away.extend(0.0)).truncate().abs() - DVec2::new(self.radius.0, half_width.0);
        Mm(beyond.max(DVec2::ZERO).length() + beyond.max_element().min(0.0))
    }

    /// The gap to an upright cylinder that stands on `base`; zero when they touch.
    pub fn gap_to(&self, base: Point, radius: Mm, height: Mm) -> Mm {
        let sideways = (self.distance_outside(base.flat()) - radius).0.max(0.0);
        let upwards = (base.0.z - self.base.0.z - self.height.0).max(self.base.0.z - base.0.z - height.0).max(0.0);
        Mm((sideways * sideways + upwards * upwards).sqrt())
    }

    /// The moments of inertia about a diameter and about the axis, in g·mm².
    pub fn inertia(&self) -> (f64, f64) {
        let radius = self.half_width.map_or(self.radius.0, |half_width| self.radius.0.hypot(half_width.0) * 0.8);
        let length = 2.0 * self.balance.0;
        (self.mass.0 * (3.0 * radius * radius + length * length) / 12.0, self.mass.0 * radius * radius / 2.0)
    }
}

/// How a hand lays a piece down at a place. Only a card has a direction.
pub(super) fn rotation_at_rest(scene: &Scene, base: Point) -> DQuat {
    let is_card = scene.table.pieces.width.is_some();
    DQuat::from_rotation_z(if is_card { scene.heading_at(base).radians() } else { 0.0 })
}
