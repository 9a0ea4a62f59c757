//! A deal of Klondike on a table.

use super::{CardMove, Deal, table};
use crate::games::{GameResult, Layout, Rules, TableStep};

pub struct Klondike {
    pub game: Deal,
    pub is_given_up: bool,
}

impl Rules for Klondike {
    /// Draws in a row are made as one, together with the card that is played after them.
    type Move = Vec<CardMove>;

    fn allows(&self, wanted: &Vec<CardMove>) -> bool {
        let mut game = self.game.clone();
        wanted.iter().all(|&next| game.make(next))
    }

    fn describe(&self, legal: &Vec<CardMove>) -> String {
        let words = legal.chunk_by(|a, b| a == b).map(|same| match same {
            [once] => once.to_string(),
            _ => format!("draw {} times", same.len()),
        });
        let text = words.collect::<Vec<_>>().join(", ");
        text.strip_prefix('d').map_or(format!("{text}."), |rest| format!("D{rest}."))
    }

    fn steps(&self, legal: &Vec<CardMove>, _: &Layout) -> Vec<TableStep> {
        table::transfers(self.game.view(), legal).into_iter().map(TableStep::Carry).collect()
    }

    fn play(&mut self, legal: &Vec<CardMove>) {
        self.is_given_up = !legal.iter().all(|&next| self.game.make(next));
    }

    fn layout(&self) -> Layout {
        table::layout(&self.game)
    }

    /// The game has one player, for whom the robot may stand in.
    fn is_robots_turn(&self) -> bool {
        false
    }

    fn result(&self) -> GameResult {
        match (self.game.view().is_won(), self.is_given_up) {
            (true, _) => GameResult::Robot,
            (false, true) => GameResult::Opponent,
            (false, false) => GameResult::Unfinished,
        }
    }
}
