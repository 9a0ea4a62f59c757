//! A value for each of a robot's servos or motors. It is copied on every tick, so it lives on the stack.

use std::{
    fmt,
    marker::PhantomData,
    ops::{Deref, DerefMut},
};

use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser::SerializeTuple};
use tinyvec::ArrayVec;

/// Seven joints and a gripper.
pub const MAX_CHANNELS: usize = 8;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Channels<T: Default>(ArrayVec<[T; MAX_CHANNELS]>);

impl<T: Copy + Default> Channels<T> {
    pub fn map<U: Default>(self, change: impl FnMut(T) -> U) -> Channels<U> {
        self.into_iter().map(change).collect()
    }

    /// A value that there is no room for is dropped.
    pub fn push(&mut self, value: T) {
        self.0.try_push(value);
    }

    /// For a format or a mechanism with a fixed number of channels. Those that are missing are zero.
    #[inline]
    pub fn padded<const COUNT: usize>(&self) -> [T; COUNT] {
        std::array::from_fn(|index| self.get(index).copied().unwrap_or_default())
    }
}

impl<T: Default> Deref for Channels<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        &self.0
    }
}

impl<T: Default> DerefMut for Channels<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.0
    }
}

impl<T: Default> FromIterator<T> for Channels<T> {
    fn from_iter<I: IntoIterator<Item = T>>(values: I) -> Self {
        Self(values.into_iter().take(MAX_CHANNELS).collect())
    }
}

impl<T: Default> IntoIterator for Channels<T> {
    type Item = T;
    type IntoIter = tinyvec::ArrayVecIterator<[T; MAX_CHANNELS]>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}

impl<T: Default, const COUNT: usize> From<[T; COUNT]> for Channels<T> {
    #[inline]
    fn from(values: [T; COUNT]) -> Self {
        const { assert!(COUNT <= MAX_CHANNELS) };
        values.into_iter().collect()
    }
}

impl<T: Default + PartialEq, const COUNT: usize> PartialEq<[T; COUNT]> for Channels<T> {
    fn eq(&self, other: &[T; COUNT]) -> bool {
        self[..] == other[..]
    }
}

/// Written as a tuple of any length, as in `(90, 45, 120)`.
impl<T: Default + Serialize> Serialize for Channels<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut tuple = serializer.serialize_tuple(self.len())?;
        self.iter().try_for_each(|value| tuple.serialize_element(value))?;
        tuple.end()
    }
}

impl<'de, T: Default + Deserialize<'de>> Deserialize<'de> for Channels<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_tuple(MAX_CHANNELS, TupleVisitor(PhantomData))
    }
}

struct TupleVisitor<T>(PhantomData<T>);

impl<'de, T: Default + Deserialize<'de>> de::Visitor<'de> for TupleVisitor<T> {
    type Value = Channels<T>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a value for each servo")
    }

    fn visit_seq<A: de::SeqAccess<'de>>(self, mut values: A) -> Result<Self::Value, A::Error> {
        let mut all = ArrayVec::new();
        while let Some(value) = values.next_element()? {
            if all.try_push(value).is_some() {
                return Err(de::Error::custom(format!("there are more than {MAX_CHANNELS} values")));
            }
        }
        Ok(Channels(all))
    }
}
