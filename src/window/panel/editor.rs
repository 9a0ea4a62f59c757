//! Edits to the scene, which can be undone. One that leaves no sound scene is kept with its mistake until a later one mends it.

use bevy_egui::egui::{self, Key, Modifiers};

use super::{Panel, changes};
use crate::{
    base::document::{Document, InputError},
    model::scene::{
        Change as SceneChange,
        form::{Field, Form},
    },
    session::Setup,
    window::{Launch, launch::Change},
};

pub(super) struct Mistake {
    pub text: String,
    /// Of the field that it is about, or else of the one whose edit brought it about.
    key: String,
}

impl Mistake {
    pub fn is_beside(&self, field: &Field) -> bool {
        self.key == field.key
    }
}

#[derive(Default)]
pub(super) struct Editor {
    pub form: Form,
    pub mistake: Option<Mistake>,
    /// The last value, if it was not even taken. The scene is then as it was.
    pub refusal: Option<Mistake>,
    /// The key of the field that was last touched, and last edited.
    pub touched: String,
    edited: String,
    /// The name and the text of the scene that the robot has.
    running: (String, String),
    /// An order that was chosen while playing. It goes into the scene with the next edit.
    order: Option<String>,
    /// Every state, from the oldest. Those after `present` have been undone.
    history: Vec<Document>,
    present: usize,
    /// It is still being dragged.
    draft: Option<Document>,
    is_due: bool,
}

impl Editor {
    /// Takes in a scene that has changed by other means. An edit that the robot was not given is taken back, unless it `awaits_answer`.
    pub fn follow(&mut self, launch: &Launch, awaits_answer: bool) {
        self.order = launch.source.as_ref().and_then(|source| source.order.clone());
        let (file, (name, text)) = (&launch.setup.scene_file, &mut self.running);
        // Saving gives the same scene another name.
        let is_other = std::mem::replace(name, launch.name.clone()) != launch.name;
        let has_changed = text != file.text();
        if has_changed {
            file.text().clone_into(text);
            (self.mistake, self.refusal) = (None, None);
            self.history.retain(|_| !is_other);
        }
        let is_settled = has_changed || (self.mistake.is_none() && !self.is_due && !awaits_answer);
        if is_settled && self.history.get(self.present).is_none_or(|present| !present.differences(file).is_empty()) {
            // As one file, since an error need not say where a line was inherited from.
            self.record(Document::new(&launch.name, file.text().to_owned()).unwrap_or_else(|_| file.clone()));
            self.form = Form::of(file).unwrap_or_default();
        }
    }

    fn record(&mut self, file: Document) {
        self.history.truncate(self.present + 1);
        self.present = self.history.len();
        self.history.push(file);
    }

    /// A value that does not even parse is refused.
    pub fn edit(&mut self, changes: &[SceneChange]) {
        self.edited.clone_from(&self.touched);
        let Some(mut file) = self.draft.as_ref().or(self.history.get(self.present)).cloned() else { return };
        let order = self.order.take().map(|order| SceneChange::new("motion.order", order));
        self.refusal = None;
        match self.form.edit(&mut file, &[order.as_slice(), changes].concat()) {
            Ok(form) => (self.form, self.draft) = (form, Some(file)),
            Err(error) => self.refuse(error),
        }
    }

    /// For what was typed at the field that was last touched.
    pub fn refuse(&mut self, error: InputError) {
        self.refusal = Some(Mistake { key: self.touched.clone(), text: error.without_place().to_string() });
    }

    pub fn complaints_beside(&self, field: &Field) -> impl Iterator<Item = &Mistake> {
        self.refusal.iter().chain(&self.mistake).filter(|mistake| mistake.is_beside(field))
    }

    pub fn can_undo(&self) -> bool {
        self.present > 0
    }

    pub fn can_redo(&self) -> bool {
        self.present + 1 < self.history.len()
    }

    pub fn undo(&mut self) {
        self.is_due |= self.can_undo();
        self.present -= usize::from(self.can_undo());
    }

    pub fn redo(&mut self) {
        self.is_due |= self.can_redo();
        self.present += usize::from(self.can_redo());
    }

    fn blame(&self, error: InputError) -> Mistake {
        let field = error.key().and_then(|key| self.form.field_for(key)).map_or(&self.edited, |field| &field.key);
        Mistake { key: field.clone(), text: error.without_place().to_string() }
    }
}

/// Gives the robot the edited scene, once the mouse has let go.
pub(super) fn commit(context: &egui::Context, panel: &mut Panel) {
    let editor = &mut *panel.editor;
    let is_pressed =
        |modifiers, key| !context.text_edit_focused() && context.input_mut(|input| input.consume_key(modifiers, key));
    if is_pressed(Modifiers::COMMAND | Modifiers::SHIFT, Key::Z) || is_pressed(Modifiers::COMMAND, Key::Y) {
        editor.redo();
    } else if is_pressed(Modifiers::COMMAND, Key::Z) {
        editor.undo();
    }
    if !context.input(|input| input.pointer.any_down()) {
        apply(panel);
    }
}

/// The same at once.
pub(super) fn apply(panel: &mut Panel) {
    let editor = &mut *panel.editor;
    if let Some(draft) = editor.draft.take() {
        editor.record(draft);
    } else if !editor.is_due {
        return;
    }
    editor.is_due = false;
    let Some(file) = editor.history.get(editor.present).cloned() else { return };
    editor.form = Form::of(&file).unwrap_or_default();
    (editor.mistake, editor.refusal) = (None, None);
    match Setup::from_documents(file.clone(), None, None) {
        Ok(_) => changes::request(panel, &Change::Edit(Box::new(file))),
        Err(error) => editor.mistake = Some(editor.blame(error)),
    }
}
