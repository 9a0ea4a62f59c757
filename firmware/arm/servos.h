// A pulse for each servo in each 20 ms frame, on any pins, timed by Timer 1 to half a microsecond.
#pragma once
#include <util/atomic.h>

namespace servos {

// A pump and a valve that take pulses follow the servos.
const bool PULSES_SWITCHES = SWITCH_US[0] != 0;
const uint8_t OUTPUTS = SERVOS + (PULSES_SWITCHES ? 2 : 0);
const uint16_t TICKS_PER_US = 2, SLOT_TICKS = 40000 / OUTPUTS;
// The interrupt comes this early and then waits for the edge, so that other interrupts cannot delay it.
const uint16_t EARLY_TICKS = 48;
// At power-up the servos join in one by one, and until all have, get only every third pulse. An analog
// servo then pulls weakly, and the supply never has to start them all at once.
const uint8_t FRAMES_APART = 9, GENTLE_FRAMES = (SERVOS + 1) * FRAMES_APART;

volatile uint16_t width[OUTPUTS];
volatile uint8_t frames;
// The joints get no pulses, so that a hand can move them.
volatile bool isLimp;
volatile uint8_t *port[OUTPUTS];
uint8_t mask[OUTPUTS];
uint16_t edge;

bool haveStarted() { return frames == GENTLE_FRAMES; }

bool hasJoined(uint8_t servo) { return frames >= servo * FRAMES_APART; }

void set(uint8_t output, uint16_t microseconds) {
  ATOMIC_BLOCK(ATOMIC_RESTORESTATE) { width[output] = microseconds; }
}

void setSwitches(bool pump, bool valve) {
  set(OUTPUTS - 2, SWITCH_US[pump != PUMP.isInverted]);
  set(OUTPUTS - 1, SWITCH_US[valve != VALVE.isInverted]);
}

// An output with no pin keeps its turn, and changes nothing.
void attach(uint8_t output, uint8_t pin) {
  static uint8_t nowhere;
  port[output] = &nowhere;
  if (pin == NO_PIN) return;
  port[output] = portOutputRegister(digitalPinToPort(pin));
  mask[output] = digitalPinToBitMask(pin);
  pinMode(pin, OUTPUT);
}

void begin() {
  for (uint8_t servo = 0; servo < SERVOS; servo++) {
    width[servo] = PARKED_US[servo];
    attach(servo, SERVO_PINS[servo]);
  }
  if (PULSES_SWITCHES) {
    setSwitches(false, false);
    attach(OUTPUTS - 2, PUMP.pin);
    attach(OUTPUTS - 1, VALVE.pin);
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
  static uint8_t output;
  static uint16_t length;  // of the pulse under way; 0 between pulses
  bool rises = !length && (haveStarted() || output >= SERVOS || (hasJoined(output) && frames % 3 == 0));
  if (output < FEEDBACKS && isLimp) rises = false;
  uint8_t levels = rises ? *port[output] | mask[output] : *port[output] & ~mask[output];
  while (int16_t(TCNT1 - edge) < 0) {}
  *port[output] = levels;
  if (!length) {
    edge += length = width[output] * TICKS_PER_US;
  } else {
    edge += SLOT_TICKS - length;
    length = 0;
    if (++output == OUTPUTS) {
      output = 0;
      if (!haveStarted()) frames++;
    }
  }
  OCR1A = edge - EARLY_TICKS;
}

}  // namespace servos
