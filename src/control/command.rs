//! The commands and reports that every `Device` speaks. They hold whole numbers, as a controller does.

use cozy_chess::BitBoard;

use crate::{
    base::{Channels, units::Seconds},
    model::Pulse,
};

/// A duration on the controller's clock.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Millis(pub u16);

impl From<Seconds> for Millis {
    fn from(time: Seconds) -> Self {
        Self((time.0 * 1000.0).round() as u16)
    }
}

/// The speeds of a carriage move along its path, in half-steps a second.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Ramp {
    pub cruise: u16,
    /// The speed to hand over to the next move.
    pub exit: u16,
    /// The acceleration in half-steps a second squared.
    pub acceleration: u32,
}

/// One entry of a controller's queue. The next starts when this one has finished.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Command {
    /// Ramps each servo's pulse to its target over that servo's own time.
    Servos {
        to: Channels<Pulse>,
        over: Channels<Millis>,
    },
    /// With `valve` on the cup is joined to the pump; with it off, to the vent.
    Suction {
        pump: bool,
        valve: bool,
    },
    /// Moves the carriage in a straight line, to a place in half-steps from home.
    Steps {
        to: Channels<i32>,
        ramp: Ramp,
    },
    /// Finds the end stop of each axis, Z first, going no further than `limit` half-steps, and counts from there.
    Home {
        ramp: Ramp,
        limit: u32,
    },
    Magnet(bool),
    /// The magnet on, with its other pole up.
    FlippedMagnet,
    /// Switches the servos off, so that a hand can move the arm. The next `Servos` starts from where they are then.
    Limp,
    Wait(Millis),
}

/// The 4×3 keypad, whose keys are counted from 0 in reading order. A clock button is key 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Keys {
    /// A bit for each key that is down.
    pub held: u16,
    /// Counts presses, so that none is missed with a lost report.
    pub presses: u8,
    pub last: u8,
}

impl Keys {
    pub fn with_legend(legend: char) -> Option<u8> {
        (0..12).find(|&key| Self::legend(key) == Some(legend))
    }

    pub fn legend(key: u8) -> Option<char> {
        "123456789*0#".chars().nth(key.into())
    }
}

/// What a controller puts out. A robot with no servos, or no steppers, has an empty list of them.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Outputs {
    pub servos: Channels<Pulse>,
    pub pump: bool,
    pub valve: bool,
    /// Half-steps from home.
    pub steps: Channels<i32>,
    pub magnet: bool,
    pub is_flipped: bool,
    /// The servos are off, and `servos` is where they were last measured.
    pub is_limp: bool,
}

/// A controller's account of itself.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Report {
    /// Commands sent that have not finished.
    pub pending: usize,
    /// Nothing has run for long enough that the machine stands still and its sensors can be believed.
    pub is_settled: bool,
    /// The step count is from the end stops.
    pub is_homed: bool,
    /// Milliseconds since the controller booted.
    pub clock: u32,
    pub end_stops: [bool; 3],
    pub keys: Keys,
    pub outputs: Outputs,
    /// Where the servos are measured to be, from the base outwards. It is empty if they cannot say.
    pub measured: Channels<Pulse>,
    /// What bus servos are sent, to bring them to `outputs`. It is empty for servos that are sent just those.
    pub goals: Channels<Pulse>,
    /// Debounced; a bit for each square, from a1.
    pub reeds: u64,
    /// Those of them that feel the other pole.
    pub flipped_pieces: u64,
}

/// What a robot's own sensors tell. Nothing in it comes from the twin.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Sensed {
    pub keys: Keys,
    pub end_stops: [bool; 3],
    /// The squares that hold a piece, if it can tell.
    pub reeds: Option<BitBoard>,
    /// Those of them whose magnet is the other way up.
    pub flipped_pieces: BitBoard,
    /// Where the servos are, if they can say.
    pub joint_positions: Channels<Pulse>,
}

impl Report {
    pub fn sensed(&self, has_reeds: bool) -> Sensed {
        Sensed {
            keys: self.keys,
            end_stops: self.end_stops,
            reeds: has_reeds.then_some(BitBoard(self.reeds)),
            flipped_pieces: BitBoard(self.flipped_pieces),
            joint_positions: self.measured,
        }
    }
}
