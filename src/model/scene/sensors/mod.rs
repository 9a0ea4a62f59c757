//! What tells a robot about its pieces and its player. Any sensor goes with any mechanism and any table.

mod camera;
mod grid;

pub use camera::CameraSpec;
pub use grid::{HallSpec, ReedSpec};

use super::{
    Scene, SensorKind,
    netlist::{CLOCK_BUTTON, Part},
};
use crate::base::document::{Document, InputError};

#[derive(Clone, Copy, Debug)]
pub struct Sensors {
    /// What lies under the slots and is wired.
    pub kind: SensorKind,
    /// The scene names sensors under its slots, but its `wiring` gives them no pins.
    pub is_grid_unwired: bool,
    pub reeds: ReedSpec,
    pub halls: HallSpec,
    pub has_keypad: bool,
    pub has_clock_button: bool,
    pub camera: CameraSpec,
}

impl Scene {
    /// Takes from the netlist which of the sensors are there.
    pub(super) fn settle_sensors(&mut self, own_kind: Option<SensorKind>) {
        let (Some(netlist), sensors) = (&self.netlist, &mut self.sensors) else { return };
        let parts = || netlist.parts.values();
        if let Some(kind) = own_kind {
            sensors.kind = kind;
        } else if parts().all(|part| part.sensor_kind().is_none()) {
            sensors.is_grid_unwired = sensors.has_grid() && !netlist.is_written_out;
            sensors.kind = SensorKind::None;
        }
        // Only a matrix has paths for current to run backwards along.
        sensors.reeds.diodes |= !parts().any(|part| matches!(part, Part::ReedMatrix { .. }));
        sensors.has_keypad = parts().any(|part| matches!(part, Part::Keypad { .. }));
        sensors.has_clock_button = matches!(netlist.parts.get(CLOCK_BUTTON), Some(Part::Button { .. }));
    }

    pub(super) fn validate_sensors(&self, file: &Document) -> Result<(), InputError> {
        self.sensors.camera.validate(file)?;
        self.validate_grid(file)
    }
}
