//! Klondike. A move is two keys, from and to: 1 to 7 for the columns, 8 for the waste, 9 for the foundations.
//! 8 twice draws.

use std::sync::Arc;

use super::Key;
use super::Mover;
use super::Play;
use super::Position;
use crate::base::document::InputError;
use crate::base::units::Dice;
use crate::base::units::dice;
use crate::games::GameResult;
use crate::games::Layout;
use crate::games::klondike::Card;
use crate::games::klondike::Game;
use crate::games::klondike::Move;
use crate::games::klondike::Pile;
use crate::games::klondike::players::Player;
use crate::games::klondike::table;
use crate::games::stacks::stacks;
use crate::run::RunError;
use crate::session::Lineup;

pub(super) struct Klondike {
    player: Player,
    game: Game,
    seed: u64,
    dice: Dice,
    /// The first half of a move.
    chosen: Option<(Pile, Option<Card>)>,
    is_given_up: bool,
}

impl Klondike {
    pub fn new(lineup: &Lineup) -> Result<Self, InputError> {
        // `random` is how the other games are told that no human plays.
        if let Some(name) = lineup.opponent.as_deref().filter(|&name| name != "random") {
            return Err(InputError::new(
                format!("Klondike has no opponent such as `{name}`"),
                "name who plays with --player",
            ));
        }
        let game = Game::sorted(lineup.draw);
        Ok(Self {
            player: Player::default(),
            game,
            seed: lineup.seed,
            dice: dice(0, 0),
            chosen: None,
            is_given_up: false,
        })
    }

    fn carry_out(&mut self, moves: &[Move], mover: &mut Mover) -> Result<(), RunError> {
        mover.say(&format!("{}.", describe(moves)));
        mover.carry(table::transfers(self.game.view(), moves))?;
        self.is_given_up = !moves.iter().all(|&next| self.game.make(next));
        Ok(())
    }
}

fn describe(moves: &[Move]) -> String {
    let words = moves.chunk_by(|a, b| a == b).map(|same| match same {
        [once] => once.to_string(),
        _ => format!("draw {} times", same.len()),
    });
    let text = words.collect::<Vec<_>>().join(", ");
    text.strip_prefix('d').map_or(text.clone(), |rest| format!("D{rest}"))
}

impl Play for Klondike {
    /// The arena deals the same cards from the same seed.
    fn begin(&mut self, index: usize) -> Layout {
        let [mut dealing, playing] = Game::dice(self.seed, index);
        self.game = Game::deal(self.game.view().draw, &mut dealing);
        self.dice = playing;
        self.chosen = None;
        self.is_given_up = false;
        table::layout(&self.game)
    }

    fn greeting(&self, _: bool) -> String {
        "New deal.".to_owned()
    }

    fn is_robots_turn(&self) -> bool {
        false
    }

    fn make_move(&mut self, mover: &mut Mover) -> Result<(), RunError> {
        let moves = self.player.plan(self.game.view(), &mut self.dice);
        self.is_given_up = moves.is_empty();
        self.chosen = None;
        moves.split_inclusive(|&next| next != Move::Draw).try_for_each(|part| self.carry_out(part, mover))
    }

    fn enter(&mut self, key: Key, mover: &mut Mover) -> Result<(), RunError> {
        let view = self.game.view();
        let (to, named) = match key {
            Key::Cell(cell) if cell.number() == 9 => (Pile::Foundation, None),
            Key::Cell(cell) if cell.number() < 8 => (Pile::Column(usize::from(cell.number()) - 1), None),
            Key::Card(card) => {
                let Some(pile) = view.pile_of(card) else {
                    mover.say(&format!("{card} is not open."));
                    return Ok(());
                };
                (pile, Some(card))
            }
            _ => (Pile::Waste, None),
        };
        let Some((from, card)) =
            self.chosen.take().filter(|_| key != Key::Draw).or((key == Key::Draw).then_some((to, None)))
        else {
            self.chosen = Some((to, named));
            return Ok(());
        };
        let wanted = match card {
            _ if (from, to) == (Pile::Waste, Pile::Waste) => Some(Move::Draw),
            Some(card) => Some(Move::Play(card, to)),
            None => view.between(from, to),
        };
        match wanted.filter(|&wanted| view.allows(wanted)) {
            Some(wanted) => return self.carry_out(&[wanted], mover),
            None if from == to => {}
            None => mover.say("No card can go from that pile to this one."),
        }
        Ok(())
    }

    fn hint(&mut self) -> String {
        self.chosen = None;
        let moves = self.player.plan(self.game.view(), &mut self.dice.clone());
        let first = moves.split_inclusive(|&next| next != Move::Draw).next();
        first.map_or(format!("`{}` sees no way on.", self.player.name()), |moves| format!("Hint: {}.", describe(moves)))
    }

    fn result(&self) -> GameResult {
        match (self.game.view().is_won(), self.is_given_up) {
            (true, _) => GameResult::Robot,
            (false, true) => GameResult::Opponent,
            (false, false) => GameResult::Unfinished,
        }
    }

    fn conclude(&mut self) -> Result<String, InputError> {
        Ok(if self.is_given_up { "The robot sees no way on. The deal is lost." } else { "The deal has come out." }
            .to_owned())
    }

    fn seat(&mut self, name: &str) -> Result<Option<String>, InputError> {
        self.player = Player::named(Some(name))?;
        Ok(None)
    }

    fn players(&self) -> (&'static str, &'static [&'static str]) {
        (self.player.name(), &Player::NAMES)
    }

    fn position(&self, layout: &Layout) -> Position {
        let is_tidied =
            stacks(layout).len() == 4 && layout.iter().all(|(slot, _)| table::pile_at(slot) == Some(Pile::Foundation));
        let view =
            if is_tidied { Game::sorted(self.game.view().draw).view().clone() } else { self.game.view().clone() };
        Position::Klondike(Arc::new(view), self.chosen.map(|(pile, _)| pile))
    }
}
