//! The servos' supply, which sags as they draw on it.

use crate::{
    base::units::{Amps, Ratio, Seconds, Volts},
    model::scene::{Scene, actuators::PowerSpec},
};

/// The least at which an ATmega is specified to run at 16 MHz.
const BROWN_OUT: Volts = Volts(3.8);
const CONTROLLERS_OWN: Volts = Volts(5.0);
/// How long the capacitors bridge a peak. A guess.
const SMOOTHING: Seconds = Seconds(0.004);

/// A servo's current is the first, times the share of the rated voltage that it gets, less the second.
#[derive(Clone, Copy, Debug, Default)]
pub struct CurrentDraw {
    pub at_rated_volts: Amps,
    /// What the turning motor's own voltage holds back.
    pub relief: Amps,
}

#[derive(Clone, Debug)]
pub struct ServoSupply {
    spec: PowerSpec,
    unloaded: Ratio,
    smoothing_per_step: f64,
    /// Against the rated voltage.
    pub voltage: Ratio,
}

impl ServoSupply {
    pub fn new(scene: &Scene) -> Self {
        let unloaded = scene.flaws.supply;
        Self { spec: scene.power, unloaded, smoothing_per_step: scene.physics.approach(SMOOTHING), voltage: unloaded }
    }

    pub fn feed(&mut self, draws: impl Iterator<Item = CurrentDraw>) {
        // One that is braking gives nothing back.
        let taking = draws.filter(|draw| draw.at_rated_volts * self.voltage.0 > draw.relief);
        let (demand, relief) = taking.fold((0.0, 0.0), |(a, b), draw| (a + draw.at_rated_volts.0, b + draw.relief.0));
        let sag_per_amp = self.spec.resistance.0 / self.spec.volts.0;
        let sagged = (self.unloaded.0 + sag_per_amp * relief) / (1.0 + sag_per_amp * demand);
        let limited = sagged.min((self.spec.current_limit.0 + relief) / demand).max(0.01);
        self.voltage.0 += (limited - self.voltage.0) * self.smoothing_per_step;
    }

    pub fn state(&self) -> SupplyState {
        if !self.spec.feeds_controller {
            return SupplyState::default();
        }
        let volts = self.spec.volts * self.voltage.0;
        SupplyState {
            sag: Ratio((CONTROLLERS_OWN - volts).0 / (CONTROLLERS_OWN - BROWN_OUT).0),
            brown_out: (volts < BROWN_OUT).then_some(volts),
        }
    }
}

/// What the servos' supply does to a controller that hangs on it too.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct SupplyState {
    /// The share of the way from the controller's own voltage to a brown-out.
    pub sag: Ratio,
    /// The controller's voltage, while that is too low for it.
    pub brown_out: Option<Volts>,
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::session::Setup;

    #[test]
    fn a_supply_sags_by_ohms_law_and_gives_way_at_its_limit() {
        for (change, volts) in [("power.resistance=1", 5.0 / 1.5), ("power.current_limit=0.5", 1.0)] {
            let mut supply =
                ServoSupply::new(&Setup::built_in("tictactoe", &[change, "power.feeds_controller=true"]).scene);
            let stalled = CurrentDraw { at_rated_volts: Amps(2.5), relief: Amps(0.0) };
            (0..100).for_each(|_| supply.feed([stalled].into_iter()));
            assert!((supply.state().brown_out.unwrap().0 - volts).abs() < 1e-6);
        }
    }
}
