// Three servo pulses in each 20 ms frame, on any pins, timed by Timer 1 to half a microsecond.
#pragma once

namespace servos {

const uint16_t TICKS_PER_US = 2, SLOT_TICKS = 40000 / 3;
// The interrupt comes this early and then waits for the edge, so that other interrupts cannot delay it.
const uint16_t EARLY_TICKS = 48;
// At power-up the servos join in one by one, and until all have, get only every third pulse. An analog
// servo then pulls weakly, and the supply never has to start three at once.
const uint8_t FRAMES_APART = 9, GENTLE_FRAMES = 4 * FRAMES_APART;

volatile uint16_t width[3];
volatile uint8_t frames;
volatile uint8_t *port[3];
uint8_t mask[3];
uint16_t edge;

bool haveStarted() { return frames == GENTLE_FRAMES; }

void set(uint8_t joint, uint16_t microseconds) {
  noInterrupts();
  width[joint] = microseconds;
  interrupts();
}

void begin() {
  for (uint8_t joint = 0; joint < 3; joint++) {
    width[joint] = PARKED_US[joint];
    port[joint] = portOutputRegister(digitalPinToPort(SERVO_PINS[joint]));
    mask[joint] = digitalPinToBitMask(SERVO_PINS[joint]);
    pinMode(SERVO_PINS[joint], OUTPUT);
  }
  TCCR1A = 0;
  TCCR1B = _BV(CS11);
  TCNT1 = 0;
  edge = SLOT_TICKS;
  OCR1A = edge - EARLY_TICKS;
  TIFR1 = _BV(OCF1A);
  TIMSK1 = _BV(OCIE1A);
}

ISR(TIMER1_COMPA_vect) {
  static uint8_t joint;
  static uint16_t length;  // of the pulse under way; 0 between pulses
  bool rises = !length && (haveStarted() || (frames >= joint * FRAMES_APART && frames % 3 == 0));
  uint8_t levels = rises ? *port[joint] | mask[joint] : *port[joint] & ~mask[joint];
  while (int16_t(TCNT1 - edge) < 0) {}
  *port[joint] = levels;
  if (!length) {
    edge += length = width[joint] * TICKS_PER_US;
  } else {
    edge += SLOT_TICKS - length;
    length = 0;
    if (++joint == 3) {
      joint = 0;
      if (!haveStarted()) frames++;
    }
  }
  OCR1A = edge - EARLY_TICKS;
}

}  // namespace servos
