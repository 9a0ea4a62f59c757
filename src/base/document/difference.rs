//! What one document has changed in another, and the writing of that into a third.

use super::{Document, InputError};

impl Document {
    /// The keys whose values are not those of `other`, each as deep as `laid_over` merges.
    pub fn differences(&self, other: &Self) -> Vec<&str> {
        self.differences_in("", other)
    }

    fn differences_in(&self, parent: &str, other: &Self) -> Vec<&str> {
        let mut keys = Vec::new();
        for key in self.entries(parent).filter(|key| self.get(key) != other.get(key)) {
            if self.opening(key).is_some() && self.opening(key) == other.opening(key) {
                keys.extend(self.differences_in(key, other));
            } else {
                keys.push(key);
            }
        }
        keys
    }

    /// Takes the value that `whole` has at `key`, with any section that it needs. Comments and layout stay.
    pub fn adopt(&mut self, key: &str, whole: &Self) -> Result<(), InputError> {
        let value = whole.get(key).unwrap_or_default();
        if self.get(key).is_some() {
            return self.set(key, value);
        }
        let mut text = value.to_owned();
        let mut key = key;
        while !key.is_empty() {
            let (parent, name) = key.rsplit_once('.').unwrap_or(("", key));
            let indent = "    ".repeat(key.matches('.').count());
            text = if whole.opening(parent) == Some("{") {
                format!("{{\n{indent}    {name:?}: {text},\n{indent}}}")
            } else {
                format!("(\n{indent}    {name}: {text},\n{indent})")
            };
            key = parent;
        }
        *self = Self::new(&self.name, text)?.laid_over(self, &[], &[])?;
        Ok(())
    }
}
