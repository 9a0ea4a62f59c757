//! A scene as a form: what an owner measures, chooses and wires, and where on the robot each length is.
//!
//! It needs only a scene that parses, since an owner who changes links and then slots passes through some that make no sense.

mod arm;
mod gantry;
mod pattern;

pub use pattern::{Aspect, Pattern};

use super::Change;
use crate::base::{
    document::{Document, InputError, is_within},
    units::{Mm, Point},
};

#[derive(Clone, Debug, Default)]
pub struct Form {
    pub sections: Vec<Section>,
    pub pins: Vec<Field>,
    pub channels: Vec<Channel>,
    /// The slots that are moved together.
    pub patterns: Vec<Pattern>,
    /// The outline of where the tool can come down.
    pub reach: Vec<Point>,
    /// Each slot's centre, and whether it is within reach.
    pub slots: Vec<(Point, bool)>,
    pub piece_radius: Mm,
    /// Values that the file states although they follow from others, as they would follow.
    derived: Vec<Change>,
}

#[derive(Clone, Debug)]
pub struct Section {
    pub title: &'static str,
    /// Most owners can leave it as it is.
    pub is_optional: bool,
    pub fields: Vec<Field>,
}

#[derive(Clone, Debug)]
pub struct Field {
    pub key: String,
    pub label: String,
    pub help: &'static str,
    pub entry: Entry,
    /// From where to where it is measured.
    pub line: Option<[Point; 2]>,
}

#[derive(Clone, Debug)]
pub enum Entry {
    Number {
        value: f64,
        unit: &'static str,
    },
    /// Of the pattern with this index.
    Place(usize, Aspect),
    /// As it stands in the file, less any quotes.
    Text(String),
    /// Two lengths with a comma between them, or nothing.
    OptionalPair(String),
    Choice {
        chosen: Option<String>,
        choices: Vec<(String, Vec<Change>)>,
    },
}

impl Field {
    /// What it means to have typed this, in a field that takes text.
    pub fn typed(&self, text: &str) -> Result<Change, InputError> {
        Ok(match (&self.entry, text.trim()) {
            (Entry::OptionalPair(_), "") => Change::new(&self.key, "None"),
            (Entry::OptionalPair(_), text) => {
                let [first, second] = pair_of_lengths(text).ok_or_else(|| {
                    InputError::new(format!("`{text}` is not two lengths"), "type them in mm, as in 420 x 400")
                })?;
                Change::new(&self.key, format!("Some(({}, {}))", first.0, second.0))
            }
            (_, text) => Change::new(&self.key, text),
        })
    }
}

/// A comma parts the two, unless something else does. Then it is a decimal comma.
fn pair_of_lengths(text: &str) -> Option<[Mm; 2]> {
    let text = text.trim_matches(['(', ')']).replace("mm", "");
    let text = text.trim();
    let (first, second) =
        ["x", "X", "×", "by", ";", ", ", " ", ","].into_iter().find_map(|mark| text.split_once(mark))?;
    Some([Mm(typed_number(first)?), Mm(typed_number(second)?)])
}

/// With a decimal point or a decimal comma.
pub fn typed_number(text: &str) -> Option<f64> {
    text.trim().replace(',', ".").parse().ok().filter(|number: &f64| number.is_finite())
}

/// A motor on its pins.
#[derive(Clone, Debug)]
pub struct Channel {
    pub name: &'static str,
    /// What the robot does first when this one is moved a little.
    pub should: String,
    /// What makes it turn the other way.
    pub reversal: Vec<Change>,
    /// None if the scene has no wiring.
    pins: Option<Change>,
}

impl Channel {
    /// Gives each the other's pins.
    pub fn swapping(&self, other: &Self) -> Vec<Change> {
        let given = |to: &Self, from: &Self| Some(Change::new(&to.pins.as_ref()?.key, &from.pins.as_ref()?.value));
        given(self, other).into_iter().chain(given(other, self)).collect()
    }
}

impl Form {
    pub fn of(file: &Document) -> Result<Self, InputError> {
        Ok(if file.get("arm").is_some() { arm::form(file, file.parse()?) } else { gantry::form(file, &file.parse()?) })
    }

    /// Makes changes in the file that this is the form of, with those that follow from them. Returns its new form.
    pub fn edit(&self, file: &mut Document, changes: &[Change]) -> Result<Self, InputError> {
        changes.iter().try_for_each(|change| file.set(&change.key, &change.value))?;
        let derived = Self::of(file)?.derived;
        let mut changed = derived.iter().filter(|change| !self.derived.contains(change));
        changed.try_for_each(|change| file.set(&change.key, &change.value))?;
        Self::of(file)
    }

    pub fn fields(&self) -> impl Iterator<Item = &Field> {
        self.sections.iter().flat_map(|section| &section.fields).chain(&self.pins)
    }

    /// The field that an error about a key belongs beside.
    pub fn field_for(&self, key: &str) -> Option<&Field> {
        self.fields().find(|field| match field.entry {
            Entry::Place(pattern, aspect) => aspect == Aspect::Forwards && self.patterns[pattern].has(key),
            _ => is_within(key, &field.key) || (key.contains('.') && is_within(&field.key, key)),
        })
    }
}

/// Makes the fields of one file. A key that it lacks gives none.
#[derive(Clone, Copy)]
struct Fields<'a>(&'a Document);

impl Fields<'_> {
    fn field(self, key: &str, label: &str, help: &'static str, entry: Entry) -> Field {
        Field { key: key.to_owned(), label: label.to_owned(), help, entry, line: None }
    }

    fn number(self, key: &str, label: &str, unit: &'static str, help: &'static str) -> Option<Field> {
        Some(self.field(key, label, help, Entry::Number { value: self.0.get(key)?.parse().ok()?, unit }))
    }

    fn length(self, key: &str, label: &str, line: [Point; 2], help: &'static str) -> Option<Field> {
        Some(Field { line: Some(line), ..self.number(key, label, " mm", help)? })
    }

    fn text(self, key: &str, label: &str, help: &'static str) -> Option<Field> {
        Some(self.field(key, label, help, Entry::Text(self.0.get(key)?.trim_matches('"').to_owned())))
    }

    fn optional_pair(self, key: &str, label: &str, line: [Point; 2], help: &'static str) -> Option<Field> {
        let pair = self.0.get(key)?.strip_prefix("Some").unwrap_or_default().trim_matches(['(', ')', ' ']);
        Some(Field { line: Some(line), ..self.field(key, label, help, Entry::OptionalPair(pair.to_owned())) })
    }

    fn pin(self, key: &str, label: &str) -> Option<Field> {
        self.text(key, label, "A pin such as D7 or A0; !D7 if low means on, and nothing if it is not wired")
    }

    fn choice(self, key: &str, label: &str, names: &[&str], help: &'static str) -> Option<Field> {
        let choices = names.iter().map(|&name| (name.to_owned(), vec![Change::new(key, name)])).collect();
        Some(self.field(key, label, help, Entry::Choice { chosen: Some(self.0.get(key)?.to_owned()), choices }))
    }

    fn board(self) -> Option<Field> {
        self.choice("wiring.board", "Board", &["Uno", "Nano", "Mega"], "The Arduino that drives it")
    }

    fn raw(self, key: &str) -> Option<Change> {
        Some(Change::new(key, self.0.get(key)?))
    }
}

fn section(title: &'static str, fields: impl IntoIterator<Item = Option<Field>>) -> Section {
    Section { title, is_optional: false, fields: fields.into_iter().flatten().collect() }
}

fn optional(title: &'static str, fields: impl IntoIterator<Item = Option<Field>>) -> Section {
    Section { is_optional: true, ..section(title, fields) }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::scene::Scene;

    fn changed(scene: &str, changes: &[Change]) -> Document {
        Scene::document(scene, &changes.iter().map(Change::to_string).collect::<Vec<_>>()).unwrap()
    }

    #[test]
    fn every_length_is_drawn_as_long_as_it_is_and_every_built_in_slot_is_within_reach() {
        for name in Scene::built_in_names() {
            let form = Form::of(&changed(name, &[])).unwrap();
            assert!(form.slots.iter().all(|(_, is_reached)| *is_reached) && form.reach.len() > 3, "{name}");
            for field in form.fields() {
                if let (Entry::Number { value, .. }, Some([from, to])) = (&field.entry, field.line) {
                    assert!((from.distance(to).0 - value.abs()).abs() < 0.01, "{name}: {}", field.key);
                }
            }
        }
    }

    #[test]
    fn links_that_are_too_short_leave_slots_out_of_reach_and_the_error_finds_its_field() {
        let file = changed("tictactoe", &[Change::new("arm.forearm", 135)]);
        let (form, error) = (Form::of(&file).unwrap(), Scene::from_document(&file).unwrap_err());
        assert!(form.slots.iter().any(|slot| slot.1) && form.slots.iter().any(|slot| !slot.1));
        assert!(matches!(form.field_for(error.key().unwrap()).unwrap().entry, Entry::Place(..)), "{error}");
    }

    #[test]
    fn grbls_steps_per_millimetre_follow_the_pulley_and_a_trimmed_value_stays() {
        let mut file = changed("chess-grbl", &[Change::new("grbl.settings.100", 20.1)]);
        let form = Form::of(&file).unwrap().edit(&mut file, &[Change::new("pieces.mass", 9)]).unwrap();
        assert_eq!(file.get("grbl.settings.100"), Some("20.1"));
        form.edit(&mut file, &[Change::new("gantry.travel_per_turn", 40)]).unwrap();
        assert_eq!([100, 101].map(|number| file.get(&format!("grbl.settings.{number}"))), [Some("40"); 2]);
    }

    #[test]
    fn every_way_of_taking_captures_is_a_sound_choice() {
        let file = changed("chess", &[]);
        let form = Form::of(&file).unwrap();
        let Entry::Choice { choices, .. } = &form.field_for("board.graveyards").unwrap().entry else { panic!() };
        for (name, changes) in choices {
            let mut file = file.clone();
            let form = form.edit(&mut file, changes).unwrap();
            Scene::from_document(&file).unwrap();
            let has_place = form.fields().any(|field| field.key == "board.graveyards.1");
            assert_eq!(has_place, ["One place", "A chute"].contains(&name.as_str()), "{name}");
        }
    }

    #[test]
    fn a_pair_is_typed_without_the_files_syntax() {
        let mut file = changed("chess", &[]);
        let field = Form::of(&file).unwrap().field_for("gantry.travel").unwrap().clone();
        for typed in
            ["500.5,400", "(500.5, 400)", "500,5 x 400", "500.5 by 400", "500.5mm×400 mm", "500,5, 400", "500,5 400"]
        {
            assert_eq!(field.typed(typed).unwrap().value, "Some((500.5, 400))", "{typed}");
        }
        for typed in ["500", "far, 400", "500 x 400 x 30", "50 cm x 40 cm", "inf x 400"] {
            assert!(field.typed(typed).unwrap_err().to_string().contains("is not two lengths"), "{typed}");
        }
        for (typed, written, shown) in [("500 x 400", "Some((500, 400))", "500, 400"), (" ", "None", "")] {
            let form = Form::of(&file).unwrap().edit(&mut file, &[field.typed(typed).unwrap()]).unwrap();
            assert_eq!(file.get("gantry.travel"), Some(written));
            assert!(
                matches!(&form.field_for("gantry.travel").unwrap().entry, Entry::OptionalPair(text) if text == shown)
            );
        }
    }

    #[test]
    fn reversing_a_channel_or_swapping_two_leaves_a_sound_scene_and_twice_undoes_it() {
        for name in ["tictactoe", "tictactoe-braccio", "chess", "chess-corexy"] {
            let reversal = |form: &Form| form.channels[1].reversal.clone();
            let swap = |form: &Form| form.channels[0].swapping(&form.channels[1]);
            for mend in [&reversal as &dyn Fn(&Form) -> Vec<Change>, &swap] {
                let before = changed(name, &[]);
                let first = mend(&Form::of(&before).unwrap());
                let once = changed(name, &first);
                Scene::from_document(&once).unwrap();
                let twice = changed(name, &[first, mend(&Form::of(&once).unwrap())].concat());
                assert!(once.text() != before.text() && twice.text() == before.text(), "{name}");
            }
        }
    }
}
