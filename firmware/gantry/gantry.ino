// boardtwin's firmware for a gantry, under the board or over it. The axes, the tool, the pins and the limits are in
// config.h.
#include "link.h"
#include "motor.h"
#include "config.h"
#include "sensors.h"
#include "keypad.h"
#include "button.h"
#include "servo.h"
#include "magnet.h"
#include "carriage.h"

namespace robot {

const char NAME[] = "gantry";
const uint8_t VERSION = PROTOCOL;

bool willBeHomed, isPumpOn, isValveOn;
uint16_t rampStart;

void setAir(bool pump, bool valve) {
  PUMP.set(isPumpOn = pump);
  VALVE.set(isValveOn = valve);
}

bool isSafe(const Command &command) {
  const int32_t *value = command.value;
  if (command.verb == HOME) return willBeHomed = true;
  if (command.verb == FLIP) return CAN_FLIP;
  if (command.verb == MAGNET) return magnet::IS_FITTED;
  if (command.verb == AIR) return PUMP.pin != NO_PIN || !(value[0] || value[1]);
  if (command.verb == SERVO) {
    return GRIPPER.pin != NO_PIN && command.count == 2 && value[0] >= LEAST_US && value[0] <= MOST_US;
  }
  for (uint8_t axis = 0; axis < AXES; axis++) {
    if (value[axis] < 0 || value[axis] > TRAVEL[axis]) return false;
  }
  return willBeHomed && command.count == AXES + 3;
}

void begin(const Command &command) {
  rampStart = servo::width;
  if (command.verb == AIR) setAir(command.value[0], command.value[1]);
  if (command.verb == MAGNET) magnet::set(command.value[0] ? magnet::ON : magnet::OFF);
  if (command.verb == FLIP) magnet::set(magnet::FLIPPED);
  if (command.verb == HOME) carriage::beginHoming(command.value[2]);
  if (command.verb == STEP) carriage::beginLine(command.value);
}

// Returns whether the gripper's pulse has reached its target.
bool rampGripper(int32_t target, int32_t time, int32_t elapsed) {
  bool hasArrived = elapsed >= time;
  servo::set(hasArrived ? target : rampStart + (target - rampStart) * elapsed / time);
  return hasArrived;
}

bool carryOn(const Command &command, uint32_t elapsedMs) {
  const int32_t *value = command.value, *ramp = value + AXES;
  // With no move to hand over to, the carriage brakes to a stop.
  if (command.verb == STEP) return carriage::followLine(ramp[0], host::isNext(STEP) ? ramp[1] : 0, ramp[2]);
  if (command.verb == SERVO) return rampGripper(value[0], value[1], elapsedMs);
  if (command.verb != HOME) return true;
  // A magnet that is still up would drag pieces home with it.
  if (magnet::isSinking()) return false;
  if (!carriage::home(value[0], value[1])) host::halt('R');
  return carriage::isHomed;
}

// The valve and a gripper stay as they are, so that a piece is not dropped.
void halt() {
  carriage::halt();
  magnet::set(magnet::OFF);
  setAir(false, isValveOn);
  willBeHomed = carriage::isHomed;
}

void switchOff() {
  halt();
  setAir(false, false);
  carriage::holdMotors(false);
}

void putTag() { host::put(AXES == 3 ? "XYZ" : "XY"); }

void putFlags() {
  host::putFlag(isPumpOn, 'P');
  host::putFlag(isValveOn, 'V');
  host::putFlag(magnet::state != magnet::OFF, 'M');
  host::putFlag(magnet::state == magnet::FLIPPED, 'F');
  host::putFlag(carriage::isHomed, 'H');
  for (uint8_t axis = 0; axis < AXES; axis++) host::putFlag(carriage::isAtStop(axis), 'X' + axis);
}

// A field that is zero is left out.
void putNamed(const char *name, uint16_t value) {
  if (!value) return;
  host::put(name);
  if (value >> 8) host::putHex(value >> 8);
  host::putHex(value);
}

void putFields() {
  for (uint8_t axis = 0; axis < AXES; axis++) host::putNumber(carriage::halfSteps(axis));
  host::put(' ');
  sensors::put(sensors::closed);
  if (IS_ANALOG) {
    host::put(" F=");
    sensors::put(sensors::flipped);
  }
  putNamed(" K=", HAS_KEYPAD ? keypad::presses : button::presses);
  putNamed(" H=", keypad::held);
  putNamed(" L=", keypad::last);
  if (GRIPPER.pin != NO_PIN) putNamed(" G=", servo::width);
}

}  // namespace robot

void setup() {
  PUMP.begin(false);
  VALVE.begin(false);
  magnet::begin();
  servo::begin();
  sensors::begin();
  keypad::begin();
  button::begin();
  carriage::begin();
  host::begin();
}

void loop() {
  uint32_t now;
  if (!host::nextMillisecond(now)) return;
  host::listen(now);
  if (robot::isValveOn && host::isDeserted(now)) robot::setAir(false, false);
  if (magnet::isOverdue(now)) host::halt('R');
  carriage::update(now);
  host::runQueue(now);
  magnet::update(now);
  sensors::scan();
  keypad::scan();
  button::update(carriage::isHoming || carriage::isOnLine);
  host::speak(now);
}
