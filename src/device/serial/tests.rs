//! The link's thread, on a wire that misbehaves.

use std::{
    collections::VecDeque,
    io::{
        Read, Write, {self},
    },
    sync::{Arc, Mutex},
    time::{Duration, Instant},
};

use super::{Dialect, foreign::Interpreter, link::Link, parting::close_all_links};
use crate::{
    base::lock,
    control::{
        command::Command,
        protocol::{Host, Make},
    },
    device::{StopButton, port::Outbox},
    session::Setup,
};

const PUMP: u8 = 7;
const VALVE: u8 = 8;

/// Just enough of a Firmata board: it tells its version, and keeps the levels that it is given.
#[derive(Default)]
struct FakeBoard {
    heard: Vec<u8>,
    answers: VecDeque<u8>,
    levels: [u8; 20],
    panics_on_read: bool,
}

#[derive(Clone, Default)]
struct FakeWire(Arc<Mutex<FakeBoard>>);

impl Read for FakeWire {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        std::thread::sleep(Duration::from_millis(1));
        let mut board = lock(&self.0);
        assert!(!board.panics_on_read, "a fault in the link's own thread");
        if board.answers.is_empty() { Err(io::ErrorKind::TimedOut.into()) } else { board.answers.read(buffer) }
    }
}

impl Write for FakeWire {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let mut board = lock(&self.0);
        for &byte in bytes {
            board.heard.push(byte);
            match board.heard[..] {
                [.., 0xF9] => board.answers.extend([0xF9, 2, 5]),
                [.., 0xF5, pin, level] => board.levels[usize::from(pin)] = level,
                _ => {}
            }
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl FakeWire {
    #[track_caller]
    fn await_air(&self, level: u8) {
        let started = Instant::now();
        while [PUMP, VALVE].iter().any(|&pin| lock(&self.0).levels[usize::from(pin)] != level) {
            assert!(started.elapsed() < Duration::from_secs(30), "pump and valve never went to {level}");
            std::thread::sleep(Duration::from_millis(2));
        }
    }
}

fn sucking(wire: &FakeWire) -> Link {
    let setup = Setup::built_in("tictactoe", &[]);
    let interpreter = Interpreter::new(Dialect::Firmata, &setup.scene, setup.at_rest()).unwrap();
    let link =
        Link::over(wire.clone(), ("wire", 0), Host::new(Make::of(&setup.scene), 1), interpreter, StopButton::default());
    link.wait(Duration::from_secs(30), |shared| shared.host.is_ready())
        .host
        .send(Command::Suction { pump: true, valve: true });
    wire.await_air(1);
    link
}

#[test]
fn a_panic_on_any_thread_switches_pump_and_valve_off() {
    // On another thread, and the link is never dropped.
    let wire = FakeWire::default();
    std::mem::forget(sucking(&wire));
    close_all_links();
    wire.await_air(0);

    let wire = FakeWire::default();
    let _link = sucking(&wire);
    lock(&wire.0).panics_on_read = true;
    wire.await_air(0);
}

/// Takes bytes in turn as Linux and as Windows do when a write times out, and then three at most.
#[derive(Default)]
struct SlowPort {
    taken: Vec<u8>,
    calls: usize,
}

impl Write for SlowPort {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.calls += 1;
        match self.calls % 3 {
            0 => Err(io::ErrorKind::TimedOut.into()),
            1 => Ok(0),
            _ => self.taken.write(&bytes[..bytes.len().min(3)]),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[test]
fn a_write_that_times_out_loses_nothing() {
    let mut outbox = Outbox::default();
    let mut port = SlowPort::default();
    for line in ["G1 X10 Y20\n", "M8\n", "G4 P0\n"] {
        outbox.send(&mut port, line.as_bytes()).unwrap();
    }
    while !outbox.is_empty() {
        outbox.send(&mut port, &[]).unwrap();
    }
    assert_eq!(port.taken, b"G1 X10 Y20\nM8\nG4 P0\n");
}
