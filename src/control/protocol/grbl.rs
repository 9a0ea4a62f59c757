//! Grbl 1.1: what it says.

use glam::DVec3;

/// Its buffer holds 128 bytes, and drops what does not fit without a word.
pub const BUFFER: usize = 127;
pub const STATUS: u8 = b'?';
pub const HOLD: u8 = b'!';
pub const RESET: u8 = 0x18;

#[derive(Clone, Debug, PartialEq)]
pub struct Status {
    /// Such as `Idle` or `Hold:0`.
    pub state: String,
    pub position: DVec3,
    /// The position is from the work zero, not the machine's.
    pub is_work_position: bool,
    /// The work offset, which only some reports have.
    pub work_offset: Option<DVec3>,
    pub end_stops: [bool; 3],
}

/// The firmwares that speak Grbl's protocol.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Flavour {
    #[default]
    Grbl,
    GrblHal,
    /// Its `$` settings only mirror its `config.yaml`.
    FluidNc,
}

impl Flavour {
    pub fn name(self) -> &'static str {
        match self {
            Self::Grbl => "Grbl",
            Self::GrblHal => "grblHAL",
            Self::FluidNc => "FluidNC",
        }
    }

    /// An `ok` for a move means only that it is planned. One for this line means that all before it is done.
    pub fn sync_line(self) -> &'static str {
        match self {
            // Grbl would round a short dwell up to 50 ms.
            Self::Grbl | Self::GrblHal => "G4 P0",
            // Up to 3.9.4, FluidNC skips a dwell of no length without waiting for the moves.
            Self::FluidNc => "G4 P0.01",
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum GrblReply {
    Ok,
    Error(u8),
    Alarm(u8),
    /// A greeting, with the firmware's own version.
    Banner(Flavour, String),
    /// A line of the log that FluidNC prints, above all while it starts.
    Log,
    Setting(u8, f64),
    /// A letter for each option that it was built with.
    Options(String),
    Status(Status),
}

fn finite(text: &str) -> Option<f64> {
    text.trim().parse().ok().filter(|value: &f64| value.abs() < 1e9)
}

impl GrblReply {
    pub fn decode(line: &[u8]) -> Option<Self> {
        let line = String::from_utf8_lossy(line);
        // Noise from a reset may stand before the banner.
        for (name, flavour) in [("GrblHAL ", Flavour::GrblHal), ("Grbl ", Flavour::Grbl)] {
            if !line.starts_with('[')
                && let Some((_, rest)) = line.split_once(name)
            {
                let (flavour, rest) =
                    rest.split_once("[FluidNC ").map_or((flavour, rest), |(_, own)| (Flavour::FluidNc, own));
                let version = rest.trim_start_matches('v').chars().take_while(char::is_ascii_graphic);
                return Some(Self::Banner(flavour, version.collect()));
            }
        }
        if line.starts_with("[MSG:INFO:") {
            return Some(Self::Log);
        }
        if let Some(rest) = line.strip_prefix("[OPT:") {
            return Some(Self::Options(rest.split([',', ']']).next()?.to_owned()));
        }
        if let Some(fields) = line.strip_prefix('<').and_then(|rest| rest.strip_suffix('>')) {
            let field = |name: &str| fields.split('|').find_map(|field| field.strip_prefix(name));
            let place = |name: &str| {
                let mut numbers = field(name)?.split(',').map(finite);
                Some(DVec3::new(numbers.next()??, numbers.next()??, numbers.next().flatten().unwrap_or(0.0)))
            };
            return Some(Self::Status(Status {
                state: fields.split('|').next()?.to_owned(),
                position: place("MPos:").or(place("WPos:"))?,
                is_work_position: field("MPos:").is_none(),
                work_offset: place("WCO:"),
                end_stops: ['X', 'Y', 'Z'].map(|axis| field("Pn:").is_some_and(|pins| pins.contains(axis))),
            }));
        }
        match line.split_once([':', '=']) {
            None => (line == "ok").then_some(Self::Ok),
            Some(("error", code)) => Some(Self::Error(code.parse().unwrap_or(0))),
            Some(("ALARM", code)) => Some(Self::Alarm(code.parse().unwrap_or(0))),
            Some((name, value)) => Some(Self::Setting(name.strip_prefix('$')?.parse().ok()?, finite(value)?)),
        }
    }
}

/// grblHAL (11) and FluidNC (14) raise these after a reset, to say that they have not been homed yet.
pub const UNHOMED_ALARMS: [u8; 2] = [11, 14];

pub fn explain_alarm(code: u8) -> String {
    let words = match code {
        1 => "the carriage ran into an end stop",
        2 => "a move would have left the travel that $130 and $131 allow",
        3 => "it was reset while moving, and has lost its place",
        6 | 7 => "homing was interrupted",
        8 => "an end stop stayed closed after homing; raise the pull-off, $27",
        9 => {
            "homing found no end stop. Stock Grbl homes Z first, so on a gantry with no Z build it to home X and Y only, or set `grbl.zero_by_hand`"
        }
        _ => "it has locked itself",
    };
    format!("Grbl raised alarm {code}: {words}")
}

pub fn explain_error(code: u8, line: &str) -> String {
    let words = match code {
        3 => "it has no such setting",
        4 | 6 | 12 => "that value is out of its range",
        5 | 10 => "homing is off; $22=1 switches it on",
        7 => "it could not read its settings, and has gone back to the defaults",
        8 => "it takes that only while it stands still",
        9 => "an alarm has locked it",
        13 => "its safety door is open",
        162 => "FluidNC takes that setting only from its config.yaml",
        _ => "it did not understand that, so bytes may have been lost on the way",
    };
    format!("Grbl refused `{line}` with error {code}: {words}")
}
