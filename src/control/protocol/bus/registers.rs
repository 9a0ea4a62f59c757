//! Where each family keeps what, from Feetech's memory table for the STS series and Robotis's manual for the X series.

use std::ops::Range;

use crate::{
    base::units::{Celsius, Volts},
    model::bus::{BusFamily, Gains, ServoRange},
};

const TABLE_LENGTH: usize = 256;

/// A register, or a run of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Field {
    pub address: u8,
    pub size: u8,
    /// A Feetech writes a signed number as its size, with this bit for the sign. A Dynamixel uses two's complement.
    sign_bit: Option<u8>,
}

impl Field {
    pub const fn at(address: u8, size: u8) -> Self {
        Self { address, size, sign_bit: None }
    }

    pub const fn signed_at(address: u8, sign_bit: u8) -> Self {
        Self { address, size: 2, sign_bit: Some(sign_bit) }
    }

    pub fn range(self) -> Range<usize> {
        usize::from(self.address)..usize::from(self.address) + usize::from(self.size)
    }

    pub fn encode(self, value: i32) -> Vec<u8> {
        let bits = match self.sign_bit {
            Some(bit) => value.abs().min((1 << bit) - 1) | i32::from(value < 0) << bit,
            None => value,
        };
        bits.to_le_bytes().into_iter().take(self.size.into()).collect()
    }

    fn decode(self, bytes: &[u8]) -> i32 {
        let bits = bytes.iter().rfold(0_i32, |high, &low| high << 8 | i32::from(low));
        match self.sign_bit {
            Some(bit) if bits >> bit & 1 == 1 => -(bits & ((1 << bit) - 1)),
            Some(bit) => bits & ((1 << bit) - 1),
            None => bits,
        }
    }
}

/// Why a servo has raised its alarm.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ServoAlarm {
    Voltage,
    Heat,
    Encoder,
    Current,
    Overload,
}

#[derive(Debug)]
pub struct RegisterMap {
    pub model: Field,
    pub id: Field,
    pub baud: Field,
    pub mode: Field,
    /// What `mode` may read in a servo that holds a position.
    pub position_modes: &'static [i32],
    pub homing_offset: Field,
    pub least_position: Field,
    pub most_position: Field,
    pub most_temperature: Field,
    pub least_voltage: Field,
    pub most_voltage: Field,
    /// P, I and D.
    pub gains: [Field; 3],
    /// Everything before this register is EEPROM.
    pub torque: Field,
    pub acceleration: Field,
    pub speed_limit: Field,
    /// What one unit of `acceleration` and of `speed_limit` is, in degrees and seconds.
    pub acceleration_unit: f64,
    pub speed_unit: f64,
    pub power_limit: Field,
    /// What `power_limit` and `power` read at full power.
    pub full_power: f64,
    pub goal: Field,
    pub position: Field,
    pub speed: Field,
    pub power: Field,
    pub current: Field,
    pub voltage: Field,
    pub temperature: Field,
    pub moving: Field,
    pub alarms: Field,
    pub alarm_bits: [(ServoAlarm, u8); 5],
    /// The rate for each value of `baud`.
    pub rates: &'static [u32],
    /// The runs that a host reads at once. An answer does not say what it answers, so each has a length of its own.
    pub settings: Field,
    pub control: Field,
    pub state: Field,
}

static FEETECH: RegisterMap = RegisterMap {
    model: Field::at(3, 2),
    id: Field::at(5, 1),
    baud: Field::at(6, 1),
    mode: Field::at(33, 1),
    position_modes: &[0],
    homing_offset: Field::signed_at(31, 11),
    least_position: Field::at(9, 2),
    most_position: Field::at(11, 2),
    most_temperature: Field::at(13, 1),
    least_voltage: Field::at(15, 1),
    most_voltage: Field::at(14, 1),
    gains: [Field::at(21, 1), Field::at(23, 1), Field::at(22, 1)],
    torque: Field::at(40, 1),
    acceleration: Field::at(41, 1),
    speed_limit: Field::signed_at(46, 15),
    acceleration_unit: 100.0 * 360.0 / 4096.0,
    speed_unit: 360.0 / 4096.0,
    power_limit: Field::at(48, 2),
    full_power: 1000.0,
    goal: Field::signed_at(42, 15),
    position: Field::signed_at(56, 15),
    speed: Field::signed_at(58, 15),
    power: Field::signed_at(60, 10),
    current: Field::at(69, 2),
    voltage: Field::at(62, 1),
    temperature: Field::at(63, 1),
    moving: Field::at(66, 1),
    alarms: Field::at(65, 1),
    alarm_bits: [
        (ServoAlarm::Overload, 5),
        (ServoAlarm::Heat, 2),
        (ServoAlarm::Voltage, 0),
        (ServoAlarm::Current, 3),
        (ServoAlarm::Encoder, 1),
    ],
    rates: &[1_000_000, 500_000, 250_000, 128_000, 115_200, 76_800, 57_600, 38_400],
    settings: Field::at(0, 40),
    control: Field::at(40, 8),
    state: Field::at(56, 11),
};

static DYNAMIXEL: RegisterMap = RegisterMap {
    model: Field::at(0, 2),
    id: Field::at(7, 1),
    baud: Field::at(8, 1),
    mode: Field::at(11, 1),
    position_modes: &[3, 4, 5],
    homing_offset: Field::at(20, 4),
    least_position: Field::at(52, 4),
    most_position: Field::at(48, 4),
    most_temperature: Field::at(31, 1),
    least_voltage: Field::at(34, 2),
    most_voltage: Field::at(32, 2),
    gains: [Field::at(84, 2), Field::at(82, 2), Field::at(80, 2)],
    torque: Field::at(64, 1),
    acceleration: Field::at(108, 4),
    speed_limit: Field::at(112, 4),
    acceleration_unit: 214.577 * 360.0 / 3600.0,
    speed_unit: 0.229 * 360.0 / 60.0,
    power_limit: Field::at(100, 2),
    full_power: 885.0,
    goal: Field::at(116, 4),
    position: Field::at(132, 4),
    speed: Field::at(128, 4),
    power: Field::at(124, 2),
    current: Field::at(126, 2),
    voltage: Field::at(144, 2),
    temperature: Field::at(146, 1),
    moving: Field::at(122, 1),
    alarms: Field::at(70, 1),
    alarm_bits: [
        (ServoAlarm::Overload, 5),
        (ServoAlarm::Heat, 2),
        (ServoAlarm::Voltage, 0),
        (ServoAlarm::Current, 4),
        (ServoAlarm::Encoder, 3),
    ],
    rates: &[9600, 57_600, 115_200, 1_000_000, 2_000_000, 3_000_000, 4_000_000],
    settings: Field::at(0, 64),
    control: Field::at(64, 56),
    state: Field::at(132, 15),
};

impl RegisterMap {
    pub fn of(family: BusFamily) -> &'static Self {
        match family {
            BusFamily::Feetech => &FEETECH,
            BusFamily::Dynamixel => &DYNAMIXEL,
        }
    }
}

/// One servo's registers, or a host's copy of them.
#[derive(Clone, Debug)]
pub struct Registers {
    pub map: &'static RegisterMap,
    pub bytes: [u8; TABLE_LENGTH],
}

impl Registers {
    pub fn blank(family: BusFamily) -> Self {
        Self { map: RegisterMap::of(family), bytes: [0; TABLE_LENGTH] }
    }

    pub fn get(&self, field: Field) -> i32 {
        field.decode(&self.bytes[field.range()])
    }

    pub fn set(&mut self, field: Field, value: i32) {
        self.bytes[field.range()].copy_from_slice(&field.encode(value));
    }

    /// Takes in the data of an answer. Returns the run of registers that it was, if it has the length of one.
    pub fn take_in(&mut self, data: &[u8]) -> Option<Field> {
        let runs = [self.map.settings, self.map.control, self.map.state];
        let run = runs.into_iter().find(|run| usize::from(run.size) == data.len())?;
        self.bytes[run.range()].copy_from_slice(data);
        Some(run)
    }

    pub fn id(&self) -> u8 {
        self.get(self.map.id) as u8
    }

    pub fn has_torque(&self) -> bool {
        self.get(self.map.torque) == 1
    }

    pub fn gains(&self) -> Gains {
        let [p, i, d] = self.map.gains.map(|field| self.get(field) as u16);
        Gains(p, i, d)
    }

    pub fn volts(&self) -> Volts {
        Volts(f64::from(self.get(self.map.voltage)) / 10.0)
    }

    pub fn temperature(&self) -> Celsius {
        Celsius(self.get(self.map.temperature).into())
    }

    /// The offset and the limits that it holds, as LeRobot would have written them.
    pub fn range(&self) -> ServoRange {
        // No servo holds more than a few turns, and a broken answer must not overflow the sums that follow.
        let steps = |field| self.get(field).clamp(-(1 << 20), 1 << 20);
        ServoRange {
            id: self.id(),
            drive_mode: 0,
            homing_offset: steps(self.map.homing_offset),
            range_min: steps(self.map.least_position),
            range_max: steps(self.map.most_position),
        }
    }

    /// The gravest alarm that it has raised.
    pub fn alarm(&self) -> Option<ServoAlarm> {
        let bits = self.get(self.map.alarms);
        self.map.alarm_bits.into_iter().find(|(_, bit)| bits >> bit & 1 == 1).map(|(alarm, _)| alarm)
    }

    pub fn set_alarm(&mut self, alarm: ServoAlarm, is_raised: bool) {
        let mask: i32 = self.map.alarm_bits.iter().filter(|(known, _)| *known == alarm).map(|(_, bit)| 1 << bit).sum();
        let others = self.get(self.map.alarms) & !mask;
        self.set(self.map.alarms, if is_raised { others | mask } else { others });
    }
}
