// This robot's pins and limits. `boardtwin firmware write` makes this file from a scene's `wiring`.
// A wire is {pin, whether it is inverted}.
#pragma once

#ifndef __AVR_ATmega2560__
#error "These pins are for the Mega (ATmega2560). Choose it under Tools > Board."
#endif

// For x and y: {0, {IN1, IN2, IN3, IN4}, enable} on an L298N, or {microsteps, {step, direction}, enable}.
const MotorWiring MOTORS[2] = {
    {0, {{22, false}, {23, false}, {24, false}, {25, false}}, {NO_PIN, false}},
    {0, {{26, false}, {27, false}, {28, false}, {29, false}}, {NO_PIN, false}},
};
// In half-steps from the end stops.
const int32_t TRAVEL[2] = {3570, 2350};
// Switches to ground; inverted ones open at the stop.
const Wire END_STOPS[2] = {{2, false}, {3, false}};

const Wire MAGNET_WIRE = {8, false};
const int32_t MAGNET_LIMIT_MS = 60000;

// From rank 1 and from file a.
const bool HAS_REEDS = true, CATHODES_ON_RANKS = true;
const uint8_t REED_CATHODES[8] = {30, 31, 32, 33, 34, 35, 36, 37};
const uint8_t REED_ANODES[8] = {38, 39, 40, 41, 42, 43, 44, 45};
