// The 4x3 keypad, one row at each call, so that the lines have a millisecond to settle.
#pragma once

namespace keypad {

// Whole scans of 4 ms that must agree.
const uint8_t STEADY_SCANS = 3;

uint16_t held;
uint8_t presses, last;

void begin() {
  for (uint8_t column = 0; column < 3 && HAS_KEYPAD; column++) pinMode(KEYPAD_COLUMNS[column], INPUT_PULLUP);
}

void scan() {
  static uint8_t row, steady;
  static uint16_t reading, before;
  if (!HAS_KEYPAD) return;
  for (uint8_t column = 0; column < 3; column++) {
    bitWrite(reading, 3 * row + column, !digitalRead(KEYPAD_COLUMNS[column]));
  }
  // Idle rows float, so that two keys together short nothing.
  pinMode(KEYPAD_ROWS[row], INPUT);
  row = (row + 1) % 4;
  pinMode(KEYPAD_ROWS[row], OUTPUT);
  if (row) return;

  steady = reading == before ? min(steady + 1, STEADY_SCANS) : 0;
  before = reading;
  if (steady < STEADY_SCANS) return;
  if (reading & ~held) {
    presses++;
    last = __builtin_ctz(reading & ~held);
  }
  held = reading;
}

}  // namespace keypad
