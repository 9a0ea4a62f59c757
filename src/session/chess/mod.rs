//! Chess on a robot.

mod bodies;
mod engine;
#[cfg(test)]
mod gantries;
mod human;
mod jobs;
mod player;
mod series;
mod table;
#[cfg(test)]
mod tests;

pub use bodies::read_stock;
pub use player::Player;
pub use series::Helper;
pub use series::Input;
pub use series::Series;
pub use table::Table;
