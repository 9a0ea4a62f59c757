//! Slots that are moved, turned and spread together: the field, or a rack.

use glam::DVec2;

use crate::{
    base::units::{Deg, Point, rounded},
    games::Slot,
    model::scene::KeyChange,
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Aspect {
    Pitch,
    Forwards,
    Left,
    Angle,
}

impl Aspect {
    pub fn unit(self) -> &'static str {
        if self == Self::Angle { "°" } else { " mm" }
    }
}

#[derive(Clone, Debug)]
pub struct Pattern {
    slots: Vec<(Slot, DVec2)>,
    pub centre: Point,
    /// From a slot to the next one further out. None for a single slot.
    step: Option<[DVec2; 2]>,
}

impl Pattern {
    /// `step` names the two neighbours that give its pitch and angle.
    pub(super) fn new(slots: Vec<(Slot, DVec2)>, step: [&str; 2]) -> Option<Self> {
        let centre = slots.iter().map(|(_, place)| *place).reduce(|sum, place| sum + place)? / slots.len() as f64;
        let [from, to] = step.map(|name| slots.iter().find(|(slot, _)| slot.name() == name).map(|(_, place)| *place));
        let step = from.zip(to).filter(|(from, to)| from != to).map(<[DVec2; 2]>::from);
        Some(Self { slots, centre: Point::on_table(centre), step })
    }

    pub fn places(&self) -> impl Iterator<Item = Point> {
        self.slots.iter().map(|(_, place)| Point::on_table(*place))
    }

    pub(super) fn has(&self, key: &str) -> bool {
        self.slots.iter().any(|(slot, _)| key.strip_prefix("slots.") == Some(slot.name()))
    }

    pub fn value(&self, aspect: Aspect) -> Option<f64> {
        let step = self.step.map(|[from, to]| to - from);
        let value = match aspect {
            Aspect::Pitch => step?.length(),
            Aspect::Forwards => self.centre.0.x,
            Aspect::Left => self.centre.0.y,
            Aspect::Angle => Deg::from_radians(step?.to_angle()).0,
        };
        Some(rounded(value, 1))
    }

    pub(super) fn line(&self, aspect: Aspect) -> Option<[Point; 2]> {
        let centre = self.centre.flat();
        let abreast = self.centre.flat().with_y(0.0);
        let ends = match aspect {
            Aspect::Pitch | Aspect::Angle => self.step?,
            Aspect::Forwards => [DVec2::ZERO, abreast],
            Aspect::Left => [abreast, centre],
        };
        Some(ends.map(Point::on_table))
    }

    pub fn setting(&self, aspect: Aspect, value: f64) -> Vec<KeyChange> {
        let centre = self.centre.flat();
        let step = self.step.map_or(DVec2::X, |[from, to]| to - from);
        match aspect {
            // With no pitch at all, the angle would be gone for good.
            Aspect::Pitch => self.evened().placed(centre, DVec2::X * value.max(1.0) / step.length()),
            Aspect::Forwards => self.placed(centre.with_x(value), DVec2::X),
            Aspect::Left => self.placed(centre.with_y(value), DVec2::X),
            Aspect::Angle => self.placed(centre, DVec2::from_angle(Deg(value).radians() - step.to_angle())),
        }
    }

    pub fn moved_to(&self, centre: Point) -> Vec<KeyChange> {
        self.placed(centre.flat().round(), DVec2::X)
    }

    /// A field as a square grid and a rack as a straight row, at their pitch and angle. Other slots keep their shape.
    fn evened(&self) -> Self {
        let Some([from, to]) = self.step else { return self.clone() };
        let offset = |(index, (slot, _)): (usize, &(Slot, DVec2))| match slot.cell() {
            Some((row, column)) => Some(DVec2::new(row as f64, column as f64) - 1.0),
            None => slot
                .name()
                .starts_with(['X', 'O'])
                .then(|| DVec2::X * (index as f64 - (self.slots.len() - 1) as f64 / 2.0)),
        };
        let offsets: Option<Vec<DVec2>> = self.slots.iter().enumerate().map(offset).collect();
        let mut even = self.clone();
        for ((_, place), offset) in even.slots.iter_mut().zip(offsets.unwrap_or_default()) {
            *place = self.centre.flat() + (to - from).rotate(offset);
        }
        even
    }

    /// `turn` both turns and scales, as a complex factor.
    fn placed(&self, centre: DVec2, turn: DVec2) -> Vec<KeyChange> {
        let change = |(slot, place): &(Slot, DVec2)| {
            let [x, y] = (centre + turn.rotate(place - self.centre.flat())).to_array().map(|length| rounded(length, 2));
            KeyChange::new(&format!("slots.{slot}"), format!("({x}, {y})"))
        };
        self.slots.iter().map(change).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::games::tictactoe::Cell;

    #[test]
    fn a_rack_is_spread_moved_and_turned_about_its_middle() {
        let rack = Pattern::new(
            vec![(Slot::new("a"), DVec2::new(90.0, 5.0)), (Slot::new("b"), DVec2::new(110.0, 5.0))],
            ["a", "b"],
        )
        .unwrap();
        let first = |aspect, value| rack.setting(aspect, value)[0].to_string();
        assert_eq!(first(Aspect::Pitch, 30.0), "slots.a=(85, 5)");
        assert_eq!(first(Aspect::Forwards, 200.0), "slots.a=(190, 5)");
        assert_eq!(first(Aspect::Left, 0.0), "slots.a=(90, 0)");
        assert_eq!(first(Aspect::Angle, 90.0), "slots.a=(100, -5)");
    }

    #[test]
    fn a_pitch_makes_an_oblong_field_square() {
        let place = |(index, cell): (u32, Cell)| {
            (cell.slot(), DVec2::new(f64::from(220 + 30 * (index / 3)), f64::from(50 * (index % 3))))
        };
        let field = Pattern::new((0..).zip(Cell::all()).map(place).collect(), ["5", "8"]).unwrap();
        assert_eq!(field.setting(Aspect::Pitch, 40.0)[2].to_string(), "slots.3=(210, 90)");
    }
}
