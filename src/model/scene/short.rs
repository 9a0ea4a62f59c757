//! Saves a scene as its changes to the one that it came from.

use std::path::Path;

use super::{Scene, VERSION, actuators::servos::PART_KEY, source::find_description};
use crate::base::document::{Document, InputError};

impl Scene {
    /// The text for a file at `path` that opens as `whole`. A built-in `origin` is extended, and an owner's file is
    /// kept with its comments.
    pub fn short_text(origin: &str, whole: &Document, path: &Path) -> Result<String, InputError> {
        let mut short = match Self::path_of(origin) {
            Some(own) => moved(&own, path)?,
            None => Document::new(
                origin,
                format!(
                    "// My robot. What this leaves out is as in `{origin}`.\n(\n    version: {VERSION},\n    extends: {origin:?},\n)\n"
                ),
            )?,
        };
        let mut keys = whole.differences(&Self::document(origin, &[""; 0])?);
        // A part's name stands for all of its figures, and may not stand beside any.
        if short.get(PART_KEY).is_some() && keys.iter().any(|key| key.starts_with("servos.")) {
            keys.extend(whole.entries("servos"));
        }
        let has_windows_lines = short.text().contains("\r\n");
        keys.into_iter().try_for_each(|key| short.adopt(key, whole))?;
        let text = short.text().replace("\r\n", "\n");
        Ok(if has_windows_lines { text.replace('\n', "\r\n") } else { text })
    }
}

/// A scene's file as it has to read at another path, from where it must still find its parent.
fn moved(from: &Path, to: &Path) -> Result<Document, InputError> {
    let mut file = Document::read(from)?;
    if file.text().contains(char::REPLACEMENT_CHARACTER) {
        let problem = "it is not in UTF-8, so saving it here would spoil letters in its comments";
        return Err(InputError::new(problem, "save it as UTF-8 in your editor first").at(from.display().to_string()));
    }
    let real = |path: &Path| dunce::canonicalize(path).ok();
    let parents = Scene::files_of(&from.display().to_string()).split_off(1);
    if real(to).is_some() && parents.iter().any(|parent| real(parent) == real(to)) {
        return Err(
            InputError::new("the scene extends this very file", "choose another name").at(to.display().to_string())
        );
    }
    let folder_of = |path: &Path| real(std::path::absolute(path).ok()?.parent()?);
    if let Some(parent) = parents.first().and_then(|parent| real(parent))
        && folder_of(from) != folder_of(to)
    {
        file.set("extends", &format!("{:?}", parent.display().to_string()))?;
    }
    if folder_of(from) != folder_of(to) {
        find_description(&mut file, from)?;
    }
    Ok(file)
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;
    use crate::model::scene::suspects::suspects_in;

    /// Saves `origin` with changes, holds the file to opening the same, and returns its text.
    fn save(origin: &Path, changes: &[&str], path: &Path) -> String {
        let origin = origin.display().to_string();
        let whole = Scene::document(&origin, changes).unwrap();
        let text = Scene::short_text(&origin, &whole, path).unwrap();
        fs::write(path, &text).unwrap();
        let again = Scene::document(&path.display().to_string(), &[""; 0]).unwrap();
        assert_eq!(suspects_in(&again), suspects_in(&whole), "{text}");
        text
    }

    #[test]
    fn only_what_differs_from_the_preset_is_written() {
        let folder = tempfile::tempdir().unwrap();
        let changes = ["arm.forearm=155", "arm.base.zero=92", "slots.X1=(183, 91)", "motion.park.2=70"];
        let text = save(Path::new("tictactoe"), &changes, &folder.path().join("a.ron"));
        assert!(
            text.contains("    slots: {\n        \"X1\": (183, 91),\n    },\n") && text.lines().count() < 20,
            "{text}"
        );
    }

    #[test]
    fn a_file_from_windows_keeps_its_line_ends_and_is_not_spoilt() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.ron");
        fs::write(&path, "\u{FEFF}// 90°\r\n(\r\n    version: 2,\r\n    extends: \"tictactoe\",\r\n)\r\n").unwrap();
        let text = save(&path, &["arm.forearm=157"], &path);
        assert!(text.contains("90°") && text.matches('\n').count() == text.matches("\r\n").count(), "{text:?}");
        fs::write(&path, b"// 90\xB0\n(version: 2, extends: \"tictactoe\")").unwrap();
        let name = path.display().to_string();
        let whole = Scene::document(&name, &[""; 0]).unwrap();
        assert!(Scene::short_text(&name, &whole, &path).unwrap_err().to_string().contains("not in UTF-8"));
    }

    #[test]
    fn an_owners_comments_and_parent_are_kept_wherever_it_is_saved() {
        let here = tempfile::tempdir().unwrap();
        let there = tempfile::tempdir().unwrap();
        let parent = here.path().join("parent.ron");
        let child = here.path().join("child.ron");
        fs::write(&parent, r#"(version: 2, extends: "tictactoe", arm: (upper_arm: 150))"#).unwrap();
        let text = "// Mine\n(version: 2, extends: \"parent.ron\", servos: (part: \"MG996R\"),\n arm: (forearm: 158 /* by ruler */))";
        fs::write(&child, text).unwrap();
        for path in [there.path().join("copy.ron"), child.clone()] {
            let text = save(&child, &["arm.forearm=157", "arm.cup_drop=100", "servos.speed=200"], &path);
            assert!(text.starts_with("// Mine") && text.contains("157 /* by ruler */"), "{text}");
        }
        let name = child.display().to_string();
        let whole = Document::read(&child).unwrap();
        assert!(Scene::short_text(&name, &whole, &parent).unwrap_err().to_string().contains("extends this very file"));
    }
}
