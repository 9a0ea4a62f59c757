//! The voltage on each wire, once switches, resistors and sensors have had their say.

use super::nets::{Lead, NetDrive, Nets, SUPPLY};
use crate::base::units::Volts;

/// What an LED and its resistor leave of a pull-up's voltage, as Arduino's page "Digital Pins" gives it.
const LED_DROP: Volts = Volts(1.7);

/// Where two sources meet, the stronger sets the voltage; of two as strong, the lower.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Strength {
    Floating,
    /// The chip's own, of about 35 kΩ.
    PullUp,
    Resistor,
    /// A sensor's output, or a wiper.
    Signal,
    /// An output or a rail, through a contact.
    Contact,
    /// An output or a rail on its own wire.
    Own,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Level {
    pub volts: Volts,
    pub strength: Strength,
}

struct ClosedContact {
    anode: usize,
    cathode: usize,
    has_diode: bool,
}

#[derive(Default)]
pub(super) struct NetReading {
    levels: Vec<Level>,
    contacts: Vec<ClosedContact>,
}

impl Level {
    pub fn is_high(self) -> bool {
        self.volts > SUPPLY * 0.5
    }

    fn beats(self, other: Self) -> bool {
        self.strength > other.strength || (self.strength == other.strength && self.volts < other.volts)
    }
}

impl NetReading {
    pub fn start(&mut self, nets: &Nets) {
        let level = |drive: &NetDrive| match *drive {
            NetDrive::Floating => Level { volts: Volts(0.0), strength: Strength::Floating },
            NetDrive::PulledUp => Level { volts: SUPPLY, strength: Strength::PullUp },
            NetDrive::Rail(volts) => Level { volts, strength: Strength::Own },
            drive => Level { volts: SUPPLY * drive.duty().0, strength: Strength::Own },
        };
        self.levels.clear();
        self.levels.extend(nets.drives.iter().map(level));
        self.contacts.clear();
        for &net in &nets.pulled_high {
            self.offer(net, Level { volts: SUPPLY, strength: Strength::Resistor });
        }
        if let Some(net) = nets.loaded_by_led {
            self.offer(net, Level { volts: LED_DROP, strength: Strength::Resistor });
        }
    }

    pub fn feed(&mut self, lead: Lead, volts: Volts, strength: Strength) {
        if let Some(net) = lead.net {
            self.offer(net, Level { volts: if lead.is_inverted { SUPPLY - volts } else { volts }, strength });
        }
    }

    pub fn join(&mut self, one: Lead, other: Lead) {
        self.join_through(one, other, false);
    }

    pub fn join_through(&mut self, anode: Lead, cathode: Lead, has_diode: bool) {
        self.contacts.extend(anode.net.zip(cathode.net).map(|(anode, cathode)| ClosedContact {
            anode,
            cathode,
            has_diode,
        }));
    }

    /// Passes each level on through the contacts until nothing changes.
    pub fn settle(&mut self) {
        let through = |level: Level| Level { strength: level.strength.min(Strength::Contact), ..level };
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            for index in 0..self.contacts.len() {
                let ClosedContact { anode, cathode, has_diode } = self.contacts[index];
                let [at_anode, at_cathode] = [anode, cathode].map(|net| through(self.levels[net]));
                has_changed |= (!has_diode || at_anode.is_high()) && self.offer(cathode, at_anode);
                has_changed |= (!has_diode || !at_cathode.is_high()) && self.offer(anode, at_cathode);
            }
        }
    }

    pub fn level(&self, net: usize) -> Level {
        self.levels[net]
    }

    fn offer(&mut self, net: usize, level: Level) -> bool {
        let is_taken = level.beats(self.levels[net]);
        if is_taken {
            self.levels[net] = level;
        }
        is_taken
    }
}
