//! `boardtwin scene`.

use super::{
    Outcome,
    args::SceneTask,
    output::{print, tell},
};
use crate::{
    document::{InputError, files},
    referee::RunError,
    scene::Scene,
};

pub fn run(SceneTask::New { scene, output, force }: &SceneTask) -> Result<Outcome, RunError> {
    let file = Scene::document(&scene.scene, &scene.overrides)?;
    Scene::from_document(&file)?;
    let Some(path) = output else {
        print(file.text().trim_end());
        return Ok(Outcome::Fine);
    };
    let name = path.display();
    if !force && path.metadata().is_ok_and(|found| found.is_file() && found.len() > 0) {
        return Err(InputError::new(format!("{name} already exists"), "choose another name, or add --force").into());
    }
    files::write(path, file.text().as_bytes())?;
    tell(format_args!("Wrote {name}. Edit it, then run `boardtwin check {name}`."));
    Ok(Outcome::Fine)
}
