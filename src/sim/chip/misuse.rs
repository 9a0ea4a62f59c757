//! Mistakes in how a sketch sets its pins and its interrupts up. Each has to last, since set-up passes through them.

use super::registers::Registers;
use crate::{
    base::units::Seconds,
    model::scene::{
        board::PortBit,
        netlist::{Netlist, Part, Role},
    },
    sim::{
        circuit::{Circuit, Cycles, NetDrive},
        warning::{Warning, WarningKind},
    },
};

/// The pins are looked at this often, and a mistake counts once it is seen twice in a row.
const BETWEEN_LOOKS: Cycles = Cycles::millis(50);
/// With interrupts off for this long, servos are limp and `millis` has stopped.
const FROZEN: Cycles = Cycles::millis(1000);

#[derive(Clone, Copy, PartialEq)]
enum Misuse {
    NotAnOutput,
    TakenBy(&'static str),
    AgainstAnOutput,
    FloatingInterrupt,
}

pub(super) struct MisuseWatch {
    /// A bit for each pin that switches a load, that has any part which matters, and that a part drives.
    switches: u128,
    wired: u128,
    driven: u128,
    looked_at: Cycles,
    seen: Vec<(PortBit, Misuse)>,
    interrupts_on_at: Cycles,
}

impl MisuseWatch {
    pub fn new(netlist: &Netlist) -> Self {
        let pins = |counts: &dyn Fn(&Part, Role) -> bool| {
            let of = |part| netlist.pins_of(part).into_iter().filter(move |(_, role)| counts(part, *role));
            netlist.parts.values().flat_map(of).fold(0, |all, (place, _)| all | place.bit())
        };
        let is_on_when_high = |part: &Part| match part {
            Part::Mosfet { gate: wire, .. } | Part::Relay { input: wire, .. } => !wire.is_inverted,
            _ => false,
        };
        Self {
            switches: pins(&|part, _| is_on_when_high(part)),
            wired: pins(&|part, _| !matches!(part, Part::Led { .. })),
            driven: pins(&|_, role| role == Role::Output),
            looked_at: Cycles(0),
            seen: Vec::new(),
            interrupts_on_at: Cycles(0),
        }
    }

    /// `outputs` are the pins that have been outputs since the last look.
    pub fn watch(
        &mut self,
        circuit: &mut Circuit,
        registers: &Registers,
        outputs: &mut u128,
        now: Cycles,
    ) -> Vec<Warning> {
        if now - self.looked_at < BETWEEN_LOOKS {
            return Vec::new();
        }
        self.looked_at = now;
        let board = circuit.netlist().board;
        let outputs = std::mem::take(outputs);
        let pulled_up = PortBit::each_of(self.switches).filter(|&place| circuit.drive_of(place) == NetDrive::PulledUp);
        let mut found: Vec<_> = pulled_up.map(|place| (place, Misuse::NotAnOutput)).collect();
        let taken = registers.pins_taken(board).filter(|(place, _)| outputs & self.wired & place.bit() != 0);
        found.extend(taken.map(|(place, by)| (place, Misuse::TakenBy(by))));
        found.extend(PortBit::each_of(outputs & self.driven).map(|place| (place, Misuse::AgainstAnOutput)));
        let floating = registers.interrupt_pins(board) & circuit.inputs().floating;
        found.extend(PortBit::each_of(floating).map(|place| (place, Misuse::FloatingInterrupt)));
        let lasting = found.iter().filter(|misuse| self.seen.contains(misuse));
        let warning = |&(place, misuse): &(PortBit, Misuse)| {
            Some(misuse.warning(now.in_seconds()).on(board.pin_at(place)?.to_string()))
        };
        let warnings = lasting.filter_map(warning).collect();
        self.seen = found;
        warnings
    }

    /// Since when the sketch has been frozen, if it is.
    pub fn frozen_since(&mut self, are_interrupts_on: bool, now: Cycles) -> Option<Seconds> {
        if are_interrupts_on {
            self.interrupts_on_at = now;
        }
        (now - self.interrupts_on_at > FROZEN).then(|| self.interrupts_on_at.in_seconds())
    }
}

impl Misuse {
    fn warning(self, at: Seconds) -> Warning {
        let conflict = |detail: &str, remedy: &str| Warning::new(WarningKind::PinConflict, at, detail, remedy);
        match self {
            Self::NotAnOutput => conflict(
                "it is written high but is no output, and its pull-up is too weak to switch anything",
                "call pinMode() with OUTPUT for it",
            ),
            Self::TakenBy(user) => conflict(
                &format!("the sketch drives it, but {user} has taken it over, so a real one does not follow"),
                "move that part to another pin",
            ),
            Self::AgainstAnOutput => {
                conflict("it is an output, and so is the part on it, which shorts the two", "leave it an INPUT")
            }
            Self::FloatingInterrupt => Warning::new(
                WarningKind::FloatingInput,
                at,
                "it has an interrupt while nothing holds it high or low, so a real one fires at random",
                "use INPUT_PULLUP; or, if the board has a resistor there, add that to the scene",
            ),
        }
    }
}
