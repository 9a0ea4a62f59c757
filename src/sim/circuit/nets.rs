//! What drives each wire, as the parts' inputs see it.

use super::Cycles;
use crate::{
    base::units::{Ratio, Volts},
    model::scene::{
        board::PortBit,
        netlist::{Net, Netlist, Wire},
    },
};

pub(super) const SUPPLY: Volts = Volts(5.0);
/// A PWM of more than this counts as fully on.
const LEAST_DUTY: Ratio = Ratio(0.1);

/// One period of a PWM output.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Wave {
    pub high: Cycles,
    pub period: Cycles,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum NetDrive {
    #[default]
    Floating,
    /// Held high by the chip's own pull-up.
    PulledUp,
    Low,
    High,
    Wave(Wave),
    Rail(Volts),
}

impl NetDrive {
    pub fn level(is_high: bool) -> Self {
        if is_high { Self::High } else { Self::Low }
    }

    /// The share of the time that it is high.
    pub(super) fn duty(self) -> Ratio {
        Ratio(match self {
            Self::Floating | Self::Low => 0.0,
            Self::PulledUp | Self::High => 1.0,
            Self::Wave(Wave { high, period }) => high.0 as f64 / period.0.max(1) as f64,
            Self::Rail(volts) => f64::from(volts > SUPPLY * 0.5),
        })
    }
}

/// A part's end of a wire.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Lead {
    pub net: Option<usize>,
    pub is_inverted: bool,
}

/// The board's pins come first, each under its `PortBit`.
pub(super) struct Nets {
    pub drives: Vec<NetDrive>,
    /// Those whose parts have yet to hear of it.
    pub changed: Vec<usize>,
    names: Vec<String>,
    /// How many of the parts' leads end on each.
    leads: Vec<usize>,
    /// The nets that a shield's resistor holds high while nothing drives them.
    pub pulled_high: Vec<usize>,
    /// The net that the board's own LED holds low.
    pub loaded_by_led: Option<usize>,
}

impl Nets {
    pub fn new(netlist: &Netlist) -> Self {
        let name = |place| netlist.board.pin_at(place).map(|pin| pin.to_string()).unwrap_or_default();
        let names: Vec<String> = PortBit::all().map(name).collect();
        Self {
            drives: vec![NetDrive::Floating; names.len()],
            changed: Vec::new(),
            leads: vec![0; names.len()],
            names,
            pulled_high: netlist.pulled_high().into_iter().map(|place| place.0.into()).collect(),
            loaded_by_led: netlist.board.held_low_by_led().map(|place| place.0.into()),
        }
    }

    pub fn lead(&mut self, netlist: &Netlist, wire: &Wire) -> Lead {
        let net = netlist.net(wire).map(|net| match net {
            Net::Pin(place) => place.0.into(),
            Net::Rail(volts) => self.named(format!("{volts:.3}"), NetDrive::Rail(volts)),
            Net::Channel(part, channel) => self.named(format!("{part}.{channel}"), NetDrive::Floating),
        });
        net.into_iter().for_each(|net| self.leads[net] += 1);
        Lead { net, is_inverted: wire.is_inverted }
    }

    fn named(&mut self, name: String, drive: NetDrive) -> usize {
        self.names.iter().position(|known| *known == name).unwrap_or_else(|| {
            self.names.push(name);
            self.drives.push(drive);
            self.leads.push(0);
            self.drives.len() - 1
        })
    }

    pub fn name(&self, lead: Lead) -> Option<String> {
        lead.net.map(|net| self.names[net].clone())
    }

    /// Whether a part's channel leads to another part.
    pub fn is_wired(&self, channel: usize) -> bool {
        self.leads[channel] > 1
    }

    pub fn set(&mut self, net: usize, drive: NetDrive) {
        if std::mem::replace(&mut self.drives[net], drive) != drive {
            self.changed.push(net);
        }
    }

    pub fn drive(&self, lead: Lead) -> NetDrive {
        lead.net.map_or(NetDrive::Floating, |net| self.drives[net])
    }

    /// Whether nothing but a shield's resistor sets the wire's level.
    pub fn is_left_to_shield(&self, lead: Lead) -> bool {
        self.drive(lead) == NetDrive::Floating && lead.net.is_some_and(|net| self.pulled_high.contains(&net))
    }

    /// A wire that floats is low, before its inverter.
    pub fn duty(&self, lead: Lead) -> Ratio {
        let duty = if self.is_left_to_shield(lead) { Ratio(1.0) } else { self.drive(lead).duty() };
        if lead.is_inverted { Ratio(1.0) - duty } else { duty }
    }

    pub fn is_high(&self, lead: Lead) -> bool {
        self.duty(lead) > LEAST_DUTY
    }

    /// For an enable with a jumper to hold it high.
    pub fn is_high_or_absent(&self, lead: Lead) -> bool {
        lead.net.is_none() || self.is_high(lead)
    }

    /// The first is the lowest bit.
    pub fn number(&self, leads: &[Lead]) -> usize {
        leads.iter().rfold(0, |number, &lead| number << 1 | usize::from(self.is_high(lead)))
    }
}

/// An input that acts on its edges.
#[derive(Clone, Copy, Debug)]
pub(super) struct Trigger {
    pub lead: Lead,
    was_high: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Edge {
    Rising,
    Falling,
}

impl Trigger {
    pub fn new(lead: Lead, nets: &Nets) -> Self {
        Self { lead, was_high: nets.is_high(lead) }
    }

    /// The edge that has come since the last call, if any.
    pub fn edge(&mut self, nets: &Nets) -> Option<Edge> {
        let is_high = nets.is_high(self.lead);
        let has_changed = std::mem::replace(&mut self.was_high, is_high) != is_high;
        has_changed.then_some(if is_high { Edge::Rising } else { Edge::Falling })
    }
}
