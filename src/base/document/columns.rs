//! A CSV file whose columns go by their headings, as a spreadsheet of any country saves it.

use csv::{ReaderBuilder, StringRecord, StringRecordsIntoIter, Trim};

use super::InputError;

pub struct Columns<'a> {
    file: &'a str,
    text: &'a str,
    headings: StringRecord,
    records: StringRecordsIntoIter<&'a [u8]>,
}

pub struct Row {
    cells: StringRecord,
    is_too_long: bool,
}

impl<'a> Columns<'a> {
    /// The headings are on the first line that has this one. Whatever stands above them is a title.
    pub fn headed(file: &'a str, text: &'a str, heading: &str) -> Self {
        let heading_line =
            text.lines().find(|line| letters_of(line).contains(&letters_of(heading))).unwrap_or_default();
        let delimiter = [b';', b'\t'].into_iter().find(|mark| heading_line.as_bytes().contains(mark)).unwrap_or(b',');
        let mut builder = ReaderBuilder::new();
        builder.delimiter(delimiter).has_headers(false).flexible(true).trim(Trim::All);
        let mut records = builder.from_reader(text.as_bytes()).into_records();
        let headings = records.by_ref().flatten().find(|row| column_in(row, heading).is_some()).unwrap_or_default();
        Self { file, text, headings, records }
    }

    pub fn find(&self, heading: &str) -> Option<usize> {
        column_in(&self.headings, heading)
    }

    pub fn require(&self, heading: &str, remedy: &str) -> Result<usize, InputError> {
        let missing = || InputError::new(format!("no column is headed `{heading}`"), remedy.to_owned());
        self.find(heading).ok_or_else(|| missing().at_line(self.file, self.text, line_of(&self.headings)))
    }

    /// The next row that is not blank.
    pub fn next_row(&mut self) -> Option<Row> {
        let cells = self.records.by_ref().flatten().find(|row| row.iter().any(|cell| !cell.is_empty()))?;
        let is_too_long = cells.iter().skip(self.headings.len()).any(|cell| !cell.is_empty());
        Some(Row { cells, is_too_long })
    }

    pub fn locate(&self, row: &Row, error: InputError) -> InputError {
        error.at_line(self.file, self.text, line_of(&row.cells))
    }
}

impl Row {
    pub fn text(&self, column: usize) -> &str {
        self.cells.get(column).unwrap_or_default()
    }

    /// None in a row with more cells than headings, since a decimal comma may then have split a number.
    pub fn number(&self, column: usize) -> Option<f64> {
        let number: f64 = self.text(column).replace(',', ".").replace('−', "-").parse().ok()?;
        (number.is_finite() && !self.is_too_long).then_some(number)
    }
}

fn line_of(row: &StringRecord) -> usize {
    row.position().map_or(1, |position| position.line() as usize)
}

fn column_in(row: &StringRecord, heading: &str) -> Option<usize> {
    let wanted = letters_of(heading);
    row.iter().position(|cell| letters_of(cell) == wanted)
}

/// What is left of a heading without its case, its spaces and its marks.
fn letters_of(text: &str) -> String {
    text.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}
