//! One suite for the protocol, run on the simulated controller and on our firmware on an emulated chip.

use std::sync::OnceLock;

use super::Sketch;
use crate::{
    base::units::{Mm, Ratio, Seconds, dice},
    control::{
        command::{Command, Millis, Ramp},
        protocol::{FromDevice, Halt, Host, Lines, Make, Noise, State, ToDevice},
    },
    games::Slot,
    model::Pulse,
    session::Setup,
    sim::{
        chip::{Chip, Firmware},
        hand::{Gesture, Hand},
        mcu::{Mcu, ModelMcu},
        plant::{Coils, PinDriver, Pins, Plant, Senses, TICK},
    },
    testing::has_tool,
};

const STEP_DIR: [&str; 2] = [
    r#"wiring.x=StepDir(step: "D22", direction: "D23", enable: "!D24", microsteps: 8)"#,
    r#"wiring.y=StepDir(step: "D26", direction: "!D27", enable: "!D24", microsteps: 2)"#,
];
const RAMP: Ramp = Ramp { cruise: 600, exit: 0, acceleration: 4000 };
const HOME: Command = Command::Home { ramp: Ramp { cruise: 300, ..RAMP }, limit: 5000 };
const SUCK: Command = Command::Suction { pump: true, valve: true };

struct ControllerBench {
    mcu: Box<dyn Mcu>,
    plant: Plant,
    lines: Lines,
    heard: Vec<FromDevice>,
}

impl ControllerBench {
    fn by_hand(&mut self, gesture: &Gesture) {
        let mut hand = Hand::default();
        hand.begin(gesture, &self.plant).unwrap();
        hand.work(&mut self.plant);
    }

    fn now(&self) -> Seconds {
        self.plant.snapshot().time
    }

    fn send_raw(&mut self, bytes: &[u8]) {
        self.mcu.receive(bytes, self.now());
    }

    fn send(&mut self, message: ToDevice) {
        self.send_raw(message.encode().as_bytes());
    }

    fn tick(&mut self) -> Vec<Vec<u8>> {
        let now = self.now();
        let mut lines = Vec::new();
        self.mcu.tick(&mut self.plant, now).unwrap();
        self.lines.feed(&self.mcu.take_sent(), |line| lines.push(line.to_vec()));
        self.heard.extend(lines.iter().filter_map(|line| FromDevice::decode(line)));
        lines
    }

    fn silent_for(&mut self, seconds: f64) -> State {
        let end = self.now() + Seconds(seconds);
        while self.now() < end {
            self.tick();
        }
        let state = |message: &FromDevice| if let FromDevice::State(state) = message { Some(*state) } else { None };
        self.heard.iter().rev().find_map(state).unwrap()
    }

    /// Lets time pass with the watchdog fed.
    fn after(&mut self, seconds: f64) -> State {
        let rounds = (seconds / 0.5).ceil();
        (0..rounds as u32).fold(self.silent_for(0.0), |_, _| {
            self.send(ToDevice::Ping);
            self.silent_for(seconds / rounds)
        })
    }

    /// Opens a session and sends it these commands.
    fn open(&mut self, session: u16, commands: &[Command]) {
        self.send(ToDevice::Open { session });
        (1..).zip(commands).for_each(|(number, &command)| self.send(ToDevice::Numbered(number, command)));
    }
}

const ARM: &str = "tictactoe";
const GANTRY: &str = "chess";
const PLOTTER: &str = "chess-plotter";
const SCENES: [&str; 3] = [ARM, GANTRY, PLOTTER];

fn build(setup: &Setup) -> Firmware {
    let board = setup.scene.netlist().unwrap().board;
    let built = Sketch::controller(&setup.scene, setup.at_rest()).unwrap().build(board).unwrap();
    Firmware { files: Default::default(), image: built.image, netlist: setup.scene.netlist().unwrap().clone() }
}

/// Runs `case` on both controllers of a robot, a second after power-up.
fn on_both(scene: &str, overrides: &[&str], case: impl Fn(&mut ControllerBench)) {
    static BUILT_IN: [OnceLock<Firmware>; SCENES.len()] = [const { OnceLock::new() }; SCENES.len()];
    let setup = Setup::built_in(scene, overrides);
    let mut brains: Vec<(&str, Box<dyn Mcu>)> = vec![("model", Box::new(ModelMcu::new(&setup.scene, setup.at_rest())))];
    if has_tool("arduino-builder") {
        let shared =
            || BUILT_IN[SCENES.iter().position(|known| *known == scene).unwrap()].get_or_init(|| build(&setup)).clone();
        let firmware = if overrides.is_empty() { shared() } else { build(&setup) };
        brains.push(("firmware", Box::new(Chip::start(&firmware, &setup.scene, setup.at_rest()).unwrap())));
    }
    for (name, mcu) in brains {
        eprintln!("{scene}: the {name}");
        let plant = Plant::new(&setup.scene, &setup.scene.table.start_layout(), Pins::from(setup.at_rest()));
        let mut bench = ControllerBench { mcu, plant, lines: Lines::default(), heard: Vec::new() };
        bench.silent_for(1.0);
        case(&mut bench);
    }
}

fn on_all(case: impl Fn(&mut ControllerBench)) {
    SCENES.into_iter().for_each(|robot| on_both(robot, &[], &case));
}

fn wait(millis: u16) -> Command {
    Command::Wait(Millis(millis))
}

fn servos(to: [u16; 3], over: u16) -> Command {
    Command::Servos { to: to.map(Pulse).into(), over: [Millis(over); 3].into() }
}

fn steps(to: [i32; 2]) -> Command {
    Command::Steps { to: to.into(), ramp: RAMP }
}

#[test]
fn it_reports_fifty_times_a_second_from_boot_and_says_who_it_is() {
    on_all(|bench| {
        assert!((48..=50).contains(&bench.heard.len()), "{}", bench.heard.len());
        bench.send(ToDevice::Hello);
        let state = bench.after(0.1);
        assert!(state.session == 0 && state.report.is_settled && state.report.clock.abs_diff(1100) <= 30);
        // Only a Z axis needs more than the first version of the protocol.
        let version =
            if bench.plant.scene().mechanism.can_lift() && bench.plant.scene().gantry().is_some() { 3 } else { 1 };
        let robot = bench.plant.scene().mechanism.name();
        assert!(bench.heard.contains(&FromDevice::Identity { version, robot, queue: 8 }));
    });
}

#[test]
fn only_the_next_number_is_accepted_in_a_session_with_room() {
    on_all(|bench| {
        bench.send(ToDevice::Numbered(1, wait(1)));
        assert_eq!(bench.after(0.1).accepted, 0);
        bench.open(7, &[wait(300)]);
        [1, 3].into_iter().for_each(|number| bench.send(ToDevice::Numbered(number, wait(1))));
        assert_eq!(bench.after(0.1).accepted, 1);
        bench.open(7, &[wait(1); 10]);
        let full = bench.after(0.1);
        assert_eq!((full.session, full.accepted, full.finished, full.report.is_settled), (7, 8, 0, false));
        let done = bench.after(0.3);
        assert_eq!((done.accepted, done.finished, done.report.is_settled), (8, 8, true));
    });
}

#[test]
fn damaged_and_senseless_lines_are_ignored() {
    on_all(|bench| {
        bench.open(1, &[]);
        bench.send_raw(ToDevice::Numbered(1, wait(5)).encode().replace("T 5", "T 6").as_bytes());
        for body in [
            "1 WAIT",
            "1 WAIT 5 5",
            "1 WAIT 65536",
            "1 WAIT -1",
            "1 AIR 2 0",
            "1  WAIT 5",
            "1 DANCE",
            "STOP now",
            "OPEN 0",
            "65537 WAIT 5",
        ] {
            let crc = crc::Crc::<u16>::new(&crc::CRC_16_IBM_3740).checksum(body.as_bytes());
            bench.send_raw(format!("{body}*{crc:04X}\n").as_bytes());
        }
        bench.send_raw(&[&(0..=255).collect::<Vec<u8>>()[..], &[b'x'; 400], b"\r\n"].concat());
        let state = bench.after(0.3);
        assert_eq!((state.accepted, state.halt), (0, None));
        bench.send(ToDevice::Numbered(1, wait(5)));
        assert_eq!(bench.after(0.1).finished, 1);
    });
}

#[test]
fn each_command_runs_once_over_a_link_that_loses_and_corrupts() {
    on_all(|bench| {
        let mut host = Host::new(Make::of(bench.plant.scene()), 9);
        let [mut down, mut up] =
            [0, 1].map(|stream| Noise::new(Ratio(0.1), Ratio(0.1), Seconds(0.005), dice(1, stream)));
        (0..150).for_each(|_| host.send(wait(10)));
        let mut finished = 0;
        let mut lines = Lines::default();
        while finished < 150 {
            let now = bench.now();
            assert!(host.broken().is_none() && now < Seconds(60.0));
            host.speak(now).into_iter().for_each(|line| down.put(line.encode().into_bytes(), now));
            std::iter::from_fn(|| down.take(now)).for_each(|bytes| bench.send_raw(&bytes));
            bench.tick().into_iter().for_each(|line| up.put([&line[..], b"\n"].concat(), now));
            while let Some(bytes) = up.take(now) {
                lines.feed(&bytes, |line| finished = host.hear(line, now).map_or(finished, |state| state.finished));
            }
        }
        assert_eq!(bench.after(0.3).accepted, 150);
    });
}

#[test]
fn stop_and_the_watchdog_halt_mid_move_and_switch_off_until_the_next_session() {
    for (robot, commands) in [
        (ARM, &[SUCK, servos([2000, 1500, 1200], 20_000)][..]),
        (
            GANTRY,
            &[HOME, Command::Magnet(true), Command::Steps { to: [3000, 0].into(), ramp: Ramp { cruise: 100, ..RAMP } }],
        ),
    ] {
        for why in [Halt::Stopped, Halt::Watchdog] {
            on_both(robot, &[], |bench| {
                let is_live = |bench: &ControllerBench| bench.mcu.outputs().pump || bench.mcu.outputs().magnet;
                bench.open(1, commands);
                bench.after(2.0);
                bench.send(ToDevice::Ping);
                assert!(bench.silent_for(0.9).halt.is_none() && is_live(bench));
                bench.send_raw(
                    if why == Halt::Stopped { ToDevice::Stop.encode() } else { "PING*0000\n".to_owned() }.as_bytes(),
                );
                bench.silent_for(if why == Halt::Stopped { 0.01 } else { 0.12 });
                assert!(!is_live(bench) && bench.mcu.outputs().valve == (robot == ARM));

                let halted = bench.after(0.3);
                let place = bench.plant.snapshot().machine.tip;
                bench.send(ToDevice::Numbered(halted.accepted + 1, wait(1)));
                let later = bench.after(0.5);
                assert_eq!((later.halt, later.accepted, later.report.is_homed), (Some(why), halted.accepted, false));
                assert!(bench.plant.snapshot().machine.tip.distance(place) < Mm(0.1));
                bench.open(2, &[wait(1)]);
                assert!(matches!(bench.after(0.1), State { halt: None, finished: 1, .. }));
            });
        }
    }
}

#[test]
fn unsafe_commands_are_refused() {
    let arm =
        [&[servos([1500, 2300, 1200], 0)][..], &[servos([500, 1500, 1200], 0)], &[HOME], &[Command::Magnet(true)]];
    let short_home = Command::Home { ramp: RAMP, limit: 5 };
    let gantry = [&[short_home][..], &[steps([10, 10])], &[HOME, steps([-1, 0])], &[HOME, steps([0, 2400])], &[SUCK]];
    for (robot, cases) in [(ARM, &arm[..]), (GANTRY, &gantry)] {
        on_both(robot, &[], |bench| {
            for (session, commands) in (1..).zip(cases) {
                bench.open(session, commands);
                assert_eq!(bench.after(0.5).halt, Some(Halt::Refused), "{commands:?}");
            }
        });
    }
}

#[test]
fn a_reboot_forgets_the_session_and_switches_off() {
    on_both(ARM, &[], |bench| {
        bench.open(5, &[SUCK]);
        assert!(bench.after(0.1).report.outputs.pump);
        bench.mcu.reboot(bench.now());
        assert!(bench.silent_for(1.2).session == 0 && !bench.mcu.outputs().pump);
    });
}

#[test]
fn servos_start_parked_ramp_evenly_and_are_exact_to_the_microsecond() {
    on_both(ARM, &[], |bench| {
        let parked = Setup::built_in("tictactoe", &[]).at_rest().servos;
        assert_eq!(bench.mcu.outputs().servos, parked);
        bench.open(1, &[servos([parked[0].0 + 400, 1501, 1203], 1000)]);
        bench.after(0.5);
        assert!(bench.mcu.outputs().servos[0].0.abs_diff(parked[0].0 + 200) <= 15);
        bench.after(0.6);
        for _ in 0..50 {
            bench.after(0.02);
            assert_eq!(bench.mcu.outputs().servos, [parked[0].0 + 400, 1501, 1203].map(Pulse));
        }
    });
}

#[test]
fn every_key_is_counted_once() {
    on_both(ARM, &[], |bench| {
        for key in 0..12 {
            bench.by_hand(&Gesture::Hold(key));
            let keys = bench.after(0.08).report.keys;
            assert_eq!((keys.held, keys.presses, keys.last), (1 << key, key + 1, key));
            bench.by_hand(&Gesture::Release);
            assert_eq!(bench.after(0.08).report.keys.held, 0);
        }
    });
}

#[test]
fn the_carriage_homes_and_lands_on_its_step_with_either_driver() {
    for overrides in [&[][..], &STEP_DIR] {
        on_both(GANTRY, overrides, |bench| {
            bench.open(1, &[HOME, steps([900, 300]), steps([500, 600])]);
            let state = bench.after(4.5);
            assert_eq!(
                (state.finished, state.report.is_homed, state.report.outputs.steps),
                (3, true, [500, 600].into())
            );
            let scene = bench.plant.scene().gantry().unwrap();
            let travel = scene.drawn_map.travel_to(bench.plant.snapshot().machine.tip).0;
            assert!(travel.distance([100.0, 120.0].into()) < 0.6, "{travel}");
        });
    }
}

#[test]
fn a_move_with_none_queued_behind_it_brakes_to_a_stop() {
    on_both(GANTRY, &[], |bench| {
        let hurried =
            Command::Steps { to: [1000, 0].into(), ramp: Ramp { cruise: 1000, exit: 1000, acceleration: 1000 } };
        bench.open(1, &[HOME]);
        bench.after(1.5);
        bench.send(ToDevice::Numbered(2, hurried));
        // At full speed throughout its second half, it would have arrived after 1.5 s.
        assert_eq!((bench.after(1.7).finished, bench.after(0.5).finished), (1, 2));
    });
}

#[test]
fn the_reeds_show_the_board_with_the_diodes_either_way_round() {
    for overrides in [&[][..], &["wiring.cathodes=Files"]] {
        on_both(GANTRY, overrides, |bench| {
            let knight = bench.plant.piece_on(&Slot::new("g1")).unwrap();
            let f3 = bench.plant.slots()[&Slot::new("f3")];
            Hand::default().place(knight, f3, &mut bench.plant);
            assert_eq!(bench.after(0.1).report.reeds, 0xFFFF_0000_0020_FFBF);
        });
    }
}

#[test]
fn a_magnet_left_on_is_switched_off() {
    on_both(GANTRY, &[], |bench| {
        bench.open(1, &[Command::Magnet(true)]);
        assert!(bench.after(59.0).halt.is_none() && bench.mcu.outputs().magnet);
        assert!(bench.after(1.5).halt == Some(Halt::Refused) && !bench.mcu.outputs().magnet);
    });
}

#[test]
fn the_valve_goes_off_once_the_host_has_gone() {
    on_both(ARM, &[], |bench| {
        bench.open(1, &[SUCK]);
        bench.after(1.0);
        bench.silent_for(2.5);
        assert!(bench.mcu.outputs().valve);
        bench.silent_for(1.0);
        assert!(!bench.mcu.outputs().valve);
    });
}

#[test]
fn an_l298n_rests_its_coils_and_loses_no_step_by_it() {
    if !has_tool("arduino-builder") {
        return;
    }
    let setup = Setup::built_in("chess", &[]);
    let mut plant = Plant::new(&setup.scene, &Vec::new(), Pins::default());
    let mut chip = Chip::start(&build(&setup), &setup.scene, setup.at_rest()).unwrap();
    let mut coils_after = |seconds: f64, lines: &[ToDevice]| {
        for tick in 0..(seconds / TICK.0) as u32 {
            let due = if tick == 0 {
                lines
            } else if tick % 100 == 0 {
                &[ToDevice::Ping][..]
            } else {
                &[]
            };
            due.iter().for_each(|line| chip.receive(line.encode().as_bytes(), Seconds(0.0)));
            chip.tick(&mut plant, Seconds(0.0)).unwrap();
        }
        (chip.drive(Seconds(0.0), Senses::default()).coils, plant.snapshot().machine.tip)
    };
    coils_after(0.2, &[]);
    coils_after(1.5, &[ToDevice::Open { session: 1 }, ToDevice::Numbered(1, HOME)]);
    let (held, place) = coils_after(2.0, &[ToDevice::Numbered(2, steps([301, 203]))]);
    assert!(!held[..2].contains(&Coils::default()));
    assert_eq!(coils_after(2.0, &[]).0, [Coils::default(); 3]);
    coils_after(4.0, &[ToDevice::Numbered(3, steps([100, 100]))]);
    let (_, again) = coils_after(1.5, &[ToDevice::Numbered(4, steps([301, 203]))]);
    assert!(again.distance(place) < Mm(0.1), "{}", again.distance(place));
}
