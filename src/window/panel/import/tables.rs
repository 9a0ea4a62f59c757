//! A file's tables, with a list on each row for its slot and on each column for its joint.

use bevy_egui::egui;

use crate::{
    games::Slot,
    model::calibration::{ImportOptions, LEFT_OUT, TableView},
};

/// A wider table is cut off, since no arm has that many servos.
const MOST_COLUMNS: usize = 10;
const MOST_TABLES: usize = 30;

#[derive(Default)]
pub(super) struct Tables {
    pub tables: Vec<TableView>,
    pub slots: Vec<Slot>,
    pub columns: Vec<&'static str>,
}

impl Tables {
    /// Puts what is clicked into `options`, and returns whether anything was.
    pub fn show(&mut self, ui: &mut egui::Ui, options: &mut ImportOptions) -> bool {
        let before = options.clone();
        for table in self.tables.iter_mut().take(MOST_TABLES) {
            let is_read = table.rows.iter().any(|row| row.slot.is_some());
            let header = egui::CollapsingHeader::new(format!("The table {}", table.name)).default_open(is_read);
            header.show(ui, |ui| {
                egui::Grid::new(&table.name).striped(true).min_col_width(24.0).show(ui, |ui| {
                    show_columns(ui, table, &self.columns, options);
                    show_rows(ui, table, &self.slots, options);
                });
            });
        }
        *options != before
    }
}

fn show_columns(ui: &mut egui::Ui, table: &mut TableView, offered: &[&'static str], options: &mut ImportOptions) {
    ui.label("");
    ui.label("");
    for place in 0..table.columns.len().min(MOST_COLUMNS) {
        let picked = ui.vertical(|ui| pick(ui, format!("Column {}", place + 1), &table.columns[place], offered)).inner;
        if let Some(column) = picked {
            give(&mut table.columns, place, column);
            options.columns = table.columns.iter().map(|column| column.unwrap_or(LEFT_OUT).to_owned()).collect();
        }
    }
    ui.end_row();
}

fn show_rows(ui: &mut egui::Ui, table: &mut TableView, offered: &[Slot], options: &mut ImportOptions) {
    let mut slots: Vec<Option<Slot>> = table.rows.iter().map(|row| row.slot.clone()).collect();
    for (index, row) in table.rows.iter().enumerate() {
        let key = row.key.as_ref().map(|key| format!(": {}", key.chars().take(16).collect::<String>()));
        let label = format!("Row {}, line {}{}", index + 1, row.line, key.unwrap_or_default());
        if let Some(slot) = pick(ui, label, &row.slot, offered) {
            give(&mut slots, index, slot);
            let names: Vec<&str> = slots.iter().map(|slot| slot.as_ref().map_or(LEFT_OUT, Slot::name)).collect();
            options.set_slots(&table.name, names.join(","));
        }
        for value in row.values.iter().take(MOST_COLUMNS) {
            ui.label(value.chars().take(10).collect::<String>());
        }
        ui.end_row();
    }
    table.rows.iter_mut().zip(slots).for_each(|(row, slot)| row.slot = slot);
}

/// Whatever had that slot or joint before gets this one's in exchange.
fn give<T: PartialEq>(assigned: &mut [Option<T>], index: usize, new: Option<T>) {
    match assigned.iter().position(|other| other.is_some() && *other == new) {
        Some(other) => assigned.swap(index, other),
        None => assigned[index] = new,
    }
}

/// A label and a list. Returns a new choice, which may be to leave out.
fn pick<T: Clone + PartialEq + ToString>(
    ui: &mut egui::Ui,
    label: String,
    current: &Option<T>,
    offered: &[T],
) -> Option<Option<T>> {
    let name = |choice: &Option<T>| choice.as_ref().map_or("left out".to_owned(), T::to_string);
    let mut chosen = current.clone();
    let label_id = ui.weak(&label).id;
    let list = egui::ComboBox::from_id_salt(label).width(60.0).height(300.0).selected_text(name(current));
    let shown = list.show_ui(ui, |ui| {
        for choice in [None].into_iter().chain(offered.iter().cloned().map(Some)) {
            let text = name(&choice);
            ui.selectable_value(&mut chosen, choice, text);
        }
    });
    shown.response.labelled_by(label_id).on_hover_text("Say what this is");
    (chosen != *current).then_some(chosen)
}
