//! The sheets of an `.xlsx` or `.ods` file, each as tab-separated text.

use std::{
    collections::BTreeMap,
    io::{Cursor, Read},
    path::Path,
};

use calamine::{Data, DataRef, Ods, Reader, Sheets, Xlsx};
use quick_xml::events::{BytesStart, Event};

use super::{MAX_COLUMNS, MAX_ROWS, extension};
use crate::{base::document::InputError, model::calibration::import::problem::Page};

const MAX_SHEETS: usize = 64;
/// Of all sheets together, counting the empty cells above and to the left of those in use.
const MAX_CELLS: u64 = 1_000_000;
/// The limit on all that a zipped workbook holds.
const MAX_UNPACKED_BYTES: u64 = 16 << 20;
const LONGEST_TEXT: usize = 100;

/// A sheet's cells, by row and column.
type Cells = BTreeMap<(u32, u32), Data>;

/// A row's number is its line's.
pub(super) fn sheets(path: &Path, bytes: Vec<u8>) -> Result<Vec<Page>, InputError> {
    let name = path.display().to_string();
    let unreadable = |why: &dyn std::error::Error| {
        InputError::new(format!("this is no spreadsheet that can be read: {why}"), "save it as .xlsx, .ods or CSV")
            .at(&name)
    };
    let too_large = |problem: String| InputError::new(problem, "copy the table into a new file").at(&name);
    if let Some(problem) = excess_when_unpacked(&bytes) {
        return Err(too_large(problem));
    }
    let mut book = if extension(&name) == "ods" {
        Sheets::Ods(Ods::new(Cursor::new(bytes)).map_err(|why| unreadable(&why))?)
    } else {
        Sheets::Xlsx(Xlsx::new(Cursor::new(bytes)).map_err(|why| unreadable(&why))?)
    };
    if book.sheets_metadata().len() > MAX_SHEETS {
        return Err(too_large(format!("it has over {MAX_SHEETS} sheets")));
    }
    let mut sheets = Vec::new();
    let mut size = 0;
    for sheet in book.sheet_names() {
        let has_cells = |known: &calamine::Sheet| known.name == sheet && known.typ == calamine::SheetType::WorkSheet;
        if !book.sheets_metadata().iter().any(has_cells) {
            continue;
        }
        let cells = cells_of(&mut book, &sheet).map_err(|why| unreadable(&why))?;
        if cells.keys().any(|&place| is_beyond_limits(place)) {
            return Err(too_large(format!("the sheet `{sheet}` has {}", beyond_limits())));
        }
        let text = as_text(&cells, MAX_UNPACKED_BYTES as usize - size).ok_or_else(|| too_large(too_much_text()))?;
        size += text.len();
        sheets.push(Page { sheet: Some(sheet), text });
    }
    Ok(sheets)
}

fn is_beyond_limits((row, column): (u32, u32)) -> bool {
    row as usize >= MAX_ROWS || column as usize >= MAX_COLUMNS
}

fn beyond_limits() -> String {
    format!("a cell beyond {MAX_ROWS} rows or {MAX_COLUMNS} columns")
}

fn too_much_text() -> String {
    format!("it unpacks to more than {} MiB", MAX_UNPACKED_BYTES >> 20)
}

/// The limit that a zipped workbook passes, if any. The reader unpacks a whole `.ods` as it opens it, so this comes first.
fn excess_when_unpacked(bytes: &[u8]) -> Option<String> {
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).ok()?;
    let mut room = MAX_UNPACKED_BYTES;
    for index in 0..archive.len() {
        let (Ok(mut file), mut content) = (archive.by_index(index), Vec::new()) else { continue };
        // The size that an archive states may be false.
        file.by_ref().take(room + 1).read_to_end(&mut content).ok();
        let Some(left) = room.checked_sub(content.len() as u64) else { return Some(too_much_text()) };
        room = left;
        if content.windows(11).any(|tag| tag == b"table:table")
            && let Some(excess) = excess_of_repeats(&content)
        {
            return Some(excess);
        }
    }
    None
}

/// An `.ods` says in a few bytes that a row or a cell is repeated a million times. Broken XML is refused too, since the
/// reader would go on where this count cannot.
fn excess_of_repeats(content: &[u8]) -> Option<String> {
    let repeats = |tag: &BytesStart, name: &str| {
        u64::from(match tag.try_get_attribute(name) {
            Ok(None) => 1,
            Ok(Some(count)) => count.value.parse().unwrap_or(u32::MAX),
            Err(_) => u32::MAX,
        })
    };
    let mut reader = quick_xml::Reader::from_reader(content);
    // Where the row and the cell that are being read end, how often they stand, and how far the sheet is in use.
    let mut rows = 0_u64;
    let mut columns = 0_u64;
    let mut copies = (1, 1);
    let mut in_use = (0, 0);
    let mut earlier_cells = 0;
    let mut text_bytes = 0_u64;
    let mut open_tags = 0_usize;
    let broken = || Some("its XML is broken".to_owned());
    loop {
        let Ok(event) = reader.read_event() else { return broken() };
        match event {
            Event::Start(_) => open_tags += 1,
            Event::End(_) => open_tags = open_tags.saturating_sub(1),
            _ => {}
        }
        let filling = match event {
            Event::Eof if open_tags > 0 => return broken(),
            Event::Eof => return None,
            Event::Start(tag) | Event::Empty(tag) => match tag.name().as_ref() {
                "table:table" => {
                    earlier_cells += in_use.0 * in_use.1;
                    (rows, in_use) = (0, (0, 0));
                    continue;
                }
                "table:table-row" => {
                    copies.0 = repeats(&tag, "table:number-rows-repeated");
                    (rows, columns) = (rows + copies.0, 0);
                    continue;
                }
                "table:table-cell" | "table:covered-table-cell" => {
                    copies.1 = repeats(&tag, "table:number-columns-repeated");
                    columns += copies.1;
                    let has_value = tag.attributes_raw().contains("value") || tag.attributes_raw().contains("formula");
                    if !has_value {
                        continue;
                    }
                    in_use = (rows, in_use.1.max(columns));
                    tag.len() as u64 / 16
                }
                "text:s" => repeats(&tag, "text:c"),
                _ => continue,
            },
            Event::Text(text) if in_use.0 == rows => text.trim().len() as u64,
            _ => continue,
        };
        if in_use.0 > MAX_ROWS as u64 || in_use.1 > MAX_COLUMNS as u64 {
            return Some(format!("a sheet has {}", beyond_limits()));
        }
        text_bytes = text_bytes.saturating_add(filling.saturating_mul(copies.0).saturating_mul(copies.1));
        if earlier_cells + in_use.0 * in_use.1 > MAX_CELLS || text_bytes > MAX_UNPACKED_BYTES {
            return Some(too_much_text());
        }
    }
}

fn cells_of<R: std::io::Read + std::io::Seek>(book: &mut Sheets<R>, sheet: &str) -> Result<Cells, calamine::Error> {
    let mut cells = Cells::new();
    // Read whole, one stray cell in a far corner would take gigabytes.
    if let Sheets::Xlsx(book) = book {
        let mut reader = book.worksheet_cells_reader(sheet)?;
        while let Some(cell) = reader.next_cell()? {
            // Many cells may share one long text, and no heading or slot needs more of it.
            let value = match cell.get_value() {
                DataRef::SharedString(text) => Data::String(text.chars().take(LONGEST_TEXT).collect()),
                other => Data::from(other.clone()),
            };
            cells.extend((value != Data::Empty).then(|| (cell.get_position(), value)));
            if cells.last_key_value().is_some_and(|(&place, _)| is_beyond_limits(place)) {
                break;
            }
        }
    } else {
        let range = book.worksheet_range(sheet)?;
        let (top, left) = range.start().unwrap_or_default();
        cells.extend(
            range.used_cells().map(|(row, column, value)| ((top + row as u32, left + column as u32), value.clone())),
        );
    }
    Ok(cells)
}

/// None if it would be longer than `room`.
fn as_text(cells: &Cells, room: usize) -> Option<String> {
    let mut text = String::new();
    let mut at = (0, 0);
    for (&(row, column), value) in cells {
        let tabs = if row > at.0 { column } else { column - at.1 };
        text.extend(["\n".repeat((row - at.0) as usize), "\t".repeat(tabs as usize)]);
        text += &value.to_string().replace(['\t', '\n', '\r'], " ");
        at = (row, column);
        if text.len() > room {
            return None;
        }
    }
    Some(text)
}
