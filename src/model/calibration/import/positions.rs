//! The values that a table gives for each slot, as they are written.

use std::collections::BTreeMap;

use super::problem::SourceLine;
use crate::games::Slot;

/// For each of the wanted columns its value, or none where the table leaves it out.
pub(super) type Values = Vec<Option<f64>>;

#[derive(Clone, Debug, PartialEq)]
pub(super) struct ImportedPosition {
    pub line: SourceLine,
    pub values: Values,
}

pub(super) type Positions = BTreeMap<Slot, ImportedPosition>;
