//! A netlist as a controller's program needs it: for each job, the board's own pins.
//!
//! Our firmware, Firmata and Grbl are all set up from this, so they cannot disagree with the emulated circuit.

use std::collections::BTreeMap;

use cozy_chess::Square;

use super::{Axis, CLOCK_BUTTON, Load, Motor, Net, Netlist, Node, Part, PartJob, Turns, Wire, part::phone_keys};
use crate::{
    base::{
        document::InputError,
        units::{Megahertz, Micros, Volts},
    },
    model::{
        Pulse,
        kinematics::Joint,
        scene::{
            Scene,
            board::{ControllerBoard, Pin, SparePin},
            wiring::{Cathodes, LiftWiring, MotorWiring, SensorBus, ServoWire},
        },
    },
};

/// Every pin is on when it is high, unless it is inverted.
#[derive(Clone, Debug)]
pub struct Connections {
    pub board: ControllerBoard,
    /// One wire for each of the scene's servo channels.
    pub servos: Vec<ServoWire>,
    /// The address and the clock of the PCA9685 that some of those are on.
    pub pca9685: Option<(u8, Megahertz)>,
    pub servo_power: Option<Pin>,
    /// One driver and one end stop for each axis.
    pub motors: Vec<MotorWiring>,
    pub end_stops: Vec<Option<Pin>>,
    pub pump: Option<Pin>,
    pub valve: Option<Pin>,
    /// The pulses for off and on, if the pump and the valve take servo pulses.
    pub switch_pulses: Option<(Micros, Micros)>,
    pub magnet: Option<Pin>,
    pub magnet_flip: Option<Pin>,
    pub lift: LiftWiring,
    /// Four rows and three columns, or none of either.
    pub keypad_rows: Vec<Pin>,
    pub keypad_columns: Vec<Pin>,
    pub clock_button: Option<Pin>,
    pub grid: Option<GridPins>,
}

/// How the sensors under the slots reach the board.
#[derive(Clone, Debug)]
pub struct GridPins {
    pub bus: SensorBus,
    /// The square of each sensor, in the order in which they are read.
    pub squares: Vec<Square>,
    /// The lines of a matrix that are pulled low in turn, and those that are read.
    pub cathodes: Vec<Pin>,
    pub anodes: Vec<Pin>,
}

impl Connections {
    /// The pulse for a pump or a valve on this pin, unless its switch takes a level.
    pub fn pulse_for(&self, switch: Pin, is_on: bool) -> Option<Pulse> {
        let (off, on) = self.switch_pulses?;
        Some(Pulse(if is_on == switch.is_inverted { off } else { on }.0.round() as u16))
    }

    /// The pins that work the tool, other than a gripper's.
    pub fn tool_pins(&self) -> Vec<Pin> {
        let lift = match self.lift {
            LiftWiring::None => Vec::new(),
            LiftWiring::Servo { pin, .. } => vec![pin],
            LiftWiring::Stepper { step, direction, .. } => vec![step, direction],
        };
        [self.pump, self.magnet].into_iter().flatten().chain(lift).collect()
    }
}

/// The wiper of a servo's own potentiometer, on one of the board's analog inputs.
#[derive(Clone, Copy, Debug)]
pub struct FeedbackWire {
    pub pin: Pin,
    /// What it gives at the two ends of the servo's travel.
    pub volts: (Volts, Volts),
}

impl Scene {
    /// One wire for each joint, or none unless every joint has one.
    pub fn feedback_wires(&self) -> Vec<FeedbackWire> {
        let Ok(netlist) = self.netlist() else { return Vec::new() };
        let wire_of = |joint: Joint| {
            let (name, Part::Servo { feedback, volts, .. }) = netlist.part_for(PartJob::Servo(joint.into()))? else {
                return None;
            };
            let pin = netlist.plain_pin(name, feedback).ok()?;
            (volts.0 != volts.1).then_some(FeedbackWire { pin, volts: *volts })
        };
        self.joints().into_iter().map(wire_of).collect::<Option<_>>().unwrap_or_default()
    }

    /// Fails for a part that only an owner's own sketch can work.
    pub fn connections(&self) -> Result<Connections, InputError> {
        let netlist = self.netlist()?;
        let mut connections = Connections {
            board: netlist.board,
            servos: Vec::new(),
            pca9685: None,
            servo_power: netlist.switch_for(Load::Servos)?,
            motors: Vec::new(),
            end_stops: Vec::new(),
            pump: None,
            valve: None,
            switch_pulses: None,
            magnet: None,
            magnet_flip: None,
            lift: netlist.lift()?,
            keypad_rows: Vec::new(),
            keypad_columns: Vec::new(),
            clock_button: netlist.switch_to_ground(netlist.parts.get_key_value(CLOCK_BUTTON).map(as_named))?,
            grid: netlist.grid()?,
        };
        for turns in self.servo_jobs() {
            netlist.connect_servo(turns, &mut connections)?;
        }
        for axis in self.gantry().iter().flat_map(|gantry| gantry.each_axis()) {
            connections.motors.push(netlist.driver_of(axis)?);
            connections.end_stops.push(netlist.switch_to_ground(netlist.part_for(PartJob::EndStop(axis)))?);
        }
        netlist.connect_air(&mut connections)?;
        netlist.connect_magnet(&mut connections)?;
        netlist.connect_keypad(&mut connections)?;
        if self.tool.gripper().is_none() && connections.tool_pins().is_empty() {
            let problem = format!("no part of the `netlist` works the {}", self.tool.name());
            return Err(InputError::new(problem, "add one"));
        }
        Ok(connections)
    }
}

fn as_named<'a>((name, part): (&'a String, &'a Part)) -> (&'a str, &'a Part) {
    (name, part)
}

fn unsupported(name: &str) -> InputError {
    InputError::new(
        format!("only a sketch of your own can work `{name}` as the `netlist` has it"),
        "wire it in one of the ways that `wiring` can say",
    )
}

impl Netlist {
    fn required(&self, job: PartJob) -> Result<(&str, &Part), InputError> {
        self.part_for(job)
            .ok_or_else(|| InputError::new(format!("no part of the `netlist` works the {job}"), "add one"))
    }

    /// The board's pin that a wire of the part `name` leads to, if it leads anywhere.
    fn spare_pin(&self, name: &str, wire: &Wire) -> Result<Option<Pin>, InputError> {
        let pin = match &wire.node {
            None => return Ok(None),
            Some(Node::Pin(pin)) => Some(*pin),
            Some(Node::Name(on_shield)) => self.shield.pin_named(on_shield),
            Some(Node::Rail(_) | Node::Channel(..)) => None,
        };
        pin.map(|pin| Some(Pin { is_inverted: wire.is_inverted, ..pin })).ok_or_else(|| unsupported(name))
    }

    fn pin(&self, name: &str, wire: &Wire) -> Result<Pin, InputError> {
        self.spare_pin(name, wire)?.ok_or_else(|| unsupported(name))
    }

    /// The pins of wires that have no inverter in them.
    fn plain_pins(&self, name: &str, wires: &[Wire]) -> Result<Vec<Pin>, InputError> {
        wires.iter().map(|wire| self.plain_pin(name, wire)).collect()
    }

    fn plain_pin(&self, name: &str, wire: &Wire) -> Result<Pin, InputError> {
        if wire.is_inverted { Err(unsupported(name)) } else { self.pin(name, wire) }
    }

    /// A driver's enable input is low for on.
    fn enable_pin(&self, name: &str, wire: &Wire) -> Result<SparePin, InputError> {
        if wire == &Wire::ground() {
            return Ok(SparePin(None));
        }
        self.spare_pin(name, &wire.clone().inverted()).map(SparePin)
    }

    fn connect_servo(&self, turns: Turns, connections: &mut Connections) -> Result<(), InputError> {
        let (name, part) = self.required(PartJob::Servo(turns))?;
        let Part::Servo { signal, .. } = part else { return Err(unsupported(name)) };
        let Some(Net::Channel(driver, channel)) = self.net(signal) else {
            connections.servos.push(ServoWire::Pin(self.plain_pin(name, signal)?));
            return Ok(());
        };
        let Some(Part::Pca9685 { address, mhz, enable }) = self.parts.get(driver) else {
            return Err(unsupported(name));
        };
        let is_second_chip = *connections.pca9685.get_or_insert((*address, *mhz)) != (*address, *mhz);
        if is_second_chip || self.enable_pin(driver, enable)?.0.is_some() {
            return Err(unsupported(driver));
        }
        connections.servos.push(ServoWire::Pca9685(channel));
        Ok(())
    }

    fn driver_of(&self, axis: Axis) -> Result<MotorWiring, InputError> {
        let (name, part) = self.required(PartJob::Motor(axis))?;
        let Part::L298N { inputs, enables, .. } = part else { return self.step_driver(name, part) };
        let inputs: Vec<Pin> = inputs.iter().map(|wire| self.pin(name, wire)).collect::<Result<_, _>>()?;
        let enable = match &enables[..] {
            [] => None,
            [both] => self.spare_pin(name, both)?,
            _ => return Err(unsupported(name)),
        };
        Ok(MotorWiring::Bridge { inputs: inputs.try_into().map_err(|_| unsupported(name))?, enable: SparePin(enable) })
    }

    fn step_driver(&self, name: &str, part: &Part) -> Result<MotorWiring, InputError> {
        let (step, direction, enable, microsteps) = match part {
            Part::StepDir { step, direction, enable, microsteps, .. } => (step, direction, enable, *microsteps),
            Part::A4988 { step, direction, enable, microsteps, mode, .. }
            | Part::Drv8825 { step, direction, enable, microsteps, mode, .. }
                if mode.is_empty() =>
            {
                (step, direction, enable, *microsteps)
            }
            _ => return Err(unsupported(name)),
        };
        let step = self.pin(name, step)?;
        let direction = self.pin(name, direction)?;
        Ok(MotorWiring::StepDir { step, direction, enable: self.enable_pin(name, enable)?, microsteps })
    }

    fn lift(&self) -> Result<LiftWiring, InputError> {
        let Some((name, part)) = self.part_for(PartJob::Lift) else { return Ok(LiftWiring::None) };
        if let Part::Servo { signal, turns: Turns::Lift { down, up, flipped }, .. } = part {
            return Ok(LiftWiring::Servo {
                pin: self.plain_pin(name, signal)?,
                down: *down,
                up: *up,
                flipped: *flipped,
            });
        }
        match (self.step_driver(name, part)?, part.motor()) {
            (MotorWiring::StepDir { step, direction, enable, .. }, Some(Motor::Lift { steps_per_mm })) => {
                Ok(LiftWiring::Stepper { step, direction, enable, steps_per_mm })
            }
            _ => Err(unsupported(name)),
        }
    }

    /// The pin of a load that is switched by a level. A switch that a person works has none.
    fn switch_for(&self, load: Load) -> Result<Option<Pin>, InputError> {
        match self.part_for(PartJob::Load(load)) {
            None | Some((_, Part::HandSwitch { .. })) => Ok(None),
            Some((name, Part::Mosfet { gate: wire, .. } | Part::Relay { input: wire, .. })) => {
                self.spare_pin(name, wire)
            }
            Some((name, _)) => Err(unsupported(name)),
        }
    }

    fn connect_air(&self, connections: &mut Connections) -> Result<(), InputError> {
        let Some((name, Part::PulseSwitch { signal, off, on, .. })) = self.part_for(PartJob::Load(Load::Pump)) else {
            connections.pump = self.switch_for(Load::Pump)?;
            connections.valve = self.switch_for(Load::Valve)?;
            return Ok(());
        };
        connections.pump = Some(self.plain_pin(name, signal)?);
        connections.switch_pulses = Some((*off, *on));
        // The valve must take the pump's two pulses, one way round or the other.
        connections.valve = match self.part_for(PartJob::Load(Load::Valve)) {
            None => None,
            Some((name, Part::PulseSwitch { signal, off: its_off, on: its_on, .. }))
                if [(off, on), (on, off)].contains(&(its_off, its_on)) =>
            {
                Some(Pin { is_inverted: its_off == on, ..self.plain_pin(name, signal)? })
            }
            Some((name, _)) => return Err(unsupported(name)),
        };
        Ok(())
    }

    fn connect_magnet(&self, connections: &mut Connections) -> Result<(), InputError> {
        let Some((name, Part::HBridge { inputs, enable, .. })) = self.part_for(PartJob::Load(Load::Magnet)) else {
            connections.magnet = self.switch_for(Load::Magnet)?;
            return Ok(());
        };
        let ([on, flipped], true) = (&inputs[..], enable.is_absent()) else { return Err(unsupported(name)) };
        connections.magnet = Some(self.pin(name, on)?);
        connections.magnet_flip = Some(self.pin(name, flipped)?);
        Ok(())
    }

    fn switch_to_ground(&self, part: Option<(&str, &Part)>) -> Result<Option<Pin>, InputError> {
        match part {
            None => Ok(None),
            Some((name, Part::Button { pin, to } | Part::EndStop { pin, to, .. })) if *to == Wire::ground() => {
                self.spare_pin(name, pin)
            }
            Some((name, _)) => Err(unsupported(name)),
        }
    }

    fn connect_keypad(&self, connections: &mut Connections) -> Result<(), InputError> {
        for (name, part) in &self.parts {
            let Part::Keypad { rows, columns, keys } = part else { continue };
            if rows.len() != 4 || *keys != phone_keys() {
                return Err(unsupported(name));
            }
            connections.keypad_rows = self.plain_pins(name, rows)?;
            connections.keypad_columns = self.plain_pins(name, columns)?;
        }
        Ok(())
    }

    fn grid(&self) -> Result<Option<GridPins>, InputError> {
        // Each sensor, by the chip that it is on and its channel there.
        let mut sensors: BTreeMap<(&str, u8), Square> = BTreeMap::new();
        for (name, part) in &self.parts {
            let (squares, on) = match part {
                Part::ReedMatrix { ranks, files, cathodes } => {
                    return self.matrix(name, ranks, files, *cathodes).map(Some);
                }
                Part::Reeds { to, .. } if *to != Wire::ground() => return Err(unsupported(name)),
                Part::Reeds { squares, on, .. }
                | Part::Halls { squares, on, .. }
                | Part::AnalogHalls { squares, on } => (squares, on),
                _ => continue,
            };
            for (&square, wire) in squares.0.iter().zip(self.spread(on)) {
                let (Some(Net::Channel(chip, channel)), false) = (self.net(&wire), wire.is_inverted) else {
                    return Err(unsupported(name));
                };
                sensors.insert((chip, channel), square);
            }
        }
        let mut chips: Vec<&str> = sensors.keys().map(|&(chip, _)| chip).collect();
        chips.dedup();
        let Some(&first) = chips.first() else { return Ok(None) };
        if sensors.len() != Square::NUM {
            return Err(unsupported(first));
        }
        let mut squares: Vec<Square> = sensors.values().copied().collect();
        let bus = match &self.parts[first] {
            Part::Hc165 { load, clock, data, inhibit, chips: 8 } if inhibit.is_absent() && chips.len() == 1 => {
                // Each chip sends its last input first.
                squares.chunks_mut(8).for_each(<[Square]>::reverse);
                let load = self.plain_pin(first, load)?;
                let clock = self.plain_pin(first, clock)?;
                SensorBus::ShiftRegisters { load, clock, data: self.plain_pin(first, data)? }
            }
            Part::Multiplexer { address, .. } => self.multiplexers(&chips, address)?,
            _ => return Err(unsupported(first)),
        };
        Ok(Some(GridPins { bus, squares, cathodes: Vec::new(), anodes: Vec::new() }))
    }

    /// A matrix is read along its cathodes.
    fn matrix(&self, name: &str, ranks: &[Wire], files: &[Wire], cathodes: Cathodes) -> Result<GridPins, InputError> {
        let ranks = self.plain_pins(name, ranks)?;
        let files = self.plain_pins(name, files)?;
        let bus = SensorBus::Matrix;
        Ok(match cathodes {
            Cathodes::Ranks => GridPins { bus, squares: Square::ALL.into(), cathodes: ranks, anodes: files },
            Cathodes::Files => {
                let squares = cozy_chess::File::ALL.iter().flat_map(|file| file.bitboard()).collect();
                GridPins { bus, squares, cathodes: files, anodes: ranks }
            }
        })
    }

    /// The chips must share their address pins, and have either an enable each or none.
    fn multiplexers(&self, chips: &[&str], shared_address: &[Wire]) -> Result<SensorBus, InputError> {
        let mut enables = Vec::new();
        let mut signals = Vec::new();
        for &name in chips {
            let Part::Multiplexer { address, enable, signal } = &self.parts[name] else {
                return Err(unsupported(name));
            };
            if address != shared_address || chips.len() != Square::NUM >> address.len() {
                return Err(unsupported(name));
            }
            if !enable.is_absent() && *enable != Wire::ground() {
                enables.push(self.plain_pin(name, enable)?);
            }
            signals.push(self.plain_pin(name, signal)?);
        }
        if ![0, chips.len()].contains(&enables.len()) {
            return Err(unsupported(chips[0]));
        }
        Ok(SensorBus::Multiplexers { address: self.plain_pins(chips[0], shared_address)?, enables, signals })
    }
}
