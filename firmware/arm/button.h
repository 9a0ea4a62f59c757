// The clock button, which ends a person's move.
#pragma once

namespace button {

uint8_t presses;

// The button may share an end stop's pin, so it counts only while the carriage stands.
void update(bool isCarriageMoving) {
  static uint16_t readings;
  static bool isDown;
  if (CLOCK_BUTTON == NO_PIN) return;
  readings = readings << 1 | !digitalRead(CLOCK_BUTTON);
  if (readings == 0xFFFF && !isDown && !isCarriageMoving) presses++;
  if (readings == 0xFFFF || readings == 0) isDown = readings;
}

void begin() {
  if (CLOCK_BUTTON != NO_PIN) pinMode(CLOCK_BUTTON, INPUT_PULLUP);
}

}  // namespace button
