// Where the joints' servos are, read from their feedback wires and given as the pulses that would put them there.
#pragma once

namespace feedback {

// A motor's current shakes its wire, so each sum stands for about this many of the latest readings.
const uint8_t SMOOTHING = 4;

int16_t sums[SERVOS];

void begin() {
  for (uint8_t servo = 0; servo < FEEDBACKS; servo++) sums[servo] = SMOOTHING * analogRead(FEEDBACK_PINS[servo]);
}

// Reads one wire at each call.
void scan() {
  static uint8_t servo;
  if (!FEEDBACKS) return;
  sums[servo] += analogRead(FEEDBACK_PINS[servo]) - (sums[servo] + SMOOTHING / 2) / SMOOTHING;
  if (++servo == FEEDBACKS) servo = 0;
}

// A wire that has come off reads anything, so the pulse stays within what the servo may be sent.
uint16_t pulse(uint8_t servo) {
  const int16_t *counts = FEEDBACK_COUNTS[servo], *ends = FEEDBACK_US[servo];
  int32_t width = map(sums[servo], SMOOTHING * counts[0], SMOOTHING * counts[1], ends[0], ends[1]);
  return constrain(width, LEAST_US[servo], MOST_US[servo]);
}

}  // namespace feedback
