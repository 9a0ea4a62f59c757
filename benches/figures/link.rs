//! How long a report takes to reach the twin.

use std::{
    io::{BufRead, BufReader, Read, Write},
    process::{Command, Stdio},
    time::{Duration, Instant},
};

use serde_json::Value;
use serialport::{SerialPort, TTYPort};

use crate::measure::PROGRAM;

const REPORTS: usize = 1000;

/// Plays a moving arm on a pseudo-terminal, and times each report until `mirror --stream` prints the twin that has followed it.
pub fn latency() {
    let (mut port, far_end) = TTYPort::pair().unwrap();
    let arguments = ["mirror", "tictactoe", "--stream", "--port", &far_end.name().unwrap()];
    let mut mirror = Command::new(PROGRAM)
        .args(arguments)
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let mut printed = BufReader::new(mirror.stdout.take().unwrap())
        .lines()
        .map(|line| serde_json::from_str::<Value>(&line.unwrap()).unwrap());
    port.set_timeout(Duration::from_millis(1)).unwrap();

    let (mut session, mut delays, mut heard) = (0, Vec::new(), [0; 4096]);
    for clock in (20..).step_by(20) {
        std::thread::sleep(Duration::from_millis(19));
        let length = port.read(&mut heard).unwrap_or(0);
        let text = String::from_utf8_lossy(&heard[..length]);
        if text.contains("HELLO") {
            send(&mut port, "ID boardtwin 1 arm 8");
        }
        let was_open = session != 0;
        session = text.split("OPEN ").nth(1).and_then(|rest| rest.split('*').next()?.parse().ok()).unwrap_or(session);
        let sent = Instant::now();
        send(
            &mut port,
            &format!(
                "ARM {clock} {session} 0 0 - {:.0} 1600 1200 0 0 0",
                1472.0 + 300.0 * (f64::from(clock) / 1000.0).sin()
            ),
        );
        if was_open {
            printed.by_ref().find(|twin| twin["clock_ms"] == clock).unwrap();
            delays.push(sent.elapsed());
        }
        if delays.len() == REPORTS {
            break;
        }
    }
    mirror.kill().unwrap();
    mirror.wait().unwrap();
    delays.sort();
    println!(
        "  {REPORTS} reports: median {:.2?}, 99th percentile {:.2?}",
        delays[REPORTS / 2],
        delays[REPORTS * 99 / 100]
    );
}

fn send(port: &mut TTYPort, body: &str) {
    let crc = crc::Crc::<u16>::new(&crc::CRC_16_IBM_3740).checksum(body.as_bytes());
    port.write_all(format!("{body}*{crc:04X}\n").as_bytes()).unwrap();
}
