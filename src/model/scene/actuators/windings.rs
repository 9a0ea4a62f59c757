//! The coils of a stepper on an L298N, which has no current limit: all that its supply drives through them is heat.

use crate::base::{
    document::section,
    units::{Celsius, Ohms, Ratio, Seconds, Volts},
};

/// What the bridge's two transistors take. A guess, as are the next two, for a NEMA 17 in still air.
const BRIDGE_DROP: Volts = Volts(2.0);
const JOULES_PER_KELVIN: f64 = 110.0;
const KELVIN_PER_WATT: f64 = 6.0;
/// Copper's resistance rises by this share for each kelvin.
const COPPER: f64 = 0.0039;

section! {
    #[derive(Copy)]
    pub struct Windings in "gantry.windings" {
        /// The supply of the L298N.
        volts: Volts = Volts(12.0) => within(3.0..=46.0);
        /// The resistance of one coil, when it is cold.
        resistance: Ohms = Ohms(30.0) => within(0.5..=500.0);
    }
}

impl Windings {
    pub const ROOM: Celsius = Celsius(25.0);
    /// What insulation of class B bears.
    pub const HOTTEST: Celsius = Celsius(130.0);

    /// The current, and so the force, against that of a cold motor.
    pub fn strength_at(temperature: Celsius) -> Ratio {
        Ratio((1.0 + COPPER * (temperature - Self::ROOM).0).recip())
    }

    /// The temperature after a short `time` with so many coils on.
    pub fn warmed(self, temperature: Celsius, coils_on: u8, time: Seconds) -> Celsius {
        let heating = f64::from(coils_on) * self.cold_watts() * Self::strength_at(temperature).0;
        let cooling = (temperature - Self::ROOM).0 / KELVIN_PER_WATT;
        temperature + Celsius((heating - cooling) * time.0 / JOULES_PER_KELVIN)
    }

    /// Where it ends up if it never rests. Half-stepping has one coil on and two in turn.
    pub fn settled(self) -> Celsius {
        let cold_rise = 1.5 * self.cold_watts() * KELVIN_PER_WATT;
        Self::ROOM + Celsius(((1.0 + 4.0 * COPPER * cold_rise).sqrt() - 1.0) / (2.0 * COPPER))
    }

    fn cold_watts(self) -> f64 {
        (self.volts - BRIDGE_DROP).0.max(0.0).powi(2) / self.resistance.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_motor_that_never_rests_settles_where_its_heat_and_its_cooling_balance() {
        let windings = Windings::default();
        let warm = |temperature, second: u32| windings.warmed(temperature, 1 + (second % 2) as u8, Seconds(1.0));
        // 5 W cold, and a tenth less once the copper is warm.
        assert!(
            ((0..10_000).fold(Windings::ROOM, warm).0 - 52.1).abs() < 0.1 && (windings.settled().0 - 52.1).abs() < 0.1
        );
    }
}
