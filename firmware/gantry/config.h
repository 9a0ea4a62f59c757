// This robot's pins and limits. `boardtwin firmware write` makes this file from a scene's `wiring`.
// A wire is {pin, whether it is inverted}.
#pragma once

#ifndef __AVR_ATmega2560__
#error "These pins are for the Mega (ATmega2560). Choose it under Tools > Board."
#endif

const uint8_t PROTOCOL = 1;

const uint8_t AXES = 2;
// For each axis: {0, {IN1, IN2, IN3, IN4}, enable} on an L298N, or {microsteps, {step, direction}, enable}.
const MotorWiring MOTORS[AXES] = {
    {0, {{22, false}, {23, false}, {24, false}, {25, false}}, {NO_PIN, false}},
    {0, {{26, false}, {27, false}, {28, false}, {29, false}}, {NO_PIN, false}},
};
// An H-bot moves as a CoreXY does.
const bool IS_COREXY = false;
// In half-steps from the end stops.
const int32_t TRAVEL[AXES] = {3570, 2350};
// Switches to ground; inverted ones open at the stop.
const Wire END_STOPS[AXES] = {{2, false}, {3, false}};

const Wire MAGNET_WIRE = {8, false}, FLIP_WIRE = {NO_PIN, false};
const bool CAN_FLIP = false;
const int32_t MAGNET_LIMIT_MS = 60000;
// A servo's pulses for down, up, and up with the other pole.
const Wire LIFT_SERVO = {NO_PIN, false};
const uint16_t LIFT_US[3] = {0, 0, 0};
// A stepper that lifts it, whose direction is on for up.
const Wire LIFT_STEP = {NO_PIN, false}, LIFT_DIRECTION = {NO_PIN, false}, LIFT_ENABLE = {NO_PIN, false};
const uint16_t LIFT_STEPS = 0, LIFT_STEPS_PER_S = 0;

const Wire PUMP = {NO_PIN, false}, VALVE = {NO_PIN, false};
// A gripper's servo, with its pulse at power-up and the least and the greatest that it may get.
const Wire GRIPPER = {NO_PIN, false};
const uint16_t OPEN_US = 0, LEAST_US = 0, MOST_US = 0;

const bool HAS_KEYPAD = false;
const uint8_t KEYPAD_ROWS[4] = {}, KEYPAD_COLUMNS[3] = {};
const uint8_t CLOCK_BUTTON = NO_PIN;

const bool HAS_SENSORS = true;
// The square of each channel, with a1 as 0, b1 as 1 and h8 as 63.
const uint8_t SQUARES[64] PROGMEM = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32, 33, 34, 35, 36, 37, 38, 39, 40, 41, 42, 43, 44, 45, 46, 47, 48, 49, 50, 51, 52, 53, 54, 55, 56, 57, 58, 59, 60, 61, 62, 63};
const bool HAS_MATRIX = true;
const uint8_t MATRIX_CATHODES[8] = {30, 31, 32, 33, 34, 35, 36, 37}, MATRIX_ANODES[8] = {38, 39, 40, 41, 42, 43, 44, 45};
// Multiplexers, with an enable and a signal for each chip.
const uint8_t MUX_ADDRESS_BITS = 0, MUX_ADDRESS[4] = {};
const uint8_t MUX_ENABLES[8] = {NO_PIN, NO_PIN, NO_PIN, NO_PIN, NO_PIN, NO_PIN, NO_PIN, NO_PIN};
const uint8_t MUX_SIGNALS[8] = {NO_PIN, NO_PIN, NO_PIN, NO_PIN, NO_PIN, NO_PIN, NO_PIN, NO_PIN};
// Counts from the middle of the converter's range.
const bool IS_ANALOG = false;
const int16_t HALL_ON = 31, HALL_OFF = 22;
const Wire SHIFT_LOAD = {NO_PIN, false}, SHIFT_CLOCK = {NO_PIN, false};
const uint8_t SHIFT_DATA = NO_PIN;
