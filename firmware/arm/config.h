// This robot's pins and limits. `boardtwin firmware write` makes this file from a scene's `wiring`.
// A wire is {pin, whether it is inverted}.
#pragma once

#ifndef __AVR_ATmega328P__
#error "These pins are for the UNO (ATmega328P). Choose it under Tools > Board."
#endif

const uint8_t PROTOCOL = 1;

// The base, shoulder, elbow. Each is on a pin, or on a channel of a PCA9685.
const uint8_t SERVOS = 3;
const uint8_t SERVO_PINS[SERVOS] = {9, 10, 11};
const uint8_t SERVO_CHANNELS[SERVOS] = {NO_PIN, NO_PIN, NO_PIN};
const uint16_t PARKED_US[SERVOS] = {1472, 1666, 1162};
const uint16_t LEAST_US[SERVOS] = {544, 596, 750};
const uint16_t MOST_US[SERVOS] = {2400, 2091, 2142};
const uint8_t PCA9685_ADDRESS = 0x00;  // 0 with none
const uint32_t PCA9685_KHZ = 25000;
const Wire SERVO_POWER = {NO_PIN, false};

// The joints' feedback wires, with their readings and their pulses at the two ends of the travel.
const uint8_t FEEDBACKS = 0;
const uint8_t FEEDBACK_PINS[SERVOS] = {};
const int16_t FEEDBACK_COUNTS[SERVOS][2] = {};
const int16_t FEEDBACK_US[SERVOS][2] = {};

const Wire PUMP = {7, false}, VALVE = {8, false}, COIL = {NO_PIN, false};
// Off and on, for a pump and a valve that take servo pulses; 0 for those that take a level.
constexpr uint16_t SWITCH_US[2] = {0, 0};

const bool HAS_KEYPAD = true;
const uint8_t KEYPAD_ROWS[4] = {A1, A2, A3, A4}, KEYPAD_COLUMNS[3] = {A5, 2, 3};
const uint8_t CLOCK_BUTTON = NO_PIN;

const bool HAS_SENSORS = false;
// The square of each channel, with a1 as 0, b1 as 1 and h8 as 63.
const uint8_t SQUARES[64] PROGMEM = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32, 33, 34, 35, 36, 37, 38, 39, 40, 41, 42, 43, 44, 45, 46, 47, 48, 49, 50, 51, 52, 53, 54, 55, 56, 57, 58, 59, 60, 61, 62, 63};
const bool HAS_MATRIX = false;
const uint8_t MATRIX_CATHODES[8] = {}, MATRIX_ANODES[8] = {};
// Multiplexers, with an enable and a signal for each chip.
const uint8_t MUX_ADDRESS_BITS = 0, MUX_ADDRESS[4] = {};
const uint8_t MUX_ENABLES[8] = {NO_PIN, NO_PIN, NO_PIN, NO_PIN, NO_PIN, NO_PIN, NO_PIN, NO_PIN};
const uint8_t MUX_SIGNALS[8] = {NO_PIN, NO_PIN, NO_PIN, NO_PIN, NO_PIN, NO_PIN, NO_PIN, NO_PIN};
// Counts from the middle of the converter's range.
const bool IS_ANALOG = false;
const int16_t HALL_ON = 31, HALL_OFF = 22;
const Wire SHIFT_LOAD = {NO_PIN, false}, SHIFT_CLOCK = {NO_PIN, false};
const uint8_t SHIFT_DATA = NO_PIN;
