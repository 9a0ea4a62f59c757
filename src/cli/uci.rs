//! `boardtwin uci`: the `strong` player as an engine for chess programs.

use std::{
    io::BufRead,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    thread::JoinHandle,
    time::{Duration, Instant},
};

use cozy_chess::{
    Board, Color,
    util::{display_uci_move, parse_uci_move},
};

use super::{Outcome, output::print};
use crate::{
    base::units::dice,
    games::chess::{
        ChessGame,
        notation::parse_fen,
        players::strong::{Limits, PlayingLevel, SearchProgress, Strong},
    },
};

/// Milliseconds kept back for the answer to arrive.
const OVERHEAD: u64 = 10;

struct Thinking {
    thread: JoinHandle<Strong>,
    must_stop: Arc<AtomicBool>,
    is_endless: bool,
}

struct Server {
    /// None after a `position` that made no sense.
    game: Option<ChessGame>,
    level: PlayingLevel,
    thinking: Option<Thinking>,
    /// Here while no search has it.
    player: Option<Strong>,
}

pub fn run() -> Outcome {
    let mut server =
        Server { game: Some(ChessGame::default()), level: PlayingLevel::HIGHEST, thinking: None, player: None };
    for line in std::io::stdin().lock().split(b'\n').map_while(Result::ok) {
        let line = String::from_utf8_lossy(&line);
        match line.split_whitespace().collect::<Vec<_>>()[..] {
            ["uci"] => print(format_args!(
                "id name boardtwin {}\nid author the boardtwin project\noption name Level type spin default 10 min 1 max 10\nuciok",
                env!("CARGO_PKG_VERSION")
            )),
            ["isready"] => print("readyok"),
            ["setoption", "name", name, "value", value] if name.eq_ignore_ascii_case("level") => {
                server.level = value.parse().ok().and_then(PlayingLevel::new).unwrap_or(server.level);
            }
            ["ucinewgame"] => {
                server.finish(false);
                server.player = None;
            }
            ["position", ref words @ ..] => {
                server.game = position(words).inspect_err(|why| print(format_args!("info string {why}"))).ok()
            }
            ["go", ref words @ ..] => server.go(words),
            ["stop" | "ponderhit"] => server.finish(true),
            ["quit"] => {
                server.finish(true);
                break;
            }
            // The protocol says to ignore what is not understood.
            _ => {}
        }
    }
    server.finish(false);
    Outcome::Fine
}

fn position(words: &[&str]) -> Result<ChessGame, String> {
    let mut parts = words.splitn(2, |&word| word == "moves");
    let mut game = match parts.next().unwrap_or_default() {
        ["startpos"] => ChessGame::default(),
        ["fen", fields @ ..] => {
            ChessGame::from_position(parse_fen(&fields.join(" ")).map_err(|error| error.problem().to_string())?)
        }
        _ => return Err("expected `startpos` or `fen`".to_owned()),
    };
    for written in parts.next().unwrap_or_default() {
        let legal = parse_uci_move(game.board(), written).ok().filter(|&legal| game.board().is_legal(legal));
        game.play(legal.ok_or_else(|| format!("`{written}` is not a legal move"))?);
    }
    Ok(game)
}

impl Server {
    /// Waits for the search, if any, to give its move.
    fn finish(&mut self, at_once: bool) {
        if let Some(thinking) = self.thinking.take() {
            thinking.must_stop.store(at_once || thinking.is_endless, Ordering::Relaxed);
            self.player = thinking.thread.join().ok();
        }
    }

    fn go(&mut self, words: &[&str]) {
        self.finish(false);
        let started = Instant::now();
        let Some(game) = self.game.clone() else { return print("bestmove 0000") };
        let number = |key: &str| {
            let value = words.windows(2).find(|pair| pair[0] == key)?[1].parse::<i64>().ok()?;
            Some(value.clamp(0, u32::MAX.into()) as u64)
        };
        let (clock, increment) =
            if game.board().side_to_move() == Color::White { ("wtime", "winc") } else { ("btime", "binc") };
        let share = |left: u64| {
            (left / number("movestogo").unwrap_or(30).max(1) + number(increment).unwrap_or(0)).min(left * 3 / 4)
        };
        let time = number("movetime")
            .or(number(clock).map(share))
            .map(|time| Duration::from_millis(time.saturating_sub(OVERHEAD)));
        let mut limits = if self.level == PlayingLevel::HIGHEST {
            Limits::NONE
        } else {
            self.level.limits(&mut dice(game.board().hash(), 0))
        };
        limits.nodes = limits.nodes.min(number("nodes").unwrap_or(u64::MAX));
        limits.depth = number("depth")
            .or(number("mate").map(|moves| 2 * moves + 2))
            .map_or(limits.depth, |depth| depth.clamp(1, 64) as u8);

        let must_stop = Arc::new(AtomicBool::new(false));
        let is_infinite = words.contains(&"infinite") || words.contains(&"ponder");
        let is_endless =
            is_infinite || (time.is_none() && ["depth", "nodes", "mate"].into_iter().all(|key| number(key).is_none()));
        let flag = must_stop.clone();
        let mut player = self.player.take().unwrap_or_default();
        let listed = words.iter().skip_while(|&&word| word != "searchmoves").skip(1);
        player.candidates = listed
            .map_while(|word| parse_uci_move(game.board(), word).ok().filter(|&listed| game.board().is_legal(listed)))
            .collect();
        let thread = std::thread::spawn(move || {
            let is_over = || flag.load(Ordering::Relaxed) || time.is_some_and(|time| started.elapsed() >= time);
            let best = player.choose(&game, limits, &is_over, &mut |progress| report(game.board(), progress, started));
            while is_infinite && !flag.load(Ordering::Relaxed) {
                std::thread::sleep(Duration::from_millis(2));
            }
            print(format_args!(
                "bestmove {}",
                best.map_or("0000".to_owned(), |best| display_uci_move(game.board(), best).to_string())
            ));
            player
        });
        self.thinking = Some(Thinking { thread, must_stop, is_endless });
    }
}

fn report(board: &Board, progress: SearchProgress, started: Instant) {
    let score = progress.mate_in().map_or(format!("cp {}", progress.centipawns), |moves| format!("mate {moves}"));
    let time = started.elapsed().as_millis();
    let best = display_uci_move(board, progress.best);
    print(format_args!("info depth {} score {score} nodes {} time {time} pv {best}", progress.depth, progress.nodes));
}
