//! `boardtwin scene`.

use serde_json::json;

use super::{
    Outcome,
    args::SceneTask,
    output::{Product, print, tell},
};
use crate::{base::document::FileKind, model::scene::Scene, run::RunError, session::Setup};

pub fn run(task: &SceneTask) -> Result<Outcome, RunError> {
    match task {
        SceneTask::List { json } => list(*json),
        SceneTask::New { scene, output, force } => {
            // It is loaded as every other command will load it.
            let setup = Setup::from_documents(Scene::document(&scene.scene, &scene.overrides)?, None, None)?;
            Product::claim(output.as_deref(), FileKind::Other, *force)?.deliver(setup.scene_file.text())?;
            output
                .iter()
                .for_each(|path| tell(format_args!("Edit it, then run `boardtwin check {}`.", path.display())));
        }
    }
    Ok(Outcome::Fine)
}

fn list(as_json: bool) {
    if as_json {
        let scenes =
            Scene::descriptions().map(|(name, description)| json!({ "name": name, "description": description }));
        return print(json!({ "scenes": scenes.collect::<Vec<_>>() }));
    }
    let width = Scene::descriptions().map(|(name, _)| name.len()).max().unwrap_or(0);
    Scene::descriptions().for_each(|(name, description)| print(format_args!("{name:width$}  {description}")));
}
