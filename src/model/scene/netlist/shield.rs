//! Shields, whose wiring has names.

use serde::Deserialize;

use super::{Axis, Netlist, Part, Wire};
use crate::model::scene::board::{
    ControllerBoard, Pin, PortBit,
    pinout::{CNC_SHIELD, RAMPS, ShieldPinout},
};

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub enum Shield {
    #[default]
    None,
    /// Version 3, for the UNO.
    #[serde(rename = "CncShield")]
    Cnc { microsteps: u8 },
    /// Version 1.4, for the Mega.
    #[serde(rename = "RAMPS")]
    Ramps { microsteps: u8 },
}

impl Shield {
    fn pinout(self) -> Option<&'static ShieldPinout> {
        match self {
            Self::None => None,
            Self::Cnc { .. } => Some(&CNC_SHIELD),
            Self::Ramps { .. } => Some(&RAMPS),
        }
    }

    pub(super) fn pin_named(self, name: &str) -> Option<Pin> {
        self.pinout()?.pin_named(name)
    }

    pub(super) fn names<'a>(self) -> impl Iterator<Item = &'a str> {
        self.pinout().into_iter().flat_map(|pinout| pinout.names).map(|&(name, _)| name)
    }

    pub(super) fn fits(self, board: ControllerBoard) -> bool {
        !matches!(self, Self::Ramps { .. }) || board == ControllerBoard::Mega
    }

    /// A driver and an end stop for each of so many axes.
    pub(super) fn parts(self, axes: usize) -> Vec<(String, Part)> {
        let (Self::Cnc { microsteps } | Self::Ramps { microsteps }) = self else { return Vec::new() };
        let parts_of = |axis: Axis| {
            let wire = |pin: &str| Wire::named(&format!("{axis:?}_{pin}"));
            let step = wire("STEP");
            let direction = wire("DIR");
            let enable = wire("ENABLE");
            [
                (axis.name().to_owned(), Part::StepDir { step, direction, enable, microsteps, motor: axis.into() }),
                (format!("{}_stop", axis.name()), Part::end_stop(wire("MIN"), axis)),
            ]
        };
        Axis::ALL.into_iter().take(axes).flat_map(parts_of).collect()
    }
}

impl Netlist {
    /// The pins that a shield holds high. Both motors on a shield's own pins are taken to mean that shield, since a
    /// scene's `wiring` does not name one.
    pub fn pulled_high(&self) -> Vec<PortBit> {
        let by_its_pins = || [&CNC_SHIELD, &RAMPS].into_iter().find(|shield| self.has_drivers_on(shield));
        let numbers = self.shield.pinout().or_else(by_its_pins).map_or(&[][..], |shield| shield.pulled_high);
        numbers.iter().filter_map(|&number| self.board.locate(Pin::digital(number))).collect()
    }

    fn has_drivers_on(&self, shield: &ShieldPinout) -> bool {
        let place = |name: &str| self.board.locate(shield.pin_named(name)?);
        [["X_STEP", "X_DIR", "X_ENABLE"], ["Y_STEP", "Y_DIR", "Y_ENABLE"]].into_iter().all(|names| {
            let is_on_them = |driver: &Part| {
                let wired = self.pins_of(driver).into_iter().map(|(place, _)| Some(place));
                wired.take(names.len()).eq(names.map(place))
            };
            self.parts.values().filter(|part| part.motor().is_some()).any(is_on_them)
        })
    }
}
