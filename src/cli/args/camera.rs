//! The arguments of `boardtwin see` and `boardtwin calibrate camera`.

use std::path::PathBuf;

use clap::Args;

use super::SceneArgs;
use crate::{device::camera::CameraAddress, games::tictactoe::Board, model::camera::Corners};

#[derive(Args)]
pub struct SeeArgs {
    #[command(flatten)]
    pub scene: SceneArgs,
    /// JPEG or PNG files
    #[arg(value_name = "IMAGE", required_unless_present = "camera", conflicts_with = "camera")]
    pub images: Vec<PathBuf>,
    /// What `calibrate camera` wrote
    #[arg(long, value_name = "FILE")]
    pub calibration: Option<PathBuf>,
    /// Take a picture: a webcam by its name, 0 for the first one, or sim for the simulated one
    #[arg(long, value_name = "sim|DEVICE")]
    pub camera: Option<CameraAddress>,
    /// Keep looking, and print each change, until Ctrl-C
    #[arg(long, requires = "camera", conflicts_with = "save")]
    pub watch: bool,
    /// Save the picture that is taken; this needs no calibration
    #[arg(long, value_name = "F.png", requires = "camera")]
    pub save: Option<PathBuf>,
    /// What is set out for the simulated camera
    #[arg(long, value_name = "XO./.X./..O", requires = "camera", value_parser = board)]
    pub shows: Option<Board>,
    /// Print one JSON object; with --watch, one for each change
    #[arg(long)]
    pub json: bool,
}

#[derive(Args)]
pub struct CameraArgs {
    #[command(flatten)]
    pub scene: SceneArgs,
    /// A JPEG or PNG from the camera, as `see --camera 0 --save` takes one
    #[arg(long, value_name = "FILE")]
    pub image: PathBuf,
    /// The centres of cells 1, 3, 7 and 9, in pixels from the top left
    #[arg(long, value_name = "\"U,V U,V U,V U,V\"", allow_hyphen_values = true)]
    pub corners: Corners,
    /// What lies on the cells, row by row from cell 1, with at least one X, one O and one empty cell
    #[arg(long, value_name = "XO./.X./..O", value_parser = board)]
    pub shows: Board,
    /// The positions to add it to [default: those that -o holds]
    #[arg(long, value_name = "FILE")]
    pub calibration: Option<PathBuf>,
    #[arg(short, long, value_name = "F.ron")]
    pub output: PathBuf,
    /// Replace a file of another kind, and keep a backup of it
    #[arg(long)]
    pub force: bool,
}

fn board(text: &str) -> Result<Board, String> {
    let cells: Vec<char> = text
        .to_uppercase()
        .replace(['0'], "O")
        .replace(['-', '_'], ".")
        .chars()
        .filter(|letter| !"/ ,".contains(*letter))
        .collect();
    let rows: Vec<String> = cells.chunks(3).map(String::from_iter).collect();
    Board::parse(&rows.join("/"))
        .ok_or_else(|| "expected three rows of X, O and . for an empty cell, as in XO./.X./..O".to_owned())
}
