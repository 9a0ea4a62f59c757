//! Which file each stretch of a merged document came from, so that an error can point into that file.

use std::{ops::Range, sync::Arc};

use super::{InputError, line_of};

#[derive(Debug)]
struct Source {
    name: String,
    text: String,
}

#[derive(Clone, Debug)]
struct OriginSpan {
    /// Where it starts in the document, and where in its source.
    start: usize,
    source_start: usize,
    source: Arc<Source>,
}

/// In the order of the document. Each stretch runs on to the next.
#[derive(Clone, Debug, Default)]
pub(super) struct Origins(Vec<OriginSpan>);

impl Origins {
    pub fn of_file(name: &str, text: &str) -> Self {
        let source = Arc::new(Source { name: name.to_owned(), text: text.to_owned() });
        Self(vec![OriginSpan { start: 0, source_start: 0, source }])
    }

    /// Notes that `range` of the document that `from` describes was copied to `start`.
    pub fn copy(&mut self, from: &Self, range: Range<usize>, start: usize) {
        let first = from.0.partition_point(|stretch| stretch.start <= range.start).saturating_sub(1);
        for stretch in from.0[first..].iter().take_while(|stretch| stretch.start < range.end) {
            let skipped = range.start.saturating_sub(stretch.start);
            self.0.push(OriginSpan {
                start: start + stretch.start + skipped - range.start,
                source_start: stretch.source_start + skipped,
                source: stretch.source.clone(),
            });
        }
    }

    /// The origins once `range` has made way for `length` other bytes.
    pub fn after_edit(&self, range: Range<usize>, length: usize) -> Self {
        let mut edited = Self::default();
        edited.copy(self, 0..range.start + 1, 0);
        edited.copy(self, range.end..usize::MAX, range.start + length);
        edited
    }

    /// Where a fault in `range` is best looked for: in what a later file has changed, or else at its start.
    pub fn likeliest_in(&self, range: Range<usize>) -> usize {
        let inside = self.0.partition_point(|stretch| stretch.start <= range.start);
        let Some(first) = inside.checked_sub(1).map(|index| &self.0[index].source) else { return range.start };
        let mut stretches = self.0[inside..].iter().take_while(|stretch| stretch.start < range.end);
        stretches.find(|stretch| !Arc::ptr_eq(&stretch.source, first)).map_or(range.start, |stretch| stretch.start)
    }

    /// Places an error at the line that `offset` came from. `own_name` is the file that the user gave.
    pub fn locate(&self, offset: usize, own_name: &str, error: InputError) -> InputError {
        let Some(OriginSpan { start, source_start, source }) = self.0.iter().rfind(|stretch| stretch.start <= offset)
        else {
            return error.at(own_name);
        };
        let error = error.at_line(&source.name, &source.text, line_of(&source.text, source_start + offset - start));
        if source.name == own_name { error } else { error.also(format!("{own_name} inherits this line")) }
    }
}
