//! What a virtual servo's registers hold as it is switched on, and the registers that only it has a use for.

use crate::{
    base::units::Volts,
    control::protocol::bus::{Field, Registers},
    model::{
        bus::{BusFamily, ServoRange},
        scene::actuators::ServoBus,
    },
};

pub(super) mod feetech {
    use super::Field;

    pub const ANSWER_LEVEL: Field = Field::at(8, 1);
    pub const MOST_POWER: Field = Field::at(16, 2);
    /// After `OVERLOAD_TIME` hundredths of a second above `OVERLOAD_POWER` percent, it keeps to `PROTECTED_POWER` percent.
    pub const PROTECTED_POWER: Field = Field::at(34, 1);
    pub const OVERLOAD_TIME: Field = Field::at(35, 1);
    pub const OVERLOAD_POWER: Field = Field::at(36, 1);
    /// While this is 1, what is written to the EEPROM's registers lasts only until the power goes.
    pub const LOCK: Field = Field::at(55, 1);
    /// Written to the torque's register, this makes the present position the middle one.
    pub const SET_MIDDLE: i32 = 128;
    pub const READ_ONLY: [std::ops::Range<usize>; 2] = [0..5, 56..80];
    pub const LENGTH: usize = 87;
}

pub(super) mod dynamixel {
    use super::Field;

    pub const FIRMWARE: Field = Field::at(6, 1);
    pub const MOST_POWER: Field = Field::at(36, 2);
    pub const ANSWER_LEVEL: Field = Field::at(68, 1);
    pub const READ_ONLY: [std::ops::Range<usize>; 3] = [0..7, 69..71, 120..147];
    pub const LENGTH: usize = 147;
}

/// An address, a size and a value. The firmware's versions, and the registers that the makers give no value for, are
/// as owners commonly read them.
const FEETECH_EEPROM: [(u8, u8, i32); 20] = [
    (0, 1, 3),
    (1, 1, 10),
    (8, 1, 1),
    (13, 1, 70),
    (15, 1, 40),
    (16, 2, 1000),
    (18, 1, 12),
    (19, 1, 44),
    (20, 1, 47),
    (24, 1, 16),
    (26, 1, 1),
    (27, 1, 1),
    (28, 2, 310),
    (30, 1, 1),
    (34, 1, 20),
    (35, 1, 200),
    (36, 1, 80),
    (37, 1, 10),
    (38, 1, 200),
    (39, 1, 200),
];
const DYNAMIXEL_EEPROM: [(u8, u8, i32); 12] = [
    (6, 1, 45),
    (9, 1, 250),
    (11, 1, 3),
    (12, 1, 255),
    (13, 1, 2),
    (24, 4, 10),
    (31, 1, 80),
    (36, 2, 885),
    (38, 2, 1193),
    (40, 4, 32767),
    (44, 4, 350),
    (63, 1, 52),
];

/// The EEPROM of a servo that has been given this ID and calibration, and that suits this supply.
pub(super) fn eeprom(bus: &ServoBus, range: ServoRange, supply: Volts) -> Registers {
    let mut registers = Registers::blank(bus.family());
    let map = registers.map;
    let tenths = |share: f64| (supply.0 * share * 10.0).round() as i32;
    let usual = match bus.family() {
        BusFamily::Feetech => &FEETECH_EEPROM[..],
        BusFamily::Dynamixel => {
            registers.set(map.least_voltage, tenths(0.79));
            &DYNAMIXEL_EEPROM[..]
        }
    };
    usual.iter().for_each(|&(address, size, value)| registers.set(Field::at(address, size), value));
    registers.set(map.most_voltage, if supply > Volts(8.0) { tenths(1.17) } else { 80 });
    registers.set(map.model, bus.model.number().into());
    registers.set(map.id, range.id.into());
    registers.set(map.baud, map.rates.iter().position(|&rate| rate == bus.baud).unwrap_or(0) as i32);
    registers.set(map.homing_offset, range.homing_offset);
    registers.set(map.least_position, range.range_min);
    registers.set(map.most_position, range.range_max);
    for (field, gain) in map.gains.into_iter().zip([bus.gains.0, bus.gains.1, bus.gains.2]) {
        registers.set(field, gain.into());
    }
    registers
}

/// The registers as a servo with this EEPROM starts up.
pub(super) fn at_power_up(eeprom: &Registers, family: BusFamily) -> Registers {
    let mut registers = eeprom.clone();
    let power_limit = registers.map.power_limit;
    match family {
        BusFamily::Feetech => {
            registers.set(power_limit, eeprom.get(feetech::MOST_POWER));
            registers.set(feetech::LOCK, 1);
        }
        BusFamily::Dynamixel => {
            registers.set(power_limit, eeprom.get(dynamixel::MOST_POWER));
            registers.set(dynamixel::ANSWER_LEVEL, 2);
        }
    }
    registers
}
