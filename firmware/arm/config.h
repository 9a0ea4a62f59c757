// This robot's pins and limits. `boardtwin firmware write` makes this file from a scene's `wiring`.
// A wire is {pin, whether it is inverted}.
#pragma once

#ifndef __AVR_ATmega328P__
#error "These pins are for the UNO (ATmega328P). Choose it under Tools > Board."
#endif

// Base, shoulder, elbow.
const uint8_t SERVO_PINS[3] = {9, 10, 11};
const uint16_t PARKED_US[3] = {1472, 1666, 1162};
const uint16_t LEAST_US[3] = {544, 596, 750}, MOST_US[3] = {2400, 2091, 2142};

const Wire PUMP = {7, false}, VALVE = {8, false};

const bool HAS_KEYPAD = true;
const uint8_t KEYPAD_ROWS[4] = {A1, A2, A3, A4}, KEYPAD_COLUMNS[3] = {A5, 2, 3};
