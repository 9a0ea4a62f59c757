//! The part of a `config.h` that is about sensors and keys. It is the same in every sketch.

use cozy_chess::Square;

use super::config::{list, name, pins, wire};
use crate::{
    base::{document::InputError, units::Ratio},
    model::scene::{
        Scene, SensorKind,
        board::Pin,
        netlist::{Connections, GridPins},
        wiring::SensorBus,
    },
};

const COUNTS_PER_VOLT: f64 = 1024.0 / 5.0;

/// Less than this is lost in an Arduino's noise and in the spread of the sensors' zeros.
const LEAST_COUNTS: f64 = 8.0;

pub(super) fn settings(scene: &Scene, wired: &Connections) -> Result<String, InputError> {
    require_readable(scene, wired)?;
    if wired.clock_button.is_some() && !wired.keypad_rows.is_empty() {
        let problem = "boardtwin's firmware reads a keypad or a clock button, and not both";
        return Err(InputError::new(problem, "leave one of them unwired"));
    }
    let keys = format!(
        "const bool HAS_KEYPAD = {};\n\
         const uint8_t KEYPAD_ROWS[4] = {}, KEYPAD_COLUMNS[3] = {};\n\
         const uint8_t CLOCK_BUTTON = {};\n",
        !wired.keypad_rows.is_empty(),
        pins(&wired.keypad_rows),
        pins(&wired.keypad_columns),
        name(wired.clock_button),
    );
    Ok([keys, grid(scene, wired.grid.as_ref())?].join("\n"))
}

/// Refuses a switch on a pin that cannot show it: our sketches read each with the chip's own pull-up.
fn require_readable(scene: &Scene, wired: &Connections) -> Result<(), InputError> {
    let board = wired.board;
    let mut switches = wired.keypad_columns.clone();
    switches.extend(wired.end_stops.iter().flatten().chain(&wired.clock_button));
    if let Some(grid) = &wired.grid {
        switches.extend(&grid.anodes);
        match &grid.bus {
            SensorBus::Multiplexers { signals, .. } if scene.sensors.kind != SensorKind::AnalogHalls => {
                switches.extend(signals)
            }
            SensorBus::Matrix | SensorBus::Multiplexers { .. } | SensorBus::ShiftRegisters { .. } => {}
        }
    }
    for pin in switches {
        let Some(place) = board.locate(pin) else { continue };
        let problem = if board.is_analog_only(place) {
            format!("a Nano's {pin} is analog only, so it has no pull-up and cannot read a switch")
        } else if board.held_low_by_led() == Some(place) {
            format!("a Nano's LED holds {pin} low against the pull-up, so a switch there always reads as closed")
        } else {
            continue;
        };
        return Err(InputError::new(problem, "choose another pin"));
    }
    Ok(())
}

fn grid(scene: &Scene, grid: Option<&GridPins>) -> Result<String, InputError> {
    let bus = grid.map(|grid| &grid.bus);
    let [cathodes, anodes]: [&[Pin]; 2] = grid.map_or([&[]; 2], |grid| [&grid.cathodes, &grid.anodes]);
    let squares = grid.map_or(&Square::ALL[..], |grid| &grid.squares);
    let [address, enables, signals]: [&[Pin]; 3] = match bus {
        Some(SensorBus::Multiplexers { address, enables, signals }) => [address, enables, signals],
        _ => [&[]; 3],
    };
    let [load, clock, data] = match bus {
        Some(&SensorBus::ShiftRegisters { load, clock, data }) => {
            [Pin { is_inverted: true, ..load }, clock, data].map(Some)
        }
        _ => [None; 3],
    };
    let is_analog = scene.sensors.kind == SensorKind::AnalogHalls;
    let counts = |field: Ratio| (field.0 * scene.sensors.halls.swing.0 * COUNTS_PER_VOLT).round().min(512.0);
    if is_analog && counts(scene.sensors.halls.off_at) < LEAST_COUNTS {
        let problem = format!(
            "`halls.off_at` is only {} counts of the converter, which is lost in its noise",
            counts(scene.sensors.halls.off_at)
        );
        return Err(InputError::new(problem, "raise it, or use stronger magnets and raise `halls.swing`"));
    }
    Ok(format!(
        "const bool HAS_SENSORS = {};\n\
         // The square of each channel, with a1 as 0, b1 as 1 and h8 as 63.\n\
         const uint8_t SQUARES[64] PROGMEM = {};\n\
         const bool HAS_MATRIX = {};\n\
         const uint8_t MATRIX_CATHODES[8] = {}, MATRIX_ANODES[8] = {};\n\
         // Multiplexers, with an enable and a signal for each chip.\n\
         const uint8_t MUX_ADDRESS_BITS = {}, MUX_ADDRESS[4] = {};\n\
         const uint8_t MUX_ENABLES[8] = {};\n\
         const uint8_t MUX_SIGNALS[8] = {};\n\
         // Counts from the middle of the converter's range.\n\
         const bool IS_ANALOG = {is_analog};\n\
         const int16_t HALL_ON = {}, HALL_OFF = {};\n\
         const Wire SHIFT_LOAD = {}, SHIFT_CLOCK = {};\n\
         const uint8_t SHIFT_DATA = {};\n",
        grid.is_some(),
        list(squares.iter().map(|&square| square as u8)),
        !cathodes.is_empty(),
        pins(cathodes),
        pins(anodes),
        address.len(),
        pins(address),
        list((0..8).map(|chip| name(enables.get(chip).copied()))),
        list((0..8).map(|chip| name(signals.get(chip).or(signals.first()).copied()))),
        counts(scene.sensors.halls.on_at),
        counts(scene.sensors.halls.off_at),
        wire(load),
        wire(clock),
        name(data),
    ))
}
