use std::collections::VecDeque;

use proptest::prelude::*;

use super::*;
use crate::{
    base::units::{Ratio, Seconds, dice},
    control::command::{Command, Keys, Millis, Outputs, Ramp, Report},
    model::{MechanismName, Pulse},
    session::Setup,
    testing::seeded,
};

const ARM: Make = Make { robot: MechanismName::ARM, version: 1, servos: 3, axes: 0, has_valve: true };

/// Both ends over a bad link, in virtual time. The controller finishes one command every 10 ms.
struct Pair {
    host: Host,
    endpoint: Endpoint,
    /// Towards the controller, and back.
    wires: [(Noise, Lines); 2],
    queue: VecDeque<Command>,
    done: Vec<Command>,
    halts: usize,
    clock: u32,
}

impl Pair {
    fn new(fault_rate: f64, delay: f64) -> Self {
        let wire = |stream| {
            (Noise::new(Ratio(fault_rate), Ratio(fault_rate), Seconds(delay), dice(1, stream)), Lines::default())
        };
        let host = Host::new(ARM, 7);
        let endpoint = Endpoint::new(ARM);
        let mut pair = Self {
            host,
            endpoint,
            wires: [wire(0), wire(1)],
            queue: VecDeque::new(),
            done: Vec::new(),
            halts: 0,
            clock: 0,
        };
        pair.run(1.0, [true; 2]);
        assert!(pair.host.is_ready());
        pair
    }

    fn run(&mut self, seconds: f64, [is_up, is_down]: [bool; 2]) {
        for _ in 0..(seconds * 100.0) as u32 {
            self.clock += 10;
            let now = Seconds(f64::from(self.clock) / 1000.0);
            let [(up, to_device), (down, to_host)] = &mut self.wires;
            let spoken = self.host.speak(now);
            if is_up {
                spoken.iter().for_each(|line| up.put(line.encode().into_bytes(), now));
            }
            let mut orders = Vec::from_iter(self.endpoint.watch(now));
            while let Some(bytes) = up.take(now) {
                to_device.feed(&bytes, |line| {
                    orders.extend(self.endpoint.hear(line, now, |command| command != Command::Magnet(true)))
                });
            }
            for order in orders {
                match order {
                    EndpointOrder::Identify => down.put(self.endpoint.identity().encode().into_bytes(), now),
                    EndpointOrder::Enqueue(command) => self.queue.push_back(command),
                    EndpointOrder::Halt => {
                        self.queue.clear();
                        self.halts += 1;
                    }
                }
            }
            self.done.extend(self.queue.pop_front());
            self.endpoint.set_pending(self.queue.len());
            if is_down && self.clock.is_multiple_of(20) {
                down.put(
                    self.endpoint
                        .state(Report {
                            outputs: Outputs { servos: [Pulse(1500); 3].into(), ..Outputs::default() },
                            ..Report::default()
                        })
                        .encode()
                        .into_bytes(),
                    now,
                );
            }
            while let Some(bytes) = down.take(now) {
                to_host.feed(&bytes, |line| _ = self.host.hear(line, now));
            }
        }
    }

    fn send(&mut self, count: u32) -> Vec<Command> {
        let commands: Vec<Command> = (0..count).map(|index| Command::Wait(Millis((index % 60_000) as u16))).collect();
        commands.iter().for_each(|&command| self.host.send(command));
        commands
    }
}

#[test]
fn ten_thousand_commands_cross_a_bad_link_exactly_once() {
    let mut pair = Pair::new(0.05, 0.1);
    let sent = pair.send(10_000);
    pair.run(600.0, [true; 2]);
    assert!(pair.host.is_ready() && pair.done == sent, "{} done, {:?}", pair.done.len(), pair.host.broken());
}

#[test]
fn the_numbers_wrap_round() {
    let mut pair = Pair::new(0.0, 0.0);
    let sent = pair.send(66_000);
    pair.run(700.0, [true; 2]);
    assert!(pair.done == sent);
}

#[test]
fn a_stop_overtakes_the_queue_and_nothing_is_resent_afterwards() {
    let mut pair = Pair::new(0.0, 0.0);
    pair.send(100);
    pair.run(0.1, [true; 2]);
    let done = pair.done.len();
    pair.host.abandon(Break::Stopped);
    pair.run(1.0, [true; 2]);
    pair.host.reopen();
    pair.run(1.0, [true; 2]);
    assert_eq!((pair.done.len(), pair.host.is_ready()), (done, true));
}

#[test]
fn a_new_host_does_not_take_over_the_halted_session_of_the_last() {
    for ticks in 10..14 {
        let mut pair = Pair::new(0.0, 0.0);
        pair.host.abandon(Break::Stopped);
        pair.run(f64::from(ticks) / 100.0, [true; 2]);
        pair.host = Host::new(ARM, pair.host.session());
        pair.run(1.0, [true; 2]);
        assert!(pair.host.is_ready(), "{:?}", pair.host.broken());
    }
}

#[test]
fn each_way_of_breaking_is_noticed_in_time() {
    let mut silent = Pair::new(0.0, 0.0);
    silent.run(0.7, [true, false]);
    assert!(silent.host.broken() == Some(Break::Silent) && silent.halts > 0);

    let mut unheard = Pair::new(0.0, 0.0);
    unheard.run(0.8, [false, true]);
    assert_eq!(unheard.halts, 0);
    unheard.run(0.3, [false, true]);
    assert_eq!((unheard.host.broken(), unheard.halts), (Some(Break::Unheard), 1));

    let mut rebooted = Pair::new(0.0, 0.0);
    rebooted.endpoint = Endpoint::new(ARM);
    rebooted.send(3);
    rebooted.run(1.0, [true; 2]);
    assert_eq!((rebooted.host.broken(), rebooted.done.len()), (Some(Break::Rebooted), 0));

    let mut refused = Pair::new(0.0, 0.0);
    refused.host.send(Command::Magnet(true));
    refused.send(3);
    refused.run(1.0, [true; 2]);
    assert_eq!((refused.host.broken(), refused.done.len()), (Some(Break::Refused), 0));
}

#[test]
fn a_silent_controller_is_told_to_stop_and_then_left_to_boot() {
    let mut pair = Pair::new(0.0, 0.0);
    pair.run(1.0, [true, false]);
    let halts = pair.halts;
    pair.run(20.0, [true, false]);
    assert!(halts > 0 && pair.halts == halts);
    pair.run(0.2, [true; 2]);
    assert!(pair.halts > halts);
}

#[test]
fn lines_are_as_documented_and_fit_an_uno() {
    assert_eq!(frame::seal("123456789"), "123456789*29B1\n");
    let ramp = Ramp { cruise: u16::MAX, exit: u16::MAX, acceleration: 9_999_999 };
    for command in [
        Command::Servos { to: [Pulse(2400); 3].into(), over: [Millis(u16::MAX); 3].into() },
        Command::Steps { to: [999_999; 2].into(), ramp },
    ] {
        let message = ToDevice::Numbered(u16::MAX, command);
        let line = ToDevice::Numbered(u16::MAX, command).encode();
        assert!(line.len() < 64);
        assert_eq!(ToDevice::decode(line.trim().as_bytes()), Some(message));
    }
    let outputs =
        Outputs { servos: [1472, 1300, 1100].map(Pulse).into(), pump: true, valve: true, ..Outputs::default() };
    let report = Report { clock: 5120, outputs, keys: Keys { held: 0x10, presses: 3, last: 4 }, ..Report::default() };
    let state = FromDevice::State(State {
        robot: MechanismName::ARM,
        session: 7,
        accepted: 9,
        finished: 4,
        halt: None,
        report,
    });
    assert!(state.encode().starts_with("ARM 5120 7 9 4 PV 1472 1300 1100 10 3 4*"));
    assert_eq!(FromDevice::decode(state.encode().trim().as_bytes()), Some(state));
}

#[test]
fn version_2_carries_two_to_six_servos_and_version_1_ignores_them() {
    let six = Command::Servos { to: [Pulse(2500); 6].into(), over: [Millis(u16::MAX); 6].into() };
    let line = ToDevice::Numbered(1, six).encode();
    assert!(line.len() + 4 < 96);
    for (make, order) in [(Make { version: 2, servos: 6, ..ARM }, Some(EndpointOrder::Enqueue(six))), (ARM, None)] {
        let mut endpoint = Endpoint::new(make);
        let mut hear = |line: &str| endpoint.hear(line.trim().as_bytes(), Seconds(0.0), |_| true);
        hear(&ToDevice::Open { session: 1 }.encode());
        assert_eq!(hear(&line), order);
    }
    let decode = |body| FromDevice::decode(frame::seal(body).trim().as_bytes());
    let Some(FromDevice::State(state)) = decode("ARMS 4 5120 7 9 4 M 1472 1300 1100 900 0 3 4") else {
        panic!("no state")
    };
    assert!(state.report.outputs.servos == [1472, 1300, 1100, 900].map(Pulse) && state.report.keys.last == 4);
    assert_eq!(decode("ARMS 9 5120 7 9 4 M 1 2 3 4 5 6 7 8 9 0 3 4"), None);

    let mut host = Host::new(Make { version: 2, ..ARM }, 1);
    host.hear(frame::seal("ID boardtwin 1 arm 8").trim().as_bytes(), Seconds(0.0));
    assert_eq!(host.broken(), Some(Break::OldVersion(1)));
}

#[test]
fn a_template_takes_degrees_microseconds_and_lines_of_the_tools_own() {
    let lines = |sketch: &str| {
        let scene = Setup::built_in("tictactoe", &[sketch]).scene;
        let template =
            template::Template { spec: scene.sketch().unwrap().clone(), channels: scene.servo_channels.clone() };
        let outputs = Outputs { servos: [1472, 1013, 1781].map(Pulse).into(), pump: true, ..Outputs::default() };
        format!("{} {:?}", template.line(outputs), template.tool_line(outputs))
    };
    assert_eq!(lines(r#"sketch=(line: "<{base},{shoulder},{elbow},{pump}>")"#), "<90,45,120,1> None");
    let own = r#"sketch=(line: "{\"e\":{elbow}} M {base} {shoulder}", unit: Microseconds, grip: "ON", release: "OFF")"#;
    assert_eq!(lines(own), r#"{"e":1781} M 1472 1013 Some("ON")"#);
}

#[test]
fn sketches_print_their_angles_in_many_ways() {
    let channels = || Setup::built_in("tictactoe", &[]).scene.servo_channels.clone();
    let read = |pattern, line| {
        SketchReader::new(pattern, channels())
            .unwrap()
            .read(line)
            .map(|pulse| pulse.map_or(0, |pulse| pulse.angle().0.round() as u8))
    };
    assert_eq!(read(None, "90,45,120"), [90, 45, 120]);
    assert_eq!(read(None, "1472\t1008\t1781"), [90, 45, 120]);
    assert_eq!(read(None, "Base: 90"), [90, 0, 0]);
    assert_eq!(read(None, "spalla=45.2 GOMITO 120"), [0, 45, 120]);
    assert_eq!(read(None, "Ready in 3 s"), [0, 0, 0]);
    assert_eq!(read(Some("t={} [{elbow}|{base}]"), "t=1234 [120| 90]"), [90, 0, 120]);
    assert!(SketchReader::new(Some("angles"), channels()).is_err());
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn decoders_survive_any_bytes_in_bounded_memory(bytes in prop::collection::vec(any::<u8>(), 0..400), endless in 0..20_000_usize) {
        let mut lines = Lines::default();
        let mut heard = Vec::new();
        for chunk in [bytes, vec![b'7'; endless], format!("\n{}", ToDevice::Ping.encode()).into_bytes()] {
            lines.feed(&chunk, |line| if FromDevice::decode(line).is_none() { heard.extend(ToDevice::decode(line)); });
            prop_assert!(lines.bytes_held() <= 256);
        }
        prop_assert_eq!(heard, [ToDevice::Ping]);
    }

    #[test]
    fn firmata_finds_its_next_message_after_any_bytes(bytes in prop::collection::vec(any::<u8>(), 0..400)) {
        let mut replies = firmata::Replies::default();
        replies.feed(&bytes);
        prop_assert_eq!(replies.feed(&[0x92, 0x05, 0x01]), [firmata::FirmataReply::Port(2, 0x85)]);
    }

    #[test]
    fn a_grbl_report_has_a_sane_position_or_is_dropped(fields in "(\\|[MW]Pos:(-?[0-9.e]{1,5}|nan|inf|é|,){0,6}){0,2}") {
        let reply = grbl::GrblReply::decode(format!("<Idle{fields}>").as_bytes());
        prop_assert!(reply.is_none_or(|reply| matches!(reply, grbl::GrblReply::Status(status) if status.position.length() < 2e9)));
    }

    #[test]
    fn a_well_sealed_line_of_nonsense_never_opens_a_session(body in "(ARM|XY|ID boardtwin|[0-9]{1,6} (STEP|SERVO|AIR))( (-?[0-9]{1,11}|[A-Z-]{1,3})){0,12}") {
        let mut host = Host::new(ARM, 1);
        let mut endpoint = Endpoint::new(ARM);
        let line = frame::seal(&body);
        host.hear(line.trim().as_bytes(), Seconds(0.0));
        prop_assert!(!host.is_ready() && endpoint.hear(line.trim().as_bytes(), Seconds(0.0), |_| true).is_none());
    }

    #[test]
    fn no_changed_byte_gets_through(at in 0..28_usize, flip in 1..=u8::MAX) {
        let sent = ToDevice::Numbered(12, Command::Servos { to: [Pulse(1500); 3].into(), over: [Millis(250); 3].into() });
        let mut line = sent.encode().trim().as_bytes().to_vec();
        line[at] ^= flip;
        prop_assert_eq!(ToDevice::decode(&line), None);
    }
}
