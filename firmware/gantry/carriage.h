// Straight moves with ramps, and homing. Lengths are in half-steps and speeds in half-steps a second.
#pragma once

namespace carriage {

// Slow enough to start and stop at without a ramp.
const float CRAWL = 40;
const int32_t MOST_BACKING_OFF = 400;
// An end stop opens at the same place twice, to within this.
const int32_t REPEATABLE = 6, NOWHERE = 1000000000L;
// Lets the carriage stop ringing after it has hit an end stop.
const float HOMING_REST = 0.1;
// After this long at rest, the coils of an L298N are switched off. Friction keeps the carriage in place.
const uint16_t HOLD_MS = 2000;

enum Stage : uint8_t { WAITING, SEEKING, RESTING, BACKING_OFF, DONE };

const uint8_t Z = 2;

Motor motors[AXES];
bool isHomed, isHoming, isOnLine;
float speed, seconds;  // `seconds` have passed since the speed was last worked out
float length, steps[AXES];
// The motor that has the most steps to make on this line.
uint8_t major;
Stage stages[AXES];
int32_t homingLimit;
float rested[AXES];
// Where each switch last opened in this homing, in its motor's steps.
int32_t openedAt[AXES];
bool isPressed[AXES];

ISR(TIMER1_COMPA_vect) {
  motors[0].tick();
  motors[1].tick();
  if (AXES > Z) motors[AXES - 1].tick();
}

int32_t stepsFor(uint8_t motor, int32_t halfSteps) { return halfSteps * MOTORS[motor].stepsPerFullStep() / 2; }
bool hasEndStop(uint8_t axis) { return END_STOPS[axis].pin != NO_PIN; }

bool isCoupled(uint8_t axis) { return IS_COREXY && axis != Z; }

// How far a motor turns for one step along an axis.
int8_t share(uint8_t motor, uint8_t axis) {
  if (!isCoupled(motor) || !isCoupled(axis)) return motor == axis;
  return motor && axis ? -1 : 1;
}

int32_t halfSteps(uint8_t axis) {
  int32_t sum = 0;
  for (uint8_t motor = 0; motor < AXES; motor++) {
    if (share(motor, axis)) sum += share(motor, axis) * motors[motor].position() * 2 / MOTORS[motor].stepsPerFullStep();
  }
  return isCoupled(axis) ? sum / 2 : sum;
}

bool isAtStop(uint8_t axis) { return isPressed[axis]; }

// The timer interrupts only while there may be steps to make.
void setStepping(bool isOn) { TIMSK1 = isOn ? _BV(OCIE1A) : 0; }

void holdMotors(bool isOn) {
  for (Motor &motor : motors) motor.hold(isOn);
}

void begin() {
  bool hasAllEndStops = hasEndStop(0) && hasEndStop(1) && hasEndStop(AXES - 1);
  for (uint8_t axis = 0; axis < AXES; axis++) {
    // With no end stops, the motors are free until the first homing, so that a hand can push the carriage.
    motors[axis].begin(MOTORS[axis], hasAllEndStops);
    if (hasEndStop(axis)) pinMode(END_STOPS[axis].pin, INPUT_PULLUP);
  }
  TCCR1A = 0;
  TCCR1B = _BV(WGM12) | _BV(CS11);
  OCR1A = F_CPU / 8 / STEPPER_HZ - 1;
}

// Call once in each pass, before the queue is run.
void update(uint32_t now) {
  static uint32_t last, movedAt;
  static uint8_t readings[AXES];
  seconds = (now - last) * 0.001;
  last = now;
  if (isOnLine || isHoming) movedAt = now;
  else speed = 0;
  if (now - movedAt > HOLD_MS) holdMotors(false);
  for (uint8_t axis = 0; axis < AXES; axis++) {
    if (!hasEndStop(axis)) continue;
    // Motor wires put spikes on a pulled-up input, so four readings must agree.
    readings[axis] = (readings[axis] << 1 | (digitalRead(END_STOPS[axis].pin) == END_STOPS[axis].isInverted)) & 15;
    if (readings[axis] == 0 || readings[axis] == 15) isPressed[axis] = readings[axis];
  }
}

// A dead stop may lose steps, so it voids the homing.
void halt() {
  setStepping(false);
  for (Motor &motor : motors) motor.go(0);
  isHomed &= !isOnLine;
  isOnLine = isHoming = false;
  speed = 0;
}

void beginLine(const int32_t *goal) {
  int32_t way[AXES];
  float squares = 0;
  major = 0;
  for (uint8_t motor = 0; motor < AXES; motor++) {
    int32_t place = 0;
    for (uint8_t axis = 0; axis < AXES; axis++) place += share(motor, axis) * goal[axis];
    way[motor] = stepsFor(motor, place) - motors[motor].position();
    float belt = 2.0 * way[motor] / MOTORS[motor].stepsPerFullStep();
    squares += belt * belt * (isCoupled(motor) ? 0.5 : 1);
    if (labs(way[motor]) > labs(way[major])) major = motor;
  }
  length = sqrt(squares);
  setStepping(false);
  holdMotors(true);
  for (uint8_t axis = 0; axis < AXES; axis++) {
    steps[axis] = labs(way[axis]);
    motors[axis].go(way[axis]);
  }
  isOnLine = true;
}

// Returns whether the carriage has arrived.
bool followLine(float cruise, float exit, float acceleration) {
  if (!motors[0].stepsLeft() && !motors[1].stepsLeft() && (AXES == 2 || !motors[AXES - 1].stepsLeft())) {
    setStepping(isOnLine = false);
    speed = min(speed, exit);
    return true;
  }
  float brakeable = sqrt(exit * exit + 2 * acceleration * length * motors[major].stepsLeft() / steps[major]);
  // All axes must slow down together if the timer cannot keep up with one.
  float fastest = 0.99 * STEPPER_HZ * length / steps[major];
  speed = fmax(fmin(fmin(speed + acceleration * seconds, fastest), fmin(cruise, brakeable)), CRAWL);
  for (uint8_t axis = 0; axis < AXES; axis++) motors[axis].setRate(speed * steps[axis] / length);
  setStepping(true);
  return false;
}

// Sets the motors of one axis going, or with 0 stops them. The timer must be off, so that two stay in step.
void goAlong(uint8_t axis, int32_t halfSteps) {
  for (uint8_t motor = 0; motor < AXES; motor++) {
    if (share(motor, axis)) motors[motor].go(stepsFor(motor, share(motor, axis) * halfSteps));
  }
}

void setSpeedAlong(uint8_t axis, float halfStepsPerSecond) {
  for (uint8_t motor = 0; motor < AXES; motor++) {
    if (share(motor, axis)) motors[motor].setRate(halfStepsPerSecond * MOTORS[motor].stepsPerFullStep() / 2);
  }
}

// An axis with no end stop keeps the zero that it had at power-up.
void beginHoming(int32_t limit) {
  isHomed = false;
  isHoming = true;
  holdMotors(true);
  homingLimit = min(limit, 1000000L);
  for (uint8_t axis = 0; axis < AXES; axis++) {
    MOTORS[axis].enable.set(true);
    stages[axis] = hasEndStop(axis) ? WAITING : DONE;
    openedAt[axis] = NOWHERE;
  }
}

// The clock button may share an end stop's pin, and a finger on it must not be taken for the stop.
bool isShared(uint8_t axis) { return END_STOPS[axis].pin == CLOCK_BUTTON; }

bool isConfirmed(uint8_t axis) {
  int32_t before = openedAt[axis];
  openedAt[axis] = motors[axis].position();
  return !isShared(axis) || labs(openedAt[axis] - before) <= stepsFor(axis, REPEATABLE);
}

// Returns false if its switch never closed, did not stay closed, or never opened again.
bool homeAxis(uint8_t axis) {
  Stage &stage = stages[axis];
  if (stage == WAITING) {
    stage = SEEKING;
    speed = CRAWL;
    rested[axis] = 0;
    goAlong(axis, -homingLimit);
  } else if (stage == RESTING && (rested[axis] += seconds) >= HOMING_REST) {
    if (!isAtStop(axis)) {
      stage = WAITING;
      return isShared(axis);
    }
    stage = BACKING_OFF;
    goAlong(axis, MOST_BACKING_OFF);
  }
  if (stage == SEEKING || stage == BACKING_OFF) {
    if (isAtStop(axis) == (stage == SEEKING)) {
      stage = stage == SEEKING ? RESTING : isConfirmed(axis) ? DONE : WAITING;
      goAlong(axis, 0);
    } else if (!motors[axis].stepsLeft()) {
      return false;
    }
  }
  setSpeedAlong(axis, stage == SEEKING ? speed : CRAWL);
  return true;
}

bool home(float cruise, float acceleration) {
  speed = fmax(fmin(speed + acceleration * seconds, cruise), CRAWL);
  setStepping(false);
  // Z goes first and alone, so that the tool is clear of the pieces before the carriage moves.
  bool isZHome = AXES == 2 || stages[AXES - 1] == DONE;
  for (uint8_t axis = isZHome ? 0 : Z; axis < AXES; axis++) {
    if (stages[axis] == DONE) continue;
    if (!homeAxis(axis)) return false;
    // Each axis takes both motors, so y waits for x.
    if (IS_COREXY) break;
  }
  isHomed = isZHome && stages[0] == DONE && stages[1] == DONE;
  for (uint8_t axis = 0; isHomed && axis < AXES; axis++) {
    if (hasEndStop(axis)) motors[axis].setZero();
    speed = 0;
  }
  setStepping(isHoming = !isHomed);
  return true;
}

}  // namespace carriage
