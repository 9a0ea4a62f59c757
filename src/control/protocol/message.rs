//! What the lines say.

use std::{fmt, ops::RangeInclusive, str::FromStr};

use super::{
    Make,
    frame::{seal, unseal},
    make::USUAL_SERVOS,
};
use crate::{
    base::{Channels, MAX_CHANNELS},
    control::command::{Command, Keys, Millis, Outputs, Ramp, Report},
    model::{MechanismName, Pulse},
};

const SERVO_COUNTS: RangeInclusive<usize> = 1..=MAX_CHANNELS;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ToDevice {
    Hello,
    Open { session: u16 },
    Ping,
    Stop,
    Numbered(u16, Command),
}

/// Why a controller has stopped and takes no commands until the next session.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Halt {
    Stopped,
    Watchdog,
    Refused,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct State {
    pub robot: MechanismName,
    /// Zero until a host has opened one, and so after every reboot.
    pub session: u16,
    pub accepted: u16,
    pub finished: u16,
    pub halt: Option<Halt>,
    pub report: Report,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FromDevice {
    Identity { version: u16, robot: MechanismName, queue: u16 },
    State(State),
}

/// The words of a line, read one at a time.
struct Words<'a>(std::str::Split<'a, char>);

impl Words<'_> {
    fn next<T: FromStr>(&mut self) -> Option<T> {
        self.0.next()?.parse().ok()
    }

    fn three(&mut self) -> Option<[u16; 3]> {
        Some([self.next()?, self.next()?, self.next()?])
    }

    fn switch(&mut self) -> Option<bool> {
        self.next::<u8>().filter(|&level| level <= 1).map(|level| level == 1)
    }

    fn hex(&mut self) -> Option<u64> {
        u64::from_str_radix(self.0.next()?, 16).ok()
    }
}

fn spaced(values: impl IntoIterator<Item = impl ToString>) -> String {
    values.into_iter().map(|value| value.to_string()).collect::<Vec<_>>().join(" ")
}

impl fmt::Display for Command {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Servos { to, over } => {
                write!(f, "SERVO {} {}", spaced(to.map(|pulse| pulse.0)), spaced(over.map(|time| time.0)))
            }
            Self::Suction { pump, valve } => write!(f, "AIR {} {}", u8::from(pump), u8::from(valve)),
            Self::Steps { to, ramp } => {
                write!(f, "STEP {} {} {} {}", spaced(to), ramp.cruise, ramp.exit, ramp.acceleration)
            }
            Self::Home { ramp, limit } => write!(f, "HOME {} {} {limit}", ramp.cruise, ramp.acceleration),
            Self::Magnet(is_on) => write!(f, "MAGNET {}", u8::from(is_on)),
            Self::FlippedMagnet => f.write_str("FLIP"),
            Self::Limp => f.write_str("LIMP"),
            Self::Wait(time) => write!(f, "WAIT {}", time.0),
        }
    }
}

fn command(words: &mut Words) -> Option<Command> {
    Some(match words.0.next()? {
        "SERVO" => {
            let numbers = words.0.by_ref().map(|word| word.parse::<u16>().ok()).collect::<Option<Vec<_>>>()?;
            let (to, over) = numbers.split_at(numbers.len() / 2);
            if to.len() != over.len() || !SERVO_COUNTS.contains(&to.len()) {
                return None;
            }
            Command::Servos {
                to: to.iter().copied().map(Pulse).collect(),
                over: over.iter().copied().map(Millis).collect(),
            }
        }
        "AIR" => Command::Suction { pump: words.switch()?, valve: words.switch()? },
        "STEP" => {
            let axes = if words.0.clone().count() > 5 { 3 } else { 2 };
            Command::Steps {
                to: (0..axes).map(|_| words.next()).collect::<Option<_>>()?,
                ramp: Ramp { cruise: words.next()?, exit: words.next()?, acceleration: words.next()? },
            }
        }
        "HOME" => Command::Home {
            ramp: Ramp { cruise: words.next()?, exit: 0, acceleration: words.next()? },
            limit: words.next()?,
        },
        "MAGNET" => Command::Magnet(words.switch()?),
        "FLIP" => Command::FlippedMagnet,
        "LIMP" => Command::Limp,
        "WAIT" => Command::Wait(Millis(words.next()?)),
        _ => return None,
    })
}

impl ToDevice {
    /// STOP leaves a valve as it is, so on a robot with one a session of its own follows to switch that off.
    pub fn switch_off(make: Make, session: u16) -> Vec<Self> {
        if !make.has_valve {
            return vec![Self::Stop];
        }
        let vent = Command::Suction { pump: false, valve: false };
        vec![Self::Stop, Self::Open { session: session.max(1) }, Self::Numbered(1, vent)]
    }

    pub fn encode(&self) -> String {
        seal(&match self {
            Self::Hello => "HELLO".to_owned(),
            Self::Open { session } => format!("OPEN {session}"),
            Self::Ping => "PING".to_owned(),
            Self::Stop => "STOP".to_owned(),
            Self::Numbered(number, command) => format!("{number} {command}"),
        })
    }

    pub fn decode(line: &[u8]) -> Option<Self> {
        let mut words = Words(unseal(line)?.split(' '));
        let message = match words.0.next()? {
            "HELLO" => Self::Hello,
            "OPEN" => Self::Open { session: words.next().filter(|&session| session != 0)? },
            "PING" => Self::Ping,
            "STOP" => Self::Stop,
            number => Self::Numbered(number.parse().ok()?, command(&mut words)?),
        };
        words.0.next().is_none().then_some(message)
    }
}

const HALTS: [(Halt, char); 3] = [(Halt::Stopped, 'E'), (Halt::Watchdog, 'W'), (Halt::Refused, 'R')];

/// Each flag of a report with its letter.
fn flags(report: &mut Report) -> [(&mut bool, char); 10] {
    let Report {
        outputs: Outputs { pump, valve, magnet, is_flipped, is_limp, .. },
        is_settled,
        is_homed,
        end_stops: [x, y, z],
        ..
    } = report;
    [
        (is_settled, 'S'),
        (pump, 'P'),
        (valve, 'V'),
        (magnet, 'M'),
        (is_flipped, 'F'),
        (is_limp, 'L'),
        (is_homed, 'H'),
        (x, 'X'),
        (y, 'Y'),
        (z, 'Z'),
    ]
}

/// What only some robots have to tell, in hexadecimal. A field that is zero is left out.
fn named_fields(fields: &[(&str, u64)]) -> String {
    fields.iter().filter(|(_, value)| *value != 0).map(|(name, value)| format!(" {name}={value:X}")).collect()
}

fn read_named_field(report: &mut Report, name: &str, value: u64) {
    match name {
        "R" => report.reeds = value,
        "F" => report.flipped_pieces = value,
        "K" => report.keys.presses = value.try_into().unwrap_or(0),
        "H" => report.keys.held = value.try_into().unwrap_or(0),
        "L" => report.keys.last = value.try_into().unwrap_or(0),
        "G" => report.outputs.servos = [Pulse(value.try_into().unwrap_or(0))].into(),
        _ => {}
    }
}

/// Each pulse has four hexadecimal digits.
fn pulses_in(digits: &str) -> Option<Channels<Pulse>> {
    let pulse = |start: usize| u16::from_str_radix(digits.get(start..start + 4)?, 16).ok().map(Pulse);
    (0..digits.len()).step_by(4).map(pulse).collect()
}

/// The tag and the fields of a report, which come before and after the part that all reports share.
fn tag_and_fields(&Report { outputs, keys, reeds, flipped_pieces, measured, goals, .. }: &Report) -> (String, String) {
    if outputs.steps.is_empty() {
        let count = outputs.servos.len();
        let tag = if count == USUAL_SERVOS { "ARM".to_owned() } else { format!("ARMS {count}") };
        let pulses = spaced(outputs.servos.map(|pulse| pulse.0));
        let mut named = named_fields(&[("R", reeds), ("F", flipped_pieces)]);
        for (name, pulses) in [(" A=", measured), (" T=", goals)] {
            if !pulses.is_empty() {
                named += name;
                named.extend(pulses.iter().map(|pulse| format!("{:04X}", pulse.0)));
            }
        }
        return (tag, format!("{pulses} {:X} {} {}{named}", keys.held, keys.presses, keys.last));
    }
    let tag = if outputs.steps.len() > 2 { "XYZ" } else { "XY" };
    let named = named_fields(&[
        ("F", flipped_pieces),
        ("K", keys.presses.into()),
        ("H", keys.held.into()),
        ("L", keys.last.into()),
        ("G", outputs.servos.first().map_or(0, |pulse| pulse.0.into())),
    ]);
    (tag.to_owned(), format!("{} {reeds:X}{named}", spaced(outputs.steps)))
}

impl FromDevice {
    pub fn encode(&self) -> String {
        let mut state = match *self {
            Self::Identity { version, robot, queue } => {
                return seal(&format!("ID boardtwin {version} {robot} {queue}"));
            }
            Self::State(state) => state,
        };
        let mut letters: String =
            flags(&mut state.report).into_iter().filter(|(is_set, _)| **is_set).map(|(_, letter)| letter).collect();
        letters.extend(HALTS.iter().filter(|(halt, _)| state.halt == Some(*halt)).map(|(_, letter)| letter));
        let State { session, accepted, finished, report, .. } = state;
        let letters = if letters.is_empty() { "-" } else { &letters };
        let (tag, fields) = tag_and_fields(&report);
        seal(&format!("{tag} {} {session} {accepted} {finished} {letters} {fields}", report.clock))
    }

    /// Flags and trailing fields that this version does not know are ignored.
    pub fn decode(line: &[u8]) -> Option<Self> {
        let mut words = Words(unseal(line)?.split(' '));
        let (robot, channels) = match words.0.next()? {
            "ARM" => (MechanismName::ARM, USUAL_SERVOS),
            "ARMS" => (MechanismName::ARM, words.next().filter(|count| SERVO_COUNTS.contains(count))?),
            "XY" => (MechanismName::GANTRY, 2),
            "XYZ" => (MechanismName::GANTRY, 3),
            "ID" if words.0.next()? == "boardtwin" => {
                let version = words.next()?;
                let name = words.0.next()?;
                let robot = MechanismName::ALL.into_iter().find(|robot| robot.0 == name)?;
                return Some(Self::Identity { version, robot, queue: words.next()? });
            }
            _ => return None,
        };
        let (clock, [session, accepted, finished], letters) = (words.next()?, words.three()?, words.0.next()?);
        let mut report = Report { clock, ..Report::default() };
        flags(&mut report).into_iter().for_each(|(flag, letter)| *flag = letters.contains(letter));
        if robot == MechanismName::ARM {
            report.outputs.servos = (0..channels).map(|_| words.next().map(Pulse)).collect::<Option<_>>()?;
            report.keys = Keys { held: words.hex()?.try_into().ok()?, presses: words.next()?, last: words.next()? };
        } else {
            report.outputs.steps = (0..channels).map(|_| words.next()).collect::<Option<_>>()?;
            report.reeds = words.hex()?;
        }
        for (name, value) in words.0.filter_map(|word| word.split_once('=')) {
            match name {
                "A" => report.measured = pulses_in(value).unwrap_or_default(),
                "T" => report.goals = pulses_in(value).unwrap_or_default(),
                _ => read_named_field(&mut report, name, u64::from_str_radix(value, 16).unwrap_or(0)),
            }
        }
        let halt = HALTS.iter().find(|(_, letter)| letters.contains(*letter)).map(|(halt, _)| *halt);
        Some(Self::State(State { robot, session, accepted, finished, halt, report }))
    }
}
