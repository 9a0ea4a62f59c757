//! Small files that would grow without bound.

use std::io::{Cursor, Write};

use zip::{ZipWriter, write::SimpleFileOptions};

use super::*;

fn refusal_of_ods(rows: &str) -> String {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    archive.start_file("content.xml", SimpleFileOptions::default()).unwrap();
    write!(archive, "<table:table>{rows}</table:table>").unwrap();
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("t.ods");
    std::fs::write(&path, archive.finish().unwrap().into_inner()).unwrap();
    find::read_pages(&path).err().unwrap().to_string()
}

#[test]
fn a_sheet_past_a_limit_is_refused_before_it_is_expanded() {
    let row = |rows: u32, columns: u32, inside: &str| {
        format!(
            r#"<table:table-row table:number-rows-repeated="{rows}">
            <table:table-cell table:number-columns-repeated="{columns}" office:value-type="string">{inside}</table:table-cell>
            </table:table-row>"#
        )
    };
    assert!(refusal_of_ods(&row(900_000, 90, "")).contains("beyond 5000 rows"));
    assert!(refusal_of_ods(&row(1, 16_000, "")).contains("200 columns"));
    assert!(refusal_of_ods(&row(4000, 100, &"long ".repeat(1000))).contains("unpacks to more than 16 MiB"));
    assert!(refusal_of_ods(&" ".repeat(17 << 20)).contains("unpacks to more than 16 MiB"));
    assert!(refusal_of_ods(&format!("<a></b>{}", row(900_000, 90, ""))).contains("XML is broken"));
    assert!(refusal_of_ods("<!-- cut off").contains("XML is broken"));
    // A spreadsheet pads each sheet with empty rows. This file is refused only for what it lacks.
    let padding = r#"<table:table-row table:number-rows-repeated="1048000"><table:table-cell/></table:table-row>"#;
    assert!(refusal_of_ods(&(row(1, 3, "") + padding)).contains("no spreadsheet that can be read"));
}

#[test]
fn yaml_whose_aliases_multiply_or_that_nests_deep_is_refused() {
    let doubling: String = (1..40).map(|level| format!("a{level}: &a{level} [*a{0}, *a{0}]\n", level - 1)).collect();
    for text in [format!("a0: &a0 [90, 66, 77]\n{doubling}"), "- ".repeat(100) + "90"] {
        let refusal = attempt_on("tictactoe", "t.yaml", &text, &ImportOptions::default()).err().unwrap();
        assert!(refusal.to_string().contains("has over 200000 values, or nests over 64 deep"), "{refusal}");
    }
}
