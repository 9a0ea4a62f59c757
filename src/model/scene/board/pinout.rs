//! What each pin of a board, of a shield and of Grbl is for. Validation, our firmware and the emulated circuit all read
//! these tables. The figures are from the Arduino core's `pins_arduino.h` and Grbl's `cpu_map.h`.

use super::Pin;

/// The pins of one board. A number is the one that a sketch uses, so an UNO's A0 is 14.
pub struct Pinout {
    /// The chip's port and bit for each pin in turn, such as `B5`.
    pub(super) ports: &'static str,
    pub(super) first_analog: u8,
    /// Only `analogRead` reaches these pins. They have no output and no pull-up.
    pub(super) analog_only: &'static [u8],
    /// The pin of the LED that the bootloader blinks.
    pub led: Pin,
    /// Whether the LED hangs straight on its pin, with no amplifier, and so holds it low against a pull-up.
    pub(super) led_loads_its_pin: bool,
    /// For timer 0 and up, the PWM pin of each of its channels.
    pub timers: &'static [&'static [u8]],
    /// RX and TX of each UART. The first is the USB link.
    pub uarts: &'static [[Pin; 2]],
    /// SDA and SCL.
    pub i2c: [Pin; 2],
    /// MOSI, MISO and SCK.
    pub spi: [Pin; 3],
}

const fn pair(first: u8, second: u8) -> [Pin; 2] {
    [Pin::digital(first), Pin::digital(second)]
}

pub(super) const UNO: Pinout = Pinout {
    ports: "D0D1D2D3D4D5D6D7B0B1B2B3B4B5C0C1C2C3C4C5",
    first_analog: 14,
    analog_only: &[],
    led: Pin::digital(13),
    led_loads_its_pin: false,
    timers: &[&[6, 5], &[9, 10], &[11, 3]],
    uarts: &[pair(0, 1)],
    i2c: [Pin::analog(4), Pin::analog(5)],
    spi: [Pin::digital(11), Pin::digital(12), Pin::digital(13)],
};

pub(super) const NANO: Pinout = Pinout {
    // The chip has no port F, so that name is free for the two pins that belong to no port.
    ports: "D0D1D2D3D4D5D6D7B0B1B2B3B4B5C0C1C2C3C4C5F6F7",
    analog_only: &[20, 21],
    led_loads_its_pin: true,
    ..UNO
};

pub(super) const MEGA: Pinout = Pinout {
    ports: "E0E1E4E5G5E3H3H4H5H6B4B5B6B7J1J0H1H0D3D2D1D0A0A1A2A3A4A5A6A7C7C6C5C4C3C2C1C0D7G2G1G0L7L6L5L4L3L2L1L0B3B2B1B0\
            F0F1F2F3F4F5F6F7K0K1K2K3K4K5K6K7",
    first_analog: 54,
    analog_only: &[],
    led: Pin::digital(13),
    led_loads_its_pin: false,
    timers: &[&[13, 4], &[11, 12, 13], &[10, 9], &[5, 2, 3], &[6, 7, 8], &[46, 45, 44]],
    uarts: &[pair(0, 1), pair(19, 18), pair(17, 16), pair(15, 14)],
    i2c: pair(20, 21),
    spi: [Pin::digital(51), Pin::digital(50), Pin::digital(52)],
};

/// The pins of a shield for stepper drivers.
pub struct ShieldPinout {
    /// Each name on the shield, with the number of its pin.
    pub names: &'static [(&'static str, u8)],
    /// A resistor holds each of these pins high, so the drivers stay off until a sketch drives it low.
    pub pulled_high: &'static [u8],
}

#[rustfmt::skip]
pub const CNC_SHIELD: ShieldPinout = ShieldPinout {
    names: &[
        ("X_STEP", 2), ("X_DIR", 5), ("X_ENABLE", 8), ("X_MIN", 9), ("X_MAX", 9),
        ("Y_STEP", 3), ("Y_DIR", 6), ("Y_ENABLE", 8), ("Y_MIN", 10), ("Y_MAX", 10),
        ("Z_STEP", 4), ("Z_DIR", 7), ("Z_ENABLE", 8), ("Z_MIN", 11), ("Z_MAX", 11),
        ("SPINDLE_ENABLE", 12), ("SPINDLE_DIR", 13), ("ABORT", 14), ("HOLD", 15), ("RESUME", 16), ("COOLANT", 17),
    ],
    pulled_high: &[8],
};

#[rustfmt::skip]
pub const RAMPS: ShieldPinout = ShieldPinout {
    names: &[
        ("X_STEP", 54), ("X_DIR", 55), ("X_ENABLE", 38), ("X_MIN", 3), ("X_MAX", 2),
        ("Y_STEP", 60), ("Y_DIR", 61), ("Y_ENABLE", 56), ("Y_MIN", 14), ("Y_MAX", 15),
        ("Z_STEP", 46), ("Z_DIR", 48), ("Z_ENABLE", 62), ("Z_MIN", 18), ("Z_MAX", 19),
        ("E0_STEP", 26), ("E0_DIR", 28), ("E0_ENABLE", 24), ("E1_STEP", 36), ("E1_DIR", 34), ("E1_ENABLE", 30),
        ("SERVO0", 11), ("SERVO1", 6), ("SERVO2", 5), ("SERVO3", 4), ("BED", 8), ("FAN", 9), ("HEATER", 10),
    ],
    pulled_high: &[38, 56, 62, 24, 30],
};

impl ShieldPinout {
    pub fn pin_named(&self, name: &str) -> Option<Pin> {
        let (_, number) = self.names.iter().find(|(known, _)| known.eq_ignore_ascii_case(name))?;
        Some(Pin::digital(*number))
    }
}

/// The pins that Grbl 1.1 is built for on an UNO or a Nano.
pub struct GrblPinout {
    /// Step and direction, for X, Y and Z.
    pub motors: [[Pin; 2]; 3],
    pub end_stops: [Pin; 3],
    pub spindle: Pin,
    pub coolant: Pin,
}

pub const GRBL: GrblPinout = GrblPinout {
    motors: [pair(2, 5), pair(3, 6), pair(4, 7)],
    end_stops: [Pin::digital(9), Pin::digital(10), Pin::digital(12)],
    spindle: Pin::digital(11),
    coolant: Pin::analog(3),
};
