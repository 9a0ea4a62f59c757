//! Names what is wrong with a servo: overload, heat, its supply, or silence.

use super::polling::PolledServo;
use crate::{
    base::units::{Celsius, Deg, Seconds, Volts},
    control::protocol::bus::ServoAlarm,
};

/// A servo that misses this many frames in a row has not merely lost a packet.
const FRAMES_MISSED: u32 = 15;
/// The arm is stopped this far below the temperature at which a servo would let go of it.
const HEAT_MARGIN: Celsius = Celsius(5.0);
/// A supply has sagged if it is below this share of the most that it has given.
const SAGGED: f64 = 0.75;
/// A trouble counts once it has lasted this long, since one reading may be a glitch.
const LASTING: Seconds = Seconds(0.15);

#[derive(Default)]
pub(super) struct Health {
    highest_supply: Volts,
    troubled_since: Option<Seconds>,
}

impl Health {
    /// The number of a servo in trouble, and the rest of a sentence about it. `blocked` is a joint that does not
    /// get where it is sent.
    pub fn check(
        &mut self,
        servos: &[PolledServo],
        blocked: Option<(usize, Deg)>,
        now: Seconds,
    ) -> Option<(usize, String)> {
        let lowest = servos.iter().map(|servo| servo.registers.volts().0).fold(f64::MAX, f64::min);
        self.highest_supply = Volts(self.highest_supply.0.max(lowest));
        let own = servos.iter().enumerate().find_map(|(number, servo)| Some((number, self.trouble_of(servo)?)));

        let trouble = own.or(blocked
            .map(|(number, behind)| (number, format!("is overloaded or blocked, {behind:.1} short of its goal"))));
        if trouble.is_none() {
            self.troubled_since = None;
        }
        let trouble = trouble?;
        (now - *self.troubled_since.get_or_insert(now) >= LASTING).then_some(trouble)
    }

    pub fn is_failing(&self, servo: &PolledServo) -> bool {
        self.trouble_of(servo).is_some()
    }

    fn trouble_of(&self, servo: &PolledServo) -> Option<String> {
        let registers = &servo.registers;
        let (volts, temperature) = (registers.volts(), registers.temperature());
        let limit = Celsius(registers.get(registers.map.most_temperature).into());
        let is_too_high = registers.get(registers.map.voltage) > registers.get(registers.map.most_voltage);
        let alarm = registers.alarm();
        Some(if servo.frames_missed >= FRAMES_MISSED {
            "has stopped answering, so look at its cable".to_owned()
        } else if alarm == Some(ServoAlarm::Heat) || temperature > limit - HEAT_MARGIN {
            format!("is too hot, at {temperature:.0}, so let it cool")
        } else if alarm == Some(ServoAlarm::Voltage) && is_too_high {
            format!("has too high a voltage, of {volts}")
        } else if alarm == Some(ServoAlarm::Voltage) || volts < self.highest_supply * SAGGED {
            format!("has a low voltage, of {volts}, so look at the supply")
        } else if alarm? == ServoAlarm::Encoder {
            "reports a fault of its encoder".to_owned()
        } else {
            "is overloaded".to_owned()
        })
    }
}
