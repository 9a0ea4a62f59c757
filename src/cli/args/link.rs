//! The arguments for real robots, virtual ones and recordings.

use std::path::PathBuf;

use clap::{Args, ValueEnum};

use super::{RobotArgs, game_time};
use crate::{
    base::units::{Ratio, Seconds},
    device::{Dialect, camera::CameraAddress, port::Address},
    session::Connection,
};

#[derive(Clone, Copy, ValueEnum)]
pub enum Protocol {
    Boardtwin,
    Firmata,
    Grbl,
    Sketch,
}

#[derive(Args, Clone, Default)]
pub struct LinkArgs {
    /// Run the real robot on this serial port, with the twin beside it
    #[arg(long, help_heading = "Real robot")]
    pub port: Option<String>,
    /// What the board runs [default: the scene's `sketch` if it has one, or else it is recognised]
    #[arg(long, value_enum, requires = "port", help_heading = "Real robot")]
    pub protocol: Option<Protocol>,
    /// [default: 115200; 57600 or 115200 for Firmata; 9600 with --listen]
    #[arg(long, requires = "port", value_parser = clap::value_parser!(u32).range(300..=4_000_000), help_heading = "Real robot")]
    pub baud: Option<u32>,
    /// Watch the field: a webcam by its name, 0 for the first one, sim for the simulated one, or F.png for a file that is kept fresh
    #[arg(long, value_name = "sim|DEVICE", help_heading = "Real robot")]
    pub camera: Option<CameraAddress>,
    /// Send even the moves that fault in the twin
    #[arg(long, help_heading = "Real robot")]
    pub force: bool,
    /// Say yes to what is asked before the first move, and let a script go on after a lost link or a reboot
    #[arg(long, requires = "port", help_heading = "Real robot")]
    pub yes: bool,
    /// How long to wait for a lost robot [default: 120 at a terminal, or else 30]
    #[arg(long, value_name = "SECONDS", requires = "port", value_parser = game_time, help_heading = "Real robot")]
    pub reconnect: Option<Seconds>,
}

impl LinkArgs {
    pub fn connection(&self) -> Connection {
        let dialect = self.protocol.map(|protocol| match protocol {
            Protocol::Boardtwin => Dialect::Boardtwin,
            Protocol::Firmata => Dialect::Firmata,
            Protocol::Grbl => Dialect::Grbl,
            Protocol::Sketch => Dialect::Sketch,
        });
        let address = self.port.clone().map(|port| Address { port, baud: self.baud, dialect });
        Connection { address, camera: self.camera.clone(), is_forced: self.force, ..Connection::default() }
    }
}

#[derive(Args)]
pub struct MirrorArgs {
    #[command(flatten)]
    pub robot: RobotArgs,
    #[command(flatten)]
    pub link: LinkArgs,
    /// Send nothing, and follow the angles that your own sketch prints
    #[arg(long, conflicts_with_all = ["protocol", "reconnect", "force", "camera"])]
    pub listen: bool,
    /// Switch the servos off, so that you can move the arm by hand and see the twin follow
    #[arg(long, conflicts_with = "listen")]
    pub limp: bool,
    /// Show what --listen hears in the 3D view
    #[arg(long, requires = "listen", conflicts_with_all = ["duration", "stream", "json"])]
    pub window: bool,
    /// Stop after this long [default: at Ctrl-C]
    #[arg(long, value_name = "SECONDS", value_parser = game_time)]
    pub duration: Option<Seconds>,
    /// Print one JSON object at the end
    #[arg(long)]
    pub json: bool,
    /// Print a line of JSON for every report
    #[arg(long, conflicts_with = "json")]
    pub stream: bool,
}

#[cfg(unix)]
#[derive(Args)]
pub struct EmulateArgs {
    #[command(flatten)]
    pub robot: RobotArgs,
    /// The path to give the pseudo-terminal
    #[arg(long, value_name = "PATH")]
    pub link: PathBuf,
    /// Keep the simulated camera's picture in this file, for `--camera F.jpg`
    #[arg(long, value_name = "F.jpg")]
    pub camera: Option<PathBuf>,
    /// Simulated seconds per second
    #[arg(long, value_name = "X", default_value = "1", value_parser = speed)]
    pub speed: f64,
    /// The chess position to set out
    #[arg(long)]
    pub fen: Option<String>,
    /// The chance that a line or a packet is lost
    #[arg(long, value_name = "CHANCE", default_value = "0", value_parser = chance)]
    pub loss: Ratio,
    /// The chance that a line is corrupted
    #[arg(long, value_name = "CHANCE", default_value = "0", value_parser = chance)]
    pub corruption: Ratio,
    /// The longest that a line is delayed
    #[arg(long, value_name = "SECONDS", default_value = "0", value_parser = game_time)]
    pub delay: Seconds,
    /// The chance of a reboot as each command finishes
    #[arg(long, value_name = "CHANCE", default_value = "0", value_parser = chance)]
    pub reboots: Ratio,
    /// Log each command accepted, and each halt and reboot
    #[arg(long)]
    pub verbose: bool,
    #[command(flatten)]
    pub chip: super::ChipArgs,
}

#[derive(Args)]
pub struct ReplayArgs {
    #[arg(value_name = "F.mcap")]
    pub file: PathBuf,
    /// Watch it in the window, with a timeline
    #[arg(long, conflicts_with_all = ["json", "steps", "extract"])]
    pub window: bool,
    /// List every step of the motion too
    #[arg(long)]
    pub steps: bool,
    /// Print a file that the recording holds
    #[arg(long, value_parser = ["scene", "calibration"], conflicts_with_all = ["json", "steps"])]
    pub extract: Option<String>,
    /// Save a picture of the window and exit
    #[arg(long, value_name = "F.png", conflicts_with_all = ["json", "steps", "extract"])]
    pub screenshot: Option<PathBuf>,
    /// Take it at this time
    #[arg(long, value_name = "SECONDS", requires = "screenshot", value_parser = game_time)]
    pub at: Option<Seconds>,
    /// Print one JSON object
    #[arg(long)]
    pub json: bool,
}

#[cfg(unix)]
fn speed(text: &str) -> Result<f64, String> {
    text.parse()
        .ok()
        .filter(|speed| (0.1..=1000.0).contains(speed))
        .ok_or_else(|| "expected a number from 0.1 to 1000".to_owned())
}

#[cfg(unix)]
fn chance(text: &str) -> Result<Ratio, String> {
    text.parse()
        .ok()
        .filter(|chance| (0.0..=1.0).contains(chance))
        .map(Ratio)
        .ok_or_else(|| "expected a number from 0 to 1".to_owned())
}

#[derive(Args)]
pub struct ServosArgs {
    /// The port of the bus's USB adapter
    #[arg(long)]
    pub port: String,
    /// Try only this rate [default: every rate]
    #[arg(long, value_parser = clap::value_parser!(u32).range(300..=4_000_000))]
    pub baud: Option<u32>,
    /// Print one JSON object
    #[arg(long)]
    pub json: bool,
}
