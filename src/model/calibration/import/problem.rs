//! What is wrong or unclear at one line of a file.

use crate::base::{Message, document::InputError, message};

/// A text that tables were looked for in: a whole file, or one sheet of a workbook.
pub(super) struct Page {
    pub sheet: Option<String>,
    pub text: String,
}

/// A line of one of a file's pages, counted from 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct SourceLine {
    pub page: usize,
    pub number: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Problem {
    pub line: SourceLine,
    pub text: Message,
    /// What to change in the file. It names no flag, since only a flag that was tried may be suggested.
    pub remedy: Message,
}

impl SourceLine {
    /// A line of a file that is no workbook, and so has only one page.
    pub fn of_text(number: usize) -> Self {
        Self { page: 0, number }
    }

    pub fn problem(self, text: impl Into<Message>, remedy: impl Into<Message>) -> Problem {
        Problem { line: self, text: text.into(), remedy: remedy.into() }
    }
}

impl Page {
    fn name_in(&self, file: &str) -> String {
        self.sheet.as_ref().map_or(file.to_owned(), |sheet| format!("{file} [{sheet}]"))
    }
}

/// At most this many problems are spelt out.
const MOST_SHOWN: usize = 8;

/// One error for all of a file's problems. It stands at the first one's line.
pub(super) fn refusal(file: &str, pages: &[Page], problems: &[Problem]) -> InputError {
    let Some((first, others)) = problems.split_first() else {
        let has_numbers = pages.iter().any(|page| page.text.contains(|c: char| c.is_ascii_digit()));
        let problem =
            if has_numbers { "its numbers stand in no table that import reads" } else { "no positions were found" };
        let remedy = "give a row for each slot, with its name and then its values";
        return InputError::new(problem, remedy).at(file);
    };
    let mut text = first.text.clone();
    let mut remedies = vec![&first.remedy];
    for Problem { line, text: more, remedy } in others.iter().take(MOST_SHOWN - 1) {
        text = message![text, format!("\n  {}:{}: {more}", pages[line.page].name_in(file), line.number)];
        if !remedies.contains(&remedy) {
            remedies.push(remedy);
        }
    }
    if problems.len() > MOST_SHOWN {
        text = message![text, format!("\n  and {} more", problems.len() - MOST_SHOWN)];
    }
    let page = &pages[first.line.page];
    let remedy = remedies[1..].iter().fold(remedies[0].clone(), |all, &next| message![all, "; ", next]);
    InputError::new(text, remedy).at_line(&page.name_in(file), &page.text, first.line.number)
}
