//! What a scene's `slots` say of one slot.

use std::fmt;

use serde::{Deserialize, Deserializer, de};

use crate::{base::units::Mm, games::Slot};

#[derive(Clone, Debug)]
pub(in crate::model::scene) enum SlotPlace {
    /// A place on the table, written as `(225, -40)`.
    At(Mm, Mm),
    /// A square of the board or a place in a graveyard, written as `"c5"`.
    On(Slot),
}

impl<'de> Deserialize<'de> for SlotPlace {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(SlotPlaceVisitor)
    }
}

struct SlotPlaceVisitor;

impl<'de> de::Visitor<'de> for SlotPlaceVisitor {
    type Value = SlotPlace;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a place such as (225, -40), or a square such as \"c5\"")
    }

    fn visit_str<E: de::Error>(self, square: &str) -> Result<SlotPlace, E> {
        Ok(SlotPlace::On(Slot::new(square)))
    }

    fn visit_seq<A: de::SeqAccess<'de>>(self, lengths: A) -> Result<SlotPlace, A::Error> {
        let (x, y) = Deserialize::deserialize(de::value::SeqAccessDeserializer::new(lengths))?;
        Ok(SlotPlace::At(x, y))
    }
}
