//! Chess on a robot.

mod bodies;
mod engine;
#[cfg(test)]
mod gantries;
mod human;
mod input;
mod persons_move;
mod play;
mod player;
mod table;
#[cfg(test)]
mod tests;

pub use bodies::read_stock;
pub use input::{ChessInput, ChessSeries};
pub use play::{ChessPlay, Helper};
pub use player::ChessPlayer;
pub use table::ChessTable;
