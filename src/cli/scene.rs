//! `boardtwin scene`.

use super::{
    Outcome,
    args::SceneTask,
    output::{print, tell},
};
use crate::{document::files, referee::RunError, scene::Scene};

pub fn run(SceneTask::New { scene, output, force }: &SceneTask) -> Result<Outcome, RunError> {
    let file = Scene::document(&scene.scene, &scene.overrides)?;
    Scene::from_document(&file)?;
    let Some(path) = output else {
        print(file.text().trim_end());
        return Ok(Outcome::Fine);
    };
    let name = path.display();
    if !force {
        files::require_new(path)?;
    }
    files::write(path, file.text().as_bytes())?;
    tell(format_args!("Wrote {name}. Edit it, then run `boardtwin check {name}`."));
    Ok(Outcome::Fine)
}
