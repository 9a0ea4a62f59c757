//! How long a bus servo's reading takes to reach the twin.

use std::{
    io::{BufRead, BufReader, Read, Write},
    process::{Command, Stdio},
    sync::mpsc,
    time::{Duration, Instant},
};

use serde_json::Value;
use serialport::{SerialPort, TTYPort};

use crate::measure::PROGRAM;

const READINGS: usize = 1000;
/// Instructions and registers of a Feetech STS.
const READ: u8 = 2;
const SYNC_READ: u8 = 0x82;
const POSITION: usize = 56;
/// The base's first reading. Each later one is a step further, so that the mirror's lines can be told apart.
const FIRST_STEP: usize = 1500;

/// Plays six limp servos, of which a hand turns the first. It times each reading until `mirror --stream` prints the twin
/// that has followed it.
pub fn latency() {
    let (mut port, far_end) = TTYPort::pair().unwrap();
    port.set_timeout(Duration::from_secs(10)).unwrap();
    let mut command = Command::new(PROGRAM);
    command.args(["mirror", "tictactoe-so101", "--stream", "--port", &far_end.name().unwrap()]);
    let mut mirror = command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let lines = BufReader::new(mirror.stdout.take().unwrap()).lines().map_while(Result::ok);
    let (sender, printed) = mpsc::channel();
    std::thread::spawn(move || lines.map(|line| (Instant::now(), line)).try_for_each(|line| sender.send(line)));

    let mut registers = at_rest();
    let mut sent_at = Vec::new();
    while sent_at.len() < READINGS {
        let (id, instruction, data) = next_request(&mut port);
        let ids = match instruction {
            READ => vec![id],
            SYNC_READ => data[2..].to_vec(),
            _ => continue,
        };
        let run = usize::from(data[0])..usize::from(data[0] + data[1]);
        registers[POSITION..][..2].copy_from_slice(&((FIRST_STEP + sent_at.len()) as u16).to_le_bytes());
        let at_rest = at_rest();
        let answer = |&id: &u8| packet(id, &if id == 1 { registers } else { at_rest }[run.clone()]);
        let answers: Vec<u8> = ids.iter().flat_map(answer).collect();
        sent_at.extend(run.contains(&POSITION).then(Instant::now));
        port.write_all(&answers).unwrap();
    }
    mirror.kill().unwrap();
    mirror.wait().unwrap();

    let delay = |(at, line): (Instant, String)| {
        let degrees = serde_json::from_str::<Value>(&line).ok()?["sensed"]["joint_positions"][0].as_f64()?;
        let step = (2048.0 + degrees * 4096.0 / 360.0).round() as usize;
        Some(at - sent_at[step - FIRST_STEP])
    };
    let mut delays: Vec<Duration> = printed.into_iter().filter_map(delay).collect();
    delays.sort();
    let [median, slow] = [50, 99].map(|percent| delays[delays.len() * percent / 100]);
    println!("  {} of {READINGS} readings: median {median:.2?}, 99th percentile {slow:.2?}", delays.len());
}

/// The registers of a calibrated servo in the middle of its range, at 12 V and 30 °C.
fn at_rest() -> [u8; 128] {
    let mut registers = [0; 128];
    for (address, word) in [(3, 777_u16), (9, 700), (11, 3396), (POSITION, 2048)] {
        registers[address..][..2].copy_from_slice(&word.to_le_bytes());
    }
    for (address, byte) in [(13, 70), (14, 140), (15, 40), (21, 16), (62, 120), (63, 30)] {
        registers[address] = byte;
    }
    registers
}

fn next_request(port: &mut TTYPort) -> (u8, u8, Vec<u8>) {
    let mut head = [0; 5];
    port.read_exact(&mut head).unwrap();
    let [_, _, id, length, instruction] = head;
    let mut data = vec![0; usize::from(length) - 1];
    port.read_exact(&mut data).unwrap();
    data.pop();
    (id, instruction, data)
}

fn packet(id: u8, data: &[u8]) -> Vec<u8> {
    let body = [&[id, data.len() as u8 + 2, 0], data].concat();
    let checksum = !body.iter().fold(0_u8, |sum, &byte| sum.wrapping_add(byte));
    [&[0xFF, 0xFF], &body[..], &[checksum]].concat()
}
