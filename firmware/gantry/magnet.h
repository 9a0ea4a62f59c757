// The magnet: a coil, or a permanent one that a servo or a stepper lifts.
#pragma once

namespace magnet {

enum State : uint8_t { OFF, ON, FLIPPED };

const bool IS_FITTED = MAGNET_WIRE.pin != NO_PIN || LIFT_SERVO.pin != NO_PIN || LIFT_STEPS;

volatile State state;
uint32_t onSince;
// How many steps a lift is above its stop.
uint16_t raised = LIFT_STEPS;

void set(State next) {
  if (state == OFF) onSince = millis();
  state = next;
  MAGNET_WIRE.set(state == ON);
  FLIP_WIRE.set(state == FLIPPED);
  if (LIFT_SERVO.pin != NO_PIN) servo::set(LIFT_US[state]);
}

void begin() {
  MAGNET_WIRE.begin(false);
  FLIP_WIRE.begin(false);
  LIFT_STEP.begin(false);
  LIFT_DIRECTION.begin(false);
  LIFT_ENABLE.begin(true);
}

// A lift may share its enable pin with the carriage's motors, which can be off until the first homing.
bool isLiftPowered() { return LIFT_ENABLE.pin == NO_PIN || digitalRead(LIFT_ENABLE.pin) != LIFT_ENABLE.isInverted; }

bool isSinking() { return state == OFF && raised; }

// Steps a lift, at most once a call. It has no switch, so from power-up it is driven down against its stop.
void update(uint32_t now) {
  static uint16_t owed;
  static uint32_t last;
  if (!LIFT_STEPS) return;
  uint16_t wanted = state == OFF ? 0 : LIFT_STEPS;
  owed = raised == wanted || !isLiftPowered() ? 0 : min(owed + (now - last) * LIFT_STEPS_PER_S, 4000UL);
  last = now;
  if (owed < 1000) return;
  owed -= 1000;
  LIFT_DIRECTION.set(wanted > raised);
  LIFT_STEP.set(true);
  LIFT_STEP.set(false);
  raised += wanted > raised ? 1 : -1;
}

bool isOverdue(uint32_t now) { return state != OFF && int32_t(now - onSince) > MAGNET_LIMIT_MS; }

}  // namespace magnet
