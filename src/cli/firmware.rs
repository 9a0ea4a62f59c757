//! `boardtwin firmware`.

use std::path::{Path, PathBuf};

use serde_json::json;

use super::{
    Outcome,
    args::{FirmwareTask, SketchArgs},
    output::{print, tell, write},
};
use crate::{
    base::document::{Destination, FileKind, InputError},
    device::stop_on_every_signal,
    run::RunError,
    session::Setup,
    sim::chip::Image,
    tasks::firmware::{
        Built, Sketch, {self},
    },
};

pub fn run(task: &FirmwareTask) -> Result<Outcome, RunError> {
    let (FirmwareTask::Write { choice, .. } | FirmwareTask::Build { choice, .. } | FirmwareTask::Flash { choice, .. }) =
        task;
    // A compiler or an uploader gets no signal from the terminal, so boardtwin has to end it.
    stop_on_every_signal();
    let setup = Setup::load(&choice.robot.options())?;
    let board = setup.scene.netlist()?.board;
    let build = |own: Option<&Path>, libraries: &[PathBuf]| match own {
        Some(path) => firmware::build(path, board, libraries),
        None => ours(choice, &setup)?.build(board),
    };
    match task {
        FirmwareTask::Write { output, force, .. } => {
            let sketch = ours(choice, &setup)?;
            let folder = output.clone().unwrap_or(sketch.name().into());
            sketch.write(&folder, *force)?;
            tell(format_args!("Wrote {}. Open it in the Arduino IDE, and choose the {board}.", folder.display()));
        }
        FirmwareTask::Build { sketch, libraries, output, json, force, .. } => {
            let name = name_of(choice, sketch.as_deref(), &setup)?;
            let path = output.clone().unwrap_or(name.with_added_extension("hex"));
            if path.extension().is_none_or(|extension| extension != "hex") {
                return Err(InputError::new(
                    format!("{} is no name for Intel HEX", path.display()),
                    "end it with .hex",
                )
                .into());
            }
            let mut file = Destination::claim_or_force(&path, FileKind::Firmware, *force)?;
            let Built { image, ram_bytes } = build(sketch.as_deref(), libraries)?;
            write(&mut file, image.to_hex().as_bytes())?;
            let flash_bytes = image.flash.len();
            let ram_total = board.ram().1 - board.ram().0 + 1;
            if *json {
                print(
                    json!({ "hex": path.display().to_string(), "flash_bytes": flash_bytes, "ram_bytes": ram_bytes, "ram_total_bytes": ram_total }),
                );
            } else {
                print(format_args!(
                    "Wrote {} for the {board}: {flash_bytes} bytes of flash, {ram_bytes} of {ram_total} bytes of RAM.",
                    path.display()
                ));
            }
        }
        FirmwareTask::Flash { sketch, libraries, firmware: file, port, baud, .. } => {
            let image = match file {
                Some(path) => Image::read(path, board)?,
                None => build(sketch.as_deref(), libraries)?.image,
            };
            setup.scene.power_up_warning().into_iter().for_each(tell);
            tell("Uploading...");
            firmware::flash(&image, board, port, *baud)?;
            print(format_args!("Uploaded {} bytes to the {board} on {port}.", image.flash.len()));
        }
    }
    Ok(Outcome::Fine)
}

fn ours(choice: &SketchArgs, setup: &Setup) -> Result<Sketch, InputError> {
    match &choice.example {
        Some(name) => Sketch::example(name, &setup.scene),
        None => Sketch::controller(&setup.scene, setup.at_rest()),
    }
}

fn name_of(choice: &SketchArgs, own: Option<&Path>, setup: &Setup) -> Result<PathBuf, InputError> {
    let Some(path) = own else { return Ok(ours(choice, setup)?.name().into()) };
    let name = if path.is_dir() { path.file_name() } else { path.file_stem() };
    Ok(name.unwrap_or("sketch".as_ref()).into())
}
