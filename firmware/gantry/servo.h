// The pulses of a gantry's one servo, which works a gripper or lifts a magnet. Timer 1 is taken by the steppers.
#pragma once

namespace servo {

// Timer 2 counts in these, and makes a servo's frame from a pulse and four of its longest pauses.
const uint8_t TICK_US = 16, PAUSES = 4;
const Wire &WIRE = GRIPPER.pin != NO_PIN ? GRIPPER : LIFT_SERVO;

uint16_t width;
volatile uint8_t ticks;

void set(uint16_t microseconds) {
  width = microseconds;
  ticks = (width + TICK_US / 2) / TICK_US;
}

ISR(TIMER2_COMPA_vect) {
  static uint8_t part;
  part = part < PAUSES ? part + 1 : 0;
  WIRE.set(part == 0);
  OCR2A = part ? 255 : ticks - 1;
}

void begin() {
  if (WIRE.pin == NO_PIN) return;
  set(GRIPPER.pin != NO_PIN ? OPEN_US : LIFT_US[0]);
  WIRE.begin(false);
  TCCR2A = _BV(WGM21);
  TCCR2B = _BV(CS22) | _BV(CS21);
  OCR2A = 255;
  TIMSK2 = _BV(OCIE2A);
}

}  // namespace servo
