//! The thread that runs the robot, and the state it shares with the window.

pub mod chess;
mod pacer;
pub mod tictactoe;

use std::{
    collections::{BTreeMap, VecDeque},
    io::Write,
    sync::{Arc, Mutex, MutexGuard, PoisonError, mpsc},
};

use super::{
    Launch,
    clip::{Clip, Frame},
    showing::Traces,
};
use crate::{
    games::{Slot, tictactoe::Board},
    motion::Sequencer,
    referee::{Observer, Rig, RunError, Setup, tictactoe::Key},
    scene::Scene,
    units::Point,
};
use pacer::Pacer;

const MESSAGES_KEPT: usize = 3;

pub enum Request {
    Key(Key),
    Chess(chess::ChessRequest),
    Player(String),
    Order(Box<Sequencer>),
}

/// The game as the panel shows it.
#[derive(Clone)]
pub enum Position {
    TicTacToe(Board),
    Chess(chess::ChessView),
}

#[derive(Clone)]
pub struct GameView {
    pub position: Position,
    pub status: String,
    pub player: String,
    pub players: Vec<String>,
    pub awaits_human: bool,
}

/// What the window and the robot's thread tell each other.
pub struct Live {
    pub frame: Frame,
    pub traces: Traces,
    pub game: GameView,
    pub messages: VecDeque<String>,
    pub clips: Vec<Clip>,
    /// The robot is in the middle of a move.
    pub is_busy: bool,
    /// The run has stopped for a screenshot.
    pub is_frozen: bool,
    pub is_paused: bool,
    /// Run to the program's next step, although paused.
    pub is_stepping: bool,
    /// A clip is showing, so the game waits.
    pub is_hidden: bool,
    pub speed: f64,
    /// The opponent's moves are drawn at random.
    pub plays_itself: bool,
    is_closed: bool,
}

impl Live {
    pub fn say(&mut self, message: &str) {
        if self.messages.len() == MESSAGES_KEPT {
            self.messages.pop_front();
        }
        self.messages.push_back(message.to_owned());
    }
}

/// One game's side of the session.
trait Host: Send {
    fn handle(&mut self, request: Request, rig: &mut Rig, pacer: &mut Pacer) -> Result<(), RunError>;

    /// Makes the next move if it is not the human's, or else lets a tick pass.
    fn carry_on(&mut self, plays_itself: bool, rig: &mut Rig, pacer: &mut Pacer) -> Result<(), RunError>;

    fn view(&self) -> GameView;
}

pub struct Session {
    live: Arc<Mutex<Live>>,
    requests: mpsc::Sender<Request>,
    /// Where the slots really are.
    pub slots: BTreeMap<Slot, Point>,
}

impl Session {
    pub fn start(setup: &Setup, launch: &Launch) -> Result<Self, RunError> {
        let (host, rig): (Box<dyn Host>, Rig) = match setup.scene {
            Scene::Arm(_) => tictactoe::seat(setup, &launch.lineup).map(|(host, rig)| (Box::new(host) as _, rig))?,
            Scene::Gantry(_) => chess::seat(setup, &launch.lineup).map(|(host, rig)| (Box::new(host) as _, rig))?,
        };
        let freeze_at = launch.screenshot.as_ref().map(|screenshot| screenshot.at);
        let live = Arc::new(Mutex::new(Live {
            frame: Frame { snapshot: rig.twin().snapshot().clone(), step: String::new(), route: Arc::default() },
            traces: Traces::default(),
            game: host.view(),
            messages: VecDeque::new(),
            clips: Vec::new(),
            is_busy: false,
            is_frozen: false,
            is_paused: false,
            is_stepping: false,
            is_hidden: false,
            speed: 1.0,
            plays_itself: freeze_at.is_some_and(|time| time.0 > 0.0),
            is_closed: false,
        }));
        let (requests, inbox) = mpsc::channel();
        let (slots, pacer) = (rig.twin().slots().clone(), Pacer::new(live.clone(), freeze_at));
        std::thread::spawn(move || serve(host, rig, pacer, &inbox));
        Ok(Self { live, requests, slots })
    }

    pub fn live(&self) -> MutexGuard<'_, Live> {
        lock(&self.live)
    }

    pub fn request(&self, request: Request) {
        let mut live = self.live();
        match request {
            // A key kept for later would be played on a position that the human has not seen.
            Request::Key(_) if live.is_busy => live.say("The robot is moving. Wait for it to finish."),
            Request::Key(_) if live.is_paused => live.say("The twin is paused. Resume it first."),
            _ => drop(self.requests.send(request)),
        }
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        self.live().is_closed = true;
    }
}

fn serve(mut host: Box<dyn Host>, mut rig: Rig, mut pacer: Pacer, inbox: &mpsc::Receiver<Request>) {
    loop {
        let plays_itself = pacer.live().plays_itself;
        let result = match inbox.try_recv() {
            Ok(Request::Order(sequencer)) => {
                rig.use_sequencer(*sequencer);
                Ok(())
            }
            Ok(request) => host.handle(request, &mut rig, &mut pacer),
            Err(_) => host.carry_on(plays_itself, &mut rig, &mut pacer),
        };
        match result {
            Ok(()) => {}
            Err(RunError::Interrupted) => return,
            Err(error) => {
                pacer.say(&error.to_string());
                pacer.live().plays_itself = false;
            }
        }
        pacer.live().game = host.view();
    }
}

/// The data stays usable after a panic on the other thread.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Keeps a log of the window's doings on standard error.
pub fn announce(message: &str) {
    writeln!(std::io::stderr(), "{message}").ok();
}
