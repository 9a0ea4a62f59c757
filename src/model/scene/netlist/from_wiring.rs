//! The parts that a scene's `wiring` stands for.

use cozy_chess::Square;

use super::{Axis, CLOCK_BUTTON, Load, Motor, Node, Part, Squares, Turns, Wire, part::phone_keys};
use crate::model::scene::{
    Scene, SensorKind,
    board::Pin,
    wiring::{LiftWiring, MotorWiring, SensorBus, ServoWire, Wiring},
};

type Parts = Vec<(String, Part)>;

pub(super) fn parts(wiring: &Wiring, scene: &Scene) -> Parts {
    let mut parts = servos(wiring, &scene.servo_jobs());
    parts.extend(motors(wiring));
    parts.extend(switches(wiring));
    parts.extend(magnet(wiring).map(|part| ("magnet".to_owned(), part)));
    parts.extend(keys(wiring));
    parts.extend(sensors(wiring, scene.sensors.kind));
    parts
}

fn servos(wiring: &Wiring, servos: &[Turns]) -> Parts {
    let mut parts = Parts::new();
    if wiring.has_pca9685() {
        let address = wiring.pca9685;
        parts.push(("pca9685".to_owned(), Part::Pca9685 { address, enable: Wire::default(), mhz: wiring.pca9685_mhz }));
    }
    for (index, (wire, &turns)) in wiring.servo_wires().into_iter().zip(servos).enumerate() {
        let signal = match wire {
            ServoWire::None => Wire::default(),
            ServoWire::Pin(pin) => pin.into(),
            ServoWire::Pca9685(channel) => Wire::to(Node::Channel("pca9685".to_owned(), channel)),
        };
        let mut part = Part::servo(signal, turns);
        if let (Part::Servo { feedback, volts, .. }, Some(&pin)) = (&mut part, wiring.feedback.get(index)) {
            *feedback = pin.into();
            *volts = wiring.feedback_volts.unwrap_or(*volts);
        }
        parts.push((format!("{turns:?}").to_lowercase(), part));
    }
    parts
}

fn switches(wiring: &Wiring) -> Parts {
    let mut parts = Parts::new();
    let loads = [
        ("power", wiring.power, Load::Servos),
        ("pump", wiring.pump, Load::Pump),
        ("valve", wiring.valve, Load::Valve),
    ];
    for (name, pin, switches) in loads {
        let Some(pin) = pin.0 else { continue };
        let part = match wiring.switch_pulses {
            Some((off, on)) if matches!(switches, Load::Pump | Load::Valve) => {
                let (off, on) = if pin.is_inverted { (on, off) } else { (off, on) };
                Part::PulseSwitch { signal: Pin { is_inverted: false, ..pin }.into(), switches, off, on }
            }
            _ => Part::Mosfet { gate: pin.into(), switches },
        };
        parts.push((name.to_owned(), part));
    }
    parts
}

fn keys(wiring: &Wiring) -> Parts {
    let mut parts = Parts::new();
    if let Some(pin) = wiring.clock.0 {
        parts.push((CLOCK_BUTTON.to_owned(), Part::Button { pin: pin.into(), to: Wire::ground() }));
    }
    if !wiring.keypad_rows.is_empty() {
        let rows = wires(&wiring.keypad_rows);
        let columns = wires(&wiring.keypad_columns);
        parts.push(("keypad".to_owned(), Part::Keypad { rows, columns, keys: phone_keys() }));
    }
    parts
}

fn motors(wiring: &Wiring) -> Parts {
    let mut parts = Parts::new();
    for (axis, driver) in Axis::ALL.into_iter().zip(wiring.motors()) {
        let motor = axis.into();
        let driver = match driver {
            None => continue,
            Some(MotorWiring::Bridge { inputs, enable }) => {
                Part::L298N { inputs: wires(&inputs), enables: wires(enable.0.as_slice()), motor }
            }
            Some(MotorWiring::StepDir { step, direction, enable, microsteps }) => {
                let enable = Wire::from(enable).inverted();
                Part::StepDir { step: step.into(), direction: direction.into(), enable, microsteps, motor }
            }
        };
        parts.push((axis.name().to_owned(), driver));
    }
    for (axis, stop) in Axis::ALL.into_iter().zip(wiring.end_stops) {
        parts.extend(stop.0.map(|pin| (format!("{}_stop", axis.name()), Part::end_stop(pin.into(), axis))));
    }
    parts
}

fn magnet(wiring: &Wiring) -> Option<Part> {
    let switches = Load::Magnet;
    let enable = Wire::default();
    Some(match (wiring.lift, [wiring.magnet.0, wiring.magnet_flip.0]) {
        (LiftWiring::Servo { pin, down, up, flipped }, _) => Part::servo(pin.into(), Turns::Lift { down, up, flipped }),
        (LiftWiring::Stepper { step, direction, enable, steps_per_mm }, _) => {
            let enable = Wire::from(enable).inverted();
            let motor = Motor::Lift { steps_per_mm };
            Part::StepDir { step: step.into(), direction: direction.into(), enable, microsteps: 1, motor }
        }
        (LiftWiring::None, [pin, None]) => Part::Mosfet { gate: pin?.into(), switches },
        (LiftWiring::None, [pin, Some(flip)]) => Part::HBridge { inputs: wires(&[pin?, flip]), enable, switches },
    })
}

fn sensors(wiring: &Wiring, kind: SensorKind) -> Parts {
    let mut squares = wiring.squares();
    let mut parts: Parts = match &wiring.sensors {
        SensorBus::Matrix if wiring.reed_ranks.is_empty() => return Parts::new(),
        SensorBus::Matrix => {
            let ranks = wires(&wiring.reed_ranks);
            let files = wires(&wiring.reed_files);
            return vec![("sensors".to_owned(), Part::ReedMatrix { ranks, files, cathodes: wiring.cathodes })];
        }
        SensorBus::Multiplexers { address, enables, signals } => {
            let chip = |(index, &signal): (usize, &Pin)| {
                let enable = enables.get(index).copied().map(Wire::from).unwrap_or_default();
                (format!("mux{index}"), Part::Multiplexer { address: wires(address), enable, signal: signal.into() })
            };
            signals.iter().cycle().take(Square::NUM >> address.len()).enumerate().map(chip).collect()
        }
        &SensorBus::ShiftRegisters { load, clock, data } => {
            // `channels` counts in the order of reading, and each chip sends its last input first.
            squares.chunks_mut(8).for_each(<[Square]>::reverse);
            let load = load.into();
            let clock = clock.into();
            let data = data.into();
            vec![("chain".to_owned(), Part::Hc165 { load, clock, data, inhibit: Wire::default(), chips: 8 })]
        }
    };
    let squares = Squares(squares);
    let on = parts.iter().map(|(name, _)| Wire::named(name)).collect();
    let sensors = match kind {
        SensorKind::Reeds | SensorKind::None => Part::Reeds { squares, on, to: Wire::ground(), resistors: true },
        SensorKind::HallSwitches => Part::Halls { squares, on, resistors: true },
        SensorKind::AnalogHalls => Part::AnalogHalls { squares, on },
    };
    parts.push(("sensors".to_owned(), sensors));
    parts
}

fn wires(pins: &[Pin]) -> Vec<Wire> {
    pins.iter().copied().map(Wire::from).collect()
}
