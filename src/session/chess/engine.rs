//! A UCI engine in another process. It may die, hang or talk nonsense at any time.

use std::{
    io::{BufRead, BufReader, Read, Write},
    process::{Child, ChildStdin, Command, Stdio},
    sync::mpsc::{
        RecvTimeoutError, {self},
    },
    time::{Duration, Instant},
};

use cozy_chess::{
    Move,
    util::{display_uci_move, parse_uci_move},
};

use crate::{
    base::{DeviceError, document::InputError, units::Seconds},
    games::chess::ChessGame,
    run::RunError,
};

/// How long past its due time an answer may come.
const GRACE: Duration = Duration::from_secs(5);
const MAX_LINE_BYTES: u64 = 8192;
const MAX_OPTIONS: usize = 1000;

pub(super) struct Engine {
    program: String,
    process: Child,
    input: Option<ChildStdin>,
    lines: mpsc::Receiver<String>,
}

impl Engine {
    pub fn start(program: &str, options: &[String]) -> Result<Self, RunError> {
        let mut process =
            Command::new(program).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().map_err(
                |error| {
                    InputError::new(
                        format!("cannot start the engine `{program}`: {error}"),
                        "give the path of a UCI engine, such as /usr/games/stockfish",
                    )
                },
            )?;
        let (sender, lines) = mpsc::sync_channel(64);
        if let Some(mut output) = process.stdout.take().map(BufReader::new) {
            std::thread::spawn(move || {
                let mut line = Vec::new();
                while output.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut line).is_ok_and(|length| length > 0)
                    && sender.send(String::from_utf8_lossy(&std::mem::take(&mut line)).trim().to_owned()).is_ok()
                {
                }
            });
        }
        let mut engine = Self { program: program.to_owned(), input: process.stdin.take(), process, lines };

        let mut offered: Vec<(String, String)> = Vec::new();
        engine.ask("uci", "uciok", Duration::ZERO, |line| {
            let option = line.strip_prefix("option name ").and_then(|rest| rest.split_once(" type "));
            if offered.len() < MAX_OPTIONS {
                offered.extend(option.map(|(name, kind)| (name.to_owned(), kind.to_owned())));
            }
        })?;
        let mut request = String::new();
        for option in options {
            let (name, value) = option.split_once('=').unwrap_or((option, "true"));
            let unknown =
                || InputError::unknown("engine option", name, offered.iter().map(|(known, _)| known.as_str()));
            let (name, kind) =
                offered.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).ok_or_else(unknown)?;
            let bound = |word: &str| kind.split(word).nth(1)?.split(' ').next()?.parse::<i64>().ok();
            if let Some((min, max)) = bound(" min ")
                .zip(bound(" max "))
                .filter(|&(min, max)| !value.parse().is_ok_and(|number| (min..=max).contains(&number)))
            {
                return Err(InputError::new(
                    format!("the engine does not take `{value}` for {name}"),
                    format!("use {min} to {max}"),
                )
                .into());
            }
            // A rating has no effect without this.
            if name == "UCI_Elo" {
                request.insert_str(0, "setoption name UCI_LimitStrength value true\n");
            }
            request += &format!("setoption name {name} value {value}\n");
        }
        engine.ask(&(request + "isready"), "readyok", Duration::ZERO, |_| ())?;
        Ok(engine)
    }

    pub fn choose(&mut self, game: &ChessGame, time: Seconds) -> Result<Move, RunError> {
        let moves: String =
            game.history().iter().map(|(board, legal)| format!(" {}", display_uci_move(board, *legal))).collect();
        let time = Duration::from_secs_f64(time.0);
        let request = format!("position fen {} moves{moves}\ngo movetime {}", game.start(), time.as_millis().max(1));
        let answer = self.ask(&request, "bestmove", time, |_| ())?;
        let written = answer.split_whitespace().nth(1).unwrap_or_default();
        let chosen = parse_uci_move(game.board(), written).ok().filter(|&chosen| game.board().is_legal(chosen));
        chosen.ok_or_else(|| self.failure(&format!("answered `{written}`, which is not a legal move")))
    }

    /// Sends a request and returns the line that starts with `answer`. Other lines go to `overhear`.
    fn ask(
        &mut self,
        request: &str,
        answer: &str,
        time: Duration,
        mut overhear: impl FnMut(&str),
    ) -> Result<String, RunError> {
        // A dead engine shows below, as the end of its output.
        self.input.as_mut().map(|input| writeln!(input, "{request}"));
        let deadline = Instant::now() + time + GRACE;
        loop {
            let left = deadline.checked_duration_since(Instant::now()).ok_or(RecvTimeoutError::Timeout);
            match left.and_then(|left| self.lines.recv_timeout(left)) {
                Ok(line) if line.starts_with(answer) => return Ok(line),
                Ok(line) => overhear(&line),
                Err(RecvTimeoutError::Timeout) => {
                    self.process.kill().ok();
                    return Err(
                        self.failure(&format!("did not say `{answer}` within {:.1} s", (time + GRACE).as_secs_f64()))
                    );
                }
                Err(RecvTimeoutError::Disconnected) => {
                    return Err(self.failure(&format!("quit before it said `{answer}`")));
                }
            }
        }
    }

    fn failure(&self, what: &str) -> RunError {
        let problem = format!("the engine `{}` {what}", self.program);
        DeviceError::new(problem, "check that it is a working UCI engine, or choose another player").into()
    }
}

impl Drop for Engine {
    fn drop(&mut self) {
        self.process.kill().ok();
        self.process.wait().ok();
    }
}
