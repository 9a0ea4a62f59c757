//! The arguments of `boardtwin compare` and `boardtwin calibrate dynamics`.

use std::path::PathBuf;

use clap::{
    Args,
    builder::{PossibleValuesParser, TypedValueParser},
};

use super::SceneArgs;
use crate::tasks::dynamics::LogUnit;

#[derive(Args)]
pub struct LogArgs {
    #[command(flatten)]
    pub scene: SceneArgs,
    /// A CSV file with t, cmd_JOINT and pos_JOINT; a recording; or a LeRobot data set, as its folder or a Parquet file
    #[arg(required = true, value_name = "LOG")]
    pub logs: Vec<PathBuf>,
    /// The unit of the angles in CSV and Parquet files [default: degrees in CSV; in Parquet, told from the values]
    #[arg(long, value_parser = log_unit())]
    pub unit: Option<LogUnit>,
    /// Replace a file of another kind, and keep a backup of it
    #[arg(long)]
    pub force: bool,
    /// Print one JSON object
    #[arg(long)]
    pub json: bool,
}

#[derive(Args)]
pub struct CompareArgs {
    #[command(flatten)]
    pub input: LogArgs,
    /// Plot the real joints against the twin's on a web page
    #[arg(long, value_name = "F.html")]
    pub report: Option<PathBuf>,
    /// Write the twin's joints for each row of the logs
    #[arg(long, value_name = "F.csv")]
    pub trace: Option<PathBuf>,
}

#[derive(Args)]
pub struct DynamicsArgs {
    #[command(flatten)]
    pub input: LogArgs,
    /// The fitted scene to write
    #[arg(short, long, value_name = "F.ron")]
    pub output: PathBuf,
}

fn log_unit() -> impl TypedValueParser<Value = LogUnit> {
    PossibleValuesParser::new(["degrees", "radians", "percent"]).map(|name| match name.as_str() {
        "radians" => LogUnit::Radians,
        "percent" => LogUnit::Percent,
        _ => LogUnit::Degrees,
    })
}
