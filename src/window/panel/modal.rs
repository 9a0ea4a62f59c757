//! While a dialog asks something, it has the keyboard. Only STOP and the help stay within reach beside it.

use bevy_egui::egui::{
    Event, Key, {self},
};

#[derive(Default)]
pub(super) struct Modal {
    is_open: bool,
    /// The control that had the focus before the dialog.
    focus_before: Option<egui::Id>,
    /// The Enter that opened or closed a dialog is still down, and must not press anything else.
    is_enter_spent: bool,
}

impl Modal {
    /// Call this before the panel is drawn, and again before the dialogs are.
    pub fn follow(&mut self, context: &egui::Context, is_asking: bool) {
        if is_asking != self.is_open {
            self.is_enter_spent = true;
            if is_asking {
                self.focus_before = context.memory(|memory| memory.focused());
            } else if let Some(id) = self.focus_before.take() {
                context.memory_mut(|memory| memory.request_focus(id));
            }
            self.is_open = is_asking;
        }
        if self.is_enter_spent {
            let is_enter = |event: &Event| matches!(event, Event::Key { key: Key::Enter, .. });
            context.input_mut(|input| input.events.retain(|event| !is_enter(event)));
            self.is_enter_spent = context.input(|input| input.key_down(Key::Enter));
        }
    }
}
