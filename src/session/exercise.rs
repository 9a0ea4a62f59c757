//! A run from a fresh, parked robot. The same exercise gives the same run, so a fault can be watched again.

use super::{Connection, Endurance, Setup, chess::Table};
use crate::{
    base::document::InputError,
    device::StopButton,
    games::{
        self, Layout, Transfer,
        chess::{Game, pgn},
    },
    model::scene::Scene,
    run::{Executor, Job, Observer, RunError},
};

const HARD_CASES: &str = include_str!("../../assets/hard-cases.pgn");

#[derive(Clone, Debug)]
pub enum Exercise {
    Transfer {
        layout: Layout,
        transfer: Transfer,
    },
    /// Games in a row, so that each transfer starts from where the last ones really left the pieces.
    Play,
    Game {
        name: String,
        game: Box<Game>,
        tidies: bool,
    },
}

/// The robot with all that it did in an exercise.
pub struct Attempted {
    pub executor: Executor,
    pub outcome: Result<(), RunError>,
    pub endurance: Option<Endurance>,
}

impl Exercise {
    /// The scene's own set.
    pub fn built_in(scene: &Scene) -> Result<Vec<Self>, InputError> {
        if scene.game() != games::Game::Chess {
            let transfers = scene.supply().hard_transfers(scene.game());
            let singly = transfers.into_iter().map(|(layout, transfer)| Self::Transfer { layout, transfer });
            return Ok(singly.chain([Self::Play]).collect());
        }
        let names = HARD_CASES.lines().filter_map(|line| line.strip_prefix("[Event \"")?.strip_suffix("\"]"));
        let games = pgn::Games::new("hard cases", HARD_CASES.as_bytes());
        games
            .zip(names)
            .map(|(game, name)| Ok(Self::Game { name: name.to_owned(), game: Box::new(game?), tidies: true }))
            .collect()
    }

    /// For two of one check, whose games all have names of their own.
    pub fn is_same_as(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Transfer { layout, transfer }, Self::Transfer { layout: its_layout, transfer: its }) => {
                (layout, transfer) == (its_layout, its)
            }
            (Self::Play, Self::Play) => true,
            (Self::Game { name, .. }, Self::Game { name: its, .. }) => name == its,
            _ => false,
        }
    }

    /// A game with no move tries nothing.
    pub fn is_empty(&self) -> bool {
        matches!(self, Self::Game { game, .. } if game.history().is_empty())
    }

    pub fn run(&self, setup: &Setup, observer: &mut dyn Observer) -> Result<Executor, RunError> {
        let Attempted { executor, outcome, .. } = self.attempt(setup, StopButton::default(), false, observer)?;
        outcome.map(|()| executor)
    }

    /// With `fail_fast` a game of chess ends at its first fault.
    pub fn attempt(
        &self,
        setup: &Setup,
        stop: StopButton,
        fail_fast: bool,
        observer: &mut dyn Observer,
    ) -> Result<Attempted, RunError> {
        let connection = Connection { stop, ..Connection::default() };
        let (mut executor, mut endurance) = (setup.connect(&self.layout(&setup.scene), &connection)?, None);
        let outcome = match self {
            Self::Transfer { layout, transfer } => make(transfer, layout, &mut executor, observer),
            Self::Play => endurance.insert(Endurance::default()).play(&mut executor, observer),
            Self::Game { name, game, tidies } => {
                let mut table = Table::new(game.start(), setup.scene.chess_set());
                name.clone_into(&mut table.name);
                replay(game, *tidies, fail_fast, &mut table, &mut executor, observer)
            }
        };
        // A robot that gives up has failed its exercise, and the fault says so.
        let outcome = if executor.has_halted() { Ok(()) } else { outcome };
        Ok(Attempted { executor, outcome, endurance })
    }

    fn layout(&self, scene: &Scene) -> Layout {
        match self {
            Self::Transfer { layout, .. } => layout.clone(),
            Self::Play => scene.start_layout(),
            Self::Game { game, .. } => scene.chess_set().layout_for(game.start()),
        }
    }
}

fn make(
    transfer: &Transfer,
    layout: &Layout,
    executor: &mut Executor,
    observer: &mut dyn Observer,
) -> Result<(), RunError> {
    executor.perform(&[Job::Carry(transfer.clone(), layout.clone()), Job::Park], observer)?;
    let mut layout = layout.clone();
    games::stacks::carry(&mut layout, transfer);
    executor.confirm(executor.squares_of(&layout), observer);
    Ok(())
}

/// The robot moves both sides. After a fault a hand puts the board right, so that each move is judged on its own.
fn replay(
    game: &Game,
    tidies: bool,
    fail_fast: bool,
    table: &mut Table,
    executor: &mut Executor,
    observer: &mut dyn Observer,
) -> Result<(), RunError> {
    for turn in game.turns() {
        let faults_before = executor.faults().len();
        table.follow(turn, executor, observer)?;
        if executor.faults().len() > faults_before {
            if fail_fast {
                return Ok(());
            }
            table.put_right_by_hand(executor, observer)?;
        }
    }
    if tidies { table.tidy(executor, observer) } else { Ok(()) }
}
