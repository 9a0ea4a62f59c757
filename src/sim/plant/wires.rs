//! A controller's view of the plant during one step: it is shown the sensors, and gives back its pins.

use super::{PinDriver, Pins, Senses, sensors::SensorGrid};
use crate::base::units::{Mm, Seconds};

/// What the switches on a mechanism's axes can feel.
#[derive(Clone, Copy, Default)]
pub(super) struct AxisSenses {
    pub end_stops: [bool; 3],
    /// The distance from the start of each axis.
    pub carriage: [Mm; 3],
}

pub(super) struct Wires<'a> {
    driver: &'a mut dyn PinDriver,
    grid: Option<&'a SensorGrid>,
    senses: Senses,
    now: Seconds,
    /// The pins as the driver last set them.
    pub pins: Pins,
}

impl<'a> Wires<'a> {
    /// `keys` has a bit for each key that a finger is on. A clock button is bit 0.
    pub fn new(
        driver: &'a mut dyn PinDriver,
        pins: Pins,
        grid: Option<&'a SensorGrid>,
        keys: u16,
        now: Seconds,
    ) -> Self {
        if let Some(voltages) = grid.and_then(SensorGrid::voltages) {
            driver.measure(&voltages);
        }
        let senses = Senses { keys, flipped_pieces: grid.map_or(0, SensorGrid::flipped), ..Senses::default() };
        Self { driver, grid, senses, now, pins }
    }

    /// Runs the driver for so much of the step, and returns its pins.
    #[inline]
    pub fn drive(&mut self, time: Seconds, AxisSenses { end_stops, carriage }: AxisSenses) -> Pins {
        let mut senses = Senses { end_stops, carriage, ..self.senses };
        if let Some(grid) = self.grid {
            senses.reeds = grid.contacts(self.now);
            senses.reed_columns = grid.columns(self.pins.reed_row, senses.reeds);
        }
        self.pins = self.driver.drive(time, senses);
        self.now = self.now + time;
        self.pins
    }
}
