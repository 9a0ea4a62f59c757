//! `boardtwin scene`.

use super::{
    Outcome,
    args::SceneTask,
    output::{deliver, tell},
};
use crate::{referee::RunError, scene::Scene};

pub fn run(SceneTask::New { scene, output, force }: &SceneTask) -> Result<Outcome, RunError> {
    let file = Scene::document(&scene.scene, &scene.overrides)?;
    Scene::from_document(&file)?;
    deliver(file.text(), output.as_deref(), *force)?;
    output.iter().for_each(|path| tell(format_args!("Edit it, then run `boardtwin check {}`.", path.display())));
    Ok(Outcome::Fine)
}
