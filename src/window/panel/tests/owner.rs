//! Someone who sets up a robot, with a folder of their own.

use tempfile::TempDir;

use super::*;

pub(super) const SAVE: &str = "📥  Save";

/// Counts each click, and each field that is filled in.
pub(super) struct Owner {
    pub window: Window,
    pub folder: TempDir,
    pub actions: usize,
}

impl Owner {
    pub fn at_first_start() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let launch = Launch {
            is_first_start: true,
            mode: Mode::Standby,
            folder: folder.path().to_owned(),
            ..launch("tictactoe", &[])
        };
        Self { window: Window::open(launch), folder, actions: 0 }
    }

    #[track_caller]
    pub fn click(&mut self, labels: &[&str]) {
        self.actions += labels.len();
        labels.iter().for_each(|label| self.window.click(label));
    }

    #[track_caller]
    pub fn measure(&mut self, values: &[(&'static str, &str)]) {
        self.actions += values.len();
        for (label, value) in values {
            self.window.control(Role::SpinButton, label).focus();
            self.window.type_line(value);
        }
    }

    pub fn path(&self, name: &str) -> String {
        self.folder.path().join(name).display().to_string()
    }
}
