//! Lays one document over another. The result is a whole document with the comments of both.

use std::ops::Range;

use serde::de::IgnoredAny;

use super::{Document, InputError, origin::Origins, outline::Outline};

enum MergedPart {
    /// A range of the upper document.
    Upper(Range<usize>),
    Text(&'static str),
}

struct Merge<'a> {
    lower: &'a Document,
    upper: &'a Document,
    skipped: &'a [&'a str],
    replaced: &'a [String],
    /// What takes the place of each range of the lower document.
    edits: Vec<(Range<usize>, Vec<MergedPart>)>,
}

impl Document {
    /// Sections and maps are merged key by key, unless they are among `replaced`. Any other value is replaced.
    pub fn laid_over(&self, lower: &Self, skipped: &[&str], replaced: &[String]) -> Result<Self, InputError> {
        // What stands between the values is not copied, so a slip there would go unseen.
        self.parse::<IgnoredAny>()?;
        let mut merge = Merge { lower, upper: self, skipped, replaced, edits: Vec::new() };
        merge.take_title();
        merge.merge_entries("");
        merge.edits.sort_by_key(|(range, _)| (range.start, range.end));

        let mut text = String::new();
        let mut origins = Origins::default();
        let mut copied_to = 0;
        let mut copy = |text: &mut String, from: &Self, range: Range<usize>| {
            origins.copy(&from.origins, range.clone(), text.len());
            text.push_str(from.text.get(range).unwrap_or_default());
        };
        for (range, pieces) in merge.edits {
            copy(&mut text, lower, copied_to..range.start);
            for piece in pieces {
                match piece {
                    MergedPart::Upper(range) => copy(&mut text, self, range),
                    MergedPart::Text(words) => text.push_str(words),
                }
            }
            copied_to = range.end;
        }
        copy(&mut text, lower, copied_to..lower.text.len());
        let outline = Outline::scan(&text)
            .map_err(|flaw| origins.locate(flaw.offset, &self.name, InputError::new(flaw.problem, flaw.remedy)))?;
        Ok(Self { name: self.name.clone(), text, outline, origins, overrides: Vec::new(), added_keys: Vec::new() })
    }

    /// What stands before a value's items, as in `StepDir(` or `{`; none unless they all have names.
    pub(super) fn opening(&self, key: &str) -> Option<&str> {
        self.outline.group(key).filter(|group| !group.has_unnamed_items && !group.entries.is_empty())?;
        self.get(key)?.split_inclusive(['(', '{']).next()
    }

    /// The first paragraph of the comment at the top.
    fn title(&self) -> Range<usize> {
        0..self.text.split_inclusive('\n').take_while(|line| line.starts_with("// ")).map(str::len).sum()
    }

    /// The whole lines of comment right above the name at `offset`, if that begins its line.
    fn comment_above(&self, offset: usize) -> Option<Range<usize>> {
        let end = self.start_of_line(offset)?;
        let lines = self.text[..end].split_inclusive('\n').rev().take_while(|line| line.trim_start().starts_with("//"));
        Some(end - lines.map(str::len).sum::<usize>()..end)
    }

    /// The rest of the line after the value that ends at `offset`, if that is a comma and perhaps a comment.
    fn comment_beside(&self, offset: usize) -> Option<Range<usize>> {
        let rest = self.text[offset..].strip_prefix(',')?.split_once('\n')?.0;
        (rest.trim().is_empty() || rest.trim_start().starts_with("//")).then(|| offset + 1..offset + 1 + rest.len())
    }

    /// None unless only blanks stand before `offset` on its line.
    fn start_of_line(&self, offset: usize) -> Option<usize> {
        let before = self.text[..offset].trim_end_matches([' ', '\t']);
        before.ends_with('\n').then_some(before.len())
    }
}

impl Merge<'_> {
    fn take_title(&mut self) {
        self.take_comment(Some(self.lower.title()), Some(self.upper.title()));
    }

    fn take_comment(&mut self, old: Option<Range<usize>>, new: Option<Range<usize>>) {
        if let Some((old, new)) = old.zip(new).filter(|(_, new)| self.upper.text[new.clone()].contains("//")) {
            self.edits.push((old, vec![MergedPart::Upper(new)]));
        }
    }

    fn merge_entries(&mut self, parent: &str) {
        let lower = self.lower;
        let upper = self.upper;
        let Some((old_group, new_group)) = lower.outline.group(parent).zip(upper.outline.group(parent)) else { return };
        let mut added = Vec::new();
        for (key, name_at) in new_group.entries.iter().filter(|(key, _)| !self.skipped.contains(&key.as_str())) {
            let Some(new) = upper.outline.span(key) else { continue };
            let old = lower.outline.span(key).and_then(|old| {
                let index = old_group.entries.partition_point(|(_, old_name_at)| *old_name_at <= old.start);
                let (old_key, old_name_at) = old_group.entries.get(index.checked_sub(1)?)?;
                (old_key == key).then_some((old, *old_name_at))
            });
            let Some((old, old_name_at)) = old else {
                let start = upper.comment_above(*name_at).map_or(*name_at, |comment| comment.start);
                if upper.start_of_line(*name_at).is_none() {
                    added.push(MergedPart::Text(self.indentation_in(parent)));
                }
                let beside = upper.comment_beside(new.end).map(MergedPart::Upper);
                added.extend([MergedPart::Upper(start..new.end), MergedPart::Text(",")].into_iter().chain(beside));
                added.push(MergedPart::Text("\n"));
                continue;
            };
            self.take_comment(lower.comment_above(old_name_at), upper.comment_above(*name_at));
            self.take_comment(lower.comment_beside(old.end), upper.comment_beside(new.end));
            if self.can_merge(key) {
                self.merge_entries(key);
            } else {
                self.edits.push((old, vec![MergedPart::Upper(new)]));
            }
        }
        if !added.is_empty() {
            self.append(parent, added);
        }
    }

    /// The blanks before the last entry of a group in the lower document, if that begins its line.
    fn indentation_in(&self, parent: &str) -> &'static str {
        const BLANKS: &str = "                ";
        let last = self.lower.outline.group(parent).and_then(|group| group.entries.last());
        let width = last.and_then(|&(_, name_at)| Some(name_at - self.lower.start_of_line(name_at)?));
        &BLANKS[..width.unwrap_or(0).min(BLANKS.len())]
    }

    /// `Bridge(…)` and `StepDir(…)` have different keys, so one replaces the other.
    fn can_merge(&self, key: &str) -> bool {
        let Some((old, new)) = self.lower.opening(key).zip(self.upper.opening(key)) else { return false };
        !self.replaced.iter().any(|replaced| replaced == key) && old.ends_with(new)
    }

    /// Puts entries before the closing bracket of `parent`.
    fn append(&mut self, parent: &str, entries: Vec<MergedPart>) {
        let outline = &self.lower.outline;
        let Some((group, span)) = outline.group(parent).zip(outline.span(parent)) else { return };
        let bracket = span.end.saturating_sub(1);
        let at = self.lower.start_of_line(bracket).unwrap_or(bracket);
        let comma = (!group.ends_with_comma).then_some(MergedPart::Text(",\n"));
        self.edits.push((at..at, comma.into_iter().chain(entries).collect()));
    }
}
