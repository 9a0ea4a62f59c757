use std::{collections::VecDeque, fs};

use glam::{DVec2, DVec3};
use serialport::SerialPort;

use super::{Board, Double};
use crate::{
    link::Talker,
    program::{Run, command, finish},
};

const BANNER: &str = "\r\nGrbl 1.1h ['$' for help]\r\n";
const FLUIDNC: &str = "\r\nGrbl 3.9 [FluidNC v3.9.1 (wifi) '$' for help]\r\n";
const BUFFER: usize = 128;
const PLANNED_MOVES: usize = 15;

/// Its time passes only when it is polled, so a busy computer changes nothing.
#[derive(Default)]
struct Grbl {
    received: Vec<u8>,
    most_received: usize,
    /// Each goal, with its feed in mm/min.
    moves: VecDeque<(DVec3, f64)>,
    at: DVec3,
    is_held: bool,
    /// The move that follows the first drag never ends.
    freezes_after_a_drag: bool,
    is_magnet_on: bool,
    /// Where the magnet was switched.
    switched_at: Vec<DVec2>,
    /// Each line that worked the tool, with the place at which it did.
    tool_lines: Vec<(String, DVec3)>,
    has_lost_its_place: bool,
    can_home: bool,
    /// It hears nothing, and says only what is `unsaid`.
    is_booting: bool,
    /// As FluidNC does up to 3.9.4.
    skips_empty_dwells: bool,
    /// Its dwells take their time by the clock, since nobody polls it while a homing cycle is queued.
    has_real_dwells: bool,
    dwelling_since: Option<std::time::Instant>,
    lines: Vec<String>,
    /// In place of stock Grbl's, and of the usual answer to `$$`.
    banner: Option<&'static str>,
    settings: Option<&'static str>,
    unsaid: String,
    /// The answer to a line that starts so, in place of `ok`.
    complaint: Option<(&'static str, &'static str)>,
}

impl Grbl {
    fn poll(&mut self) -> String {
        let is_frozen = self.freezes_after_a_drag && self.switched_at.len() == 2;
        if let Some(&(goal, feed)) = self.moves.front()
            && !self.is_held
            && !is_frozen
        {
            self.at = self.at.move_towards(goal, feed / 60.0 * 0.05);
            self.moves.pop_front_if(|_| self.at == goal);
        }
        let state = if self.is_held { "Hold:0" } else { ["Run", "Idle"][usize::from(self.moves.is_empty())] };
        format!("<{state}|MPos:{:.3},{:.3},{:.3}|FS:0,0>\r\n", self.at.x, self.at.y, self.at.z)
    }

    /// None while the line must wait. Only a move is taken before the moves ahead of it are done.
    fn run(&mut self, line: &str) -> Option<String> {
        let word = |letter| line.split(' ').find_map(|word| word.strip_prefix(letter)?.parse::<f64>().ok());
        if self.skips_empty_dwells && line == "G4 P0" {
            return Some("ok\r\n".to_owned());
        }
        if self.moves.len() >= if word('X').is_some() { PLANNED_MOVES } else { 1 } {
            return None;
        }
        if self.has_real_dwells
            && let Some(seconds) = word('P')
        {
            if self.dwelling_since.get_or_insert_with(std::time::Instant::now).elapsed().as_secs_f64() < seconds {
                return None;
            }
            self.dwelling_since = None;
        }
        self.lines.push(line.to_owned());
        if line.starts_with('M') {
            self.tool_lines.push((line.to_owned(), self.at));
        }
        if let Some((_, complaint)) = self.complaint.filter(|(start, _)| line.starts_with(start)) {
            return Some(format!("{complaint}\r\n"));
        }
        match line {
            "$$" if let Some(settings) = self.settings => return Some(settings.replace(' ', "\r\n") + "\r\nok\r\n"),
            "$$" => {
                return Some(format!("$22={}\r\n$23=3\r\n$27=1.000\r\n$100=20.000\r\nok\r\n", u8::from(self.can_home)));
            }
            "$H" => self.at = DVec3::splat(-199.0),
            "M8" | "M9" if self.is_magnet_on != (line == "M8") => {
                self.is_magnet_on ^= true;
                self.switched_at.push(self.at.truncate());
            }
            _ => self.moves.extend(
                word('X')
                    .map(|x| (DVec3::new(x, word('Y').unwrap(), word('Z').unwrap_or(self.at.z)), word('F').unwrap())),
            ),
        }
        Some("ok\r\n".to_owned())
    }
}

impl Double for Grbl {
    fn answer(&mut self, bytes: &[u8]) -> Vec<u8> {
        if self.is_booting {
            return std::mem::take(&mut self.unsaid).into_bytes();
        }
        let mut answer = std::mem::take(&mut self.unsaid);
        for &byte in bytes {
            match byte {
                b'?' => answer += &self.poll(),
                b'!' => self.is_held = true,
                0x18 => {
                    self.has_lost_its_place |= !self.moves.is_empty() && !self.is_held;
                    (self.received, self.moves, self.is_held, self.is_magnet_on) = Default::default();
                    answer += self.banner.unwrap_or(BANNER);
                }
                _ => self.received.push(byte),
            }
            self.most_received = self.most_received.max(self.received.len());
        }
        while let Some(end) = self.received.iter().position(|&byte| byte == b'\n') {
            let line = String::from_utf8_lossy(&self.received[..end]).into_owned();
            let Some(reply) = self.run(&line) else { break };
            self.received.drain(..=end);
            answer += &reply;
        }
        answer.into_bytes()
    }
}

fn play(board: &Board<Grbl>, patience: u8) -> Talker {
    fs::write(board.folder.path().join("game.pgn"), "1. Nf3").unwrap();
    board.host(&format!("play chess-grbl --pgn game.pgn --json --yes --reconnect {patience}"))
}

/// Plays a move with nobody there to answer, and returns the status and the messages.
fn play_alone(board: &Board<Grbl>, more: &[&str]) -> Run {
    fs::write(board.folder.path().join("game.pgn"), "1. Nf3").unwrap();
    let arguments = format!("play chess-grbl --json --port {}", board.far_end.name().unwrap());
    finish(command(board.folder.path(), &arguments).args(more), "")
}

/// What the scene asks for, so that nothing is to be changed.
macro_rules! as_in_the_scene {
    ($more:literal) => {
        Some(concat!("$100=20 $101=20 $110=13200 $111=13200 $120=560 $121=560 ", $more))
    };
}

#[test]
fn it_is_recognised_and_drags_a_piece_from_either_zero_without_overflow() {
    for (can_home, zero) in [(false, 0.0), (true, -200.0)] {
        let board = Board::start(Grbl { can_home, ..Grbl::default() });
        let host = play(&board, 0);
        assert!(host.until("This is Grbl. It has no watchdog").contains("$101 from 0 to 20"));
        assert!(host.finish(0)["games"][0]["placement"].as_str().unwrap().contains("/5N2/"));
        let grbl = board.state();
        let [g1, f3] = [[494.5, 42.5], [439.5, 152.5]].map(|travel| DVec2::from(travel) + zero);
        assert!(
            matches!(grbl.switched_at[..], [on, off] if on.distance(g1) < 0.3 && off.distance(f3) < 4.0),
            "{:?}",
            grbl.switched_at
        );
        assert!((BUFFER / 2..BUFFER).contains(&grbl.most_received), "{}", grbl.most_received);
        let has_sent = |line: &str| grbl.lines.iter().any(|sent| sent == line);
        assert!(has_sent("$101=20") && !has_sent("$100=20") && has_sent("$H") == can_home);
    }
}

/// The double's end stops of X and Y are at -200, and that of Z, which is 130 mm over the board, is at -198.
#[test]
fn a_plotter_works_its_tool_at_the_height_of_the_piece() {
    let cup = "--set tool=Cup --set pieces.solid_centre=9 --set cup.diameter=6 --set motion.press=1.5";
    // The fingers reach 12 mm down a pawn of 26 mm, and a cup presses 1.5 mm into the top of a knight of 33 mm.
    for (tool, is_a_grip, height) in [("", "M3", 14.0), (cup, "M8", 31.5)] {
        let board = Board::start(Grbl { can_home: true, has_real_dwells: true, ..Grbl::default() });
        fs::write(board.folder.path().join("game.pgn"), "1. Nf3").unwrap();
        board.host(&format!("play chess-plotter {tool} --pgn game.pgn --json --yes")).finish(0);
        let g1 = DVec3::new(-200.0 + 276.0, -200.0 + 30.0, -198.0 - 130.0 + height);
        let lines = &board.state().tool_lines;
        assert!(lines.iter().any(|(line, at)| line.starts_with(is_a_grip) && at.distance(g1) < 0.2), "{lines:?}");
    }
}

#[test]
fn ctrl_c_holds_before_it_resets_and_the_magnet_goes_off() {
    let board = Board::start(Grbl::default());
    let host = play(&board, 0);
    board.until(|grbl| grbl.is_magnet_on && !grbl.moves.is_empty());
    host.signal("INT");
    host.finish(130);
    board.until(|grbl| !grbl.is_magnet_on && grbl.moves.is_empty());
    assert!(!board.state().has_lost_its_place);
}

#[test]
fn alarms_and_errors_are_put_in_plain_words() {
    for (complaint, words) in [(("G21", "ALARM:1"), "ran into an end stop"), (("$110", "error:12"), "out of its range")]
    {
        let board = Board::start(Grbl { complaint: Some(complaint), ..Grbl::default() });
        let host = play(&board, 0);
        host.until(words);
        host.finish(3);
    }
}

#[test]
fn a_reboot_during_a_break_is_noticed_with_or_without_its_banner() {
    for banner in [BANNER, ""] {
        let board = Board::start(Grbl::default());
        let host = play(&board, 30);
        board.until(|grbl| grbl.at.x > 100.0);
        board.state().is_booting = true;
        host.until("fell silent");
        *board.state() = Grbl { unsaid: banner.to_owned(), ..Grbl::default() };
        host.until("forgot the zero");
        host.finish(3);
        assert_eq!(board.state().at, DVec3::ZERO);
    }
}

#[test]
fn the_mirror_changes_no_setting() {
    let board = Board::start(Grbl::default());
    let host = board.host("mirror chess-grbl");
    host.until("This is Grbl");
    assert_eq!(board.state().lines, ["$$"]);
}

#[test]
fn sigterm_and_sighup_switch_the_magnet_off_too() {
    for signal in ["TERM", "HUP"] {
        let board = Board::start(Grbl { settings: as_in_the_scene!("$22=0"), ..Grbl::default() });
        fs::write(board.folder.path().join("game.pgn"), "1. Nf3").unwrap();
        let host = board.host("play chess-grbl --pgn game.pgn");
        board.until(|grbl| grbl.is_magnet_on && !grbl.moves.is_empty());
        host.signal(signal);
        host.finish(130);
        board.until(|grbl| !grbl.is_magnet_on && grbl.moves.is_empty());
    }
}

#[test]
fn with_no_answer_nothing_is_written_and_nothing_moves() {
    let castling = ["--opponent", "random", "--player", "random", "--fen", "4k3/8/8/8/8/8/8/R3K2R w KQ - 0 1"];
    for (settings, more, question) in [
        (None, &["--pgn", "game.pgn"][..], "Change Grbl's EEPROM for good: $101 from 0 to 20"),
        (as_in_the_scene!("$22=0"), &castling, "Set the pieces out as 4k3/8/8/8/8/8/8/R3K2R, with Q on GW1"),
        (as_in_the_scene!("$22=1 $23=0"), &["--pgn", "game.pgn"], "homes towards the corner beyond h8"),
        (
            as_in_the_scene!("$22=1 $23=3 $130=200 $131=200"),
            &["--pgn", "game.pgn"],
            "$130 from 200 to 714, $131 from 200 to 470",
        ),
    ] {
        let board = Board::start(Grbl { settings, ..Grbl::default() });
        let run = play_alone(&board, more);
        run.fails(3, "nobody answered");
        run.fails(3, question);
        assert_eq!(board.state().lines, ["$$"]);
    }
}

#[test]
fn one_bad_setting_keeps_all_from_being_written() {
    for (settings, words) in [
        ("{100: 25, 101: 0}", "`grbl.settings.101` is 0"),
        ("{100: 25, 110: -1}", "`grbl.settings.110` is -1"),
        ("{1: 256}", "cannot store 256 in $1"),
        ("{1: 25, 99: 1}", "no setting $99"),
        ("{1: 25, 20: 1}", "only with homing"),
    ] {
        let board = Board::start(Grbl::default());
        play_alone(&board, &["--pgn", "game.pgn", "--yes", "--set", &format!("grbl.settings={settings}")])
            .fails(2, words);
        assert!(board.state().lines.iter().all(|line| line == "$$"));
    }
}

#[test]
fn grblhal_and_fluidnc_are_understood() {
    let hal = "\r\nGrblHAL 1.1f ['$' or '$HELP' for help]\r\nALARM:11\r\n";
    let fluid = "\r\nGrbl 3.9 [FluidNC v3.9.1 (wifi) '$' for help]\r\nALARM:14\r\n";
    for (banner, settings) in [(hal, as_in_the_scene!("$22=5 $23=3 $27=1")), (fluid, as_in_the_scene!("$22=1 $23=3"))] {
        let board = Board::start(Grbl { banner: Some(banner), settings, ..Grbl::default() });
        play_alone(&board, &["--pgn", "game.pgn"]).json(0);
        // It homed to -199, a pull-off of 1 mm from its switches.
        assert!(board.state().switched_at[0].distance(DVec2::new(294.5, -157.5)) < 0.3, "{banner}");
    }
    let board = Board::start(Grbl { banner: Some(fluid), ..Grbl::default() });
    play_alone(&board, &["--pgn", "game.pgn", "--yes"]).fails(2, "only from its config.yaml");
    assert_eq!(board.state().lines, ["$$"]);
}

#[test]
fn a_corexy_scene_refuses_a_cartesian_grbl() {
    for (options, status) in [("[OPT:V,15,128]\r\nok", 2), ("[OPT:VC,15,128]\r\nok", 0)] {
        let board = Board::start(Grbl { complaint: Some(("$I", options)), ..Grbl::default() });
        fs::write(board.folder.path().join("game.pgn"), "1. e4").unwrap();
        let host = board.host("play chess-corexy --pgn game.pgn --yes");
        if status == 2 {
            host.until("built for a Cartesian machine");
        }
        host.finish(status);
        assert_eq!(board.state().switched_at.is_empty(), status == 2);
    }
}

fn fluidnc() -> Grbl {
    Grbl { banner: Some(FLUIDNC), settings: as_in_the_scene!("$22=0"), skips_empty_dwells: true, ..Grbl::default() }
}

#[test]
fn a_stop_in_the_last_move_of_a_program_holds_a_fluidnc() {
    let board = Board::start(Grbl { freezes_after_a_drag: true, ..fluidnc() });
    let host = play(&board, 0);
    assert!(host.until("This is Grbl").contains("FluidNC 3.9.1, which we have not tried"));
    // The magnet has been on and off again, so this is the move that parks.
    board.until(|grbl| grbl.switched_at.len() == 2 && !grbl.moves.is_empty());
    std::thread::sleep(std::time::Duration::from_millis(300));
    host.signal("INT");
    host.finish(130);
    board.until(|grbl| grbl.moves.is_empty());
    assert!(!board.state().has_lost_its_place);
}

#[test]
fn a_fluidnc_that_logs_for_long_as_it_starts_is_waited_for() {
    let board = Board::start(Grbl { is_booting: true, ..fluidnc() });
    let host = play(&board, 0);
    for _ in 0..9 {
        board.state().unsaid = "[MSG:INFO: Connecting.]\r\n".to_owned();
        std::thread::sleep(std::time::Duration::from_secs(1));
    }
    *board.state() = Grbl { unsaid: FLUIDNC.to_owned(), ..fluidnc() };
    host.finish(0);
}
