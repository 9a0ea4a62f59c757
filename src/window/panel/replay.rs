//! A recording's moves, to jump between.

use bevy_egui::egui;

use super::{
    Panel,
    widgets::{heading, scrolling},
};

const HEIGHT: f32 = 150.0;
/// So many moves are listed on either side of the present.
const MOST_LISTED: usize = 200;

pub(super) fn move_list(ui: &mut egui::Ui, panel: &mut Panel) {
    let Some(playback) = panel.showing.playback.as_mut().filter(|playback| !playback.messages.is_empty()) else {
        return;
    };
    ui.separator();
    heading(ui, "Moves");
    let lines: Vec<_> = playback.messages.iter().filter(|(_, text)| !text.contains('\n')).collect();
    let past = lines.partition_point(|(time, _)| *time <= playback.now);
    scrolling(
        ui,
        egui::ScrollArea::vertical()
            .id_salt("moves")
            .max_height(HEIGHT)
            .min_scrolled_height(HEIGHT)
            .auto_shrink([false, true]),
        |ui| {
            ui.spacing_mut().item_spacing.y = 1.0;
            for (index, (time, text)) in
                lines.iter().enumerate().skip(past.saturating_sub(MOST_LISTED)).take(2 * MOST_LISTED)
            {
                let row = ui
                    .add(egui::Button::selectable(index + 1 == past, text.as_str()).truncate())
                    .on_hover_text(format!("Go to {time}"));
                if row.clicked() {
                    playback.now = *time;
                } else if index + 1 == past && playback.is_running {
                    row.scroll_to_me(None);
                }
            }
        },
    );
}
