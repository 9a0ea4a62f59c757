// boardtwin's firmware for an arm. The servos, the tool, the pins and the limits are in config.h.
#include "link.h"
#include "config.h"
#include "keypad.h"
#include "button.h"
#include "sensors.h"
#include "servos.h"
#include "feedback.h"
#include "pca9685.h"

namespace robot {

const char NAME[] = "arm";
const uint8_t VERSION = PROTOCOL;
// An electromagnet overheats, and no transfer takes this long.
const uint32_t MAGNET_LIMIT_MS = 60000;

uint16_t rampStart[SERVOS];
bool isPumpOn, isValveOn, isMagnetOn;
uint32_t magnetOnAt;

void setAir(bool pump, bool valve) {
  isPumpOn = pump;
  isValveOn = valve;
  if (servos::PULSES_SWITCHES) {
    servos::setSwitches(pump, valve);
  } else {
    PUMP.set(pump);
    VALVE.set(valve);
  }
}

void setMagnet(bool isOn) {
  if (isOn && !isMagnetOn) magnetOnAt = millis();
  COIL.set(isMagnetOn = isOn);
}

bool isSafe(const Command &command) {
  if (command.verb == AIR) return PUMP.pin != NO_PIN || !(command.value[0] || command.value[1]);
  if (command.verb == MAGNET) return COIL.pin != NO_PIN;
  if (command.verb == LIMP) return FEEDBACKS && !PCA9685_ADDRESS;
  if (command.verb != SERVO || command.count != 2 * SERVOS) return false;
  for (uint8_t servo = 0; servo < SERVOS; servo++) {
    if (command.value[servo] < LEAST_US[servo] || command.value[servo] > MOST_US[servo]) return false;
  }
  return true;
}

void begin(const Command &command) {
  if (command.verb == LIMP || command.verb == SERVO) servos::isLimp = command.verb == LIMP;
  for (uint8_t servo = 0; servo < SERVOS; servo++) rampStart[servo] = servos::width[servo];
  if (command.verb == AIR) setAir(command.value[0], command.value[1]);
  if (command.verb == MAGNET) setMagnet(command.value[0]);
}

bool carryOn(const Command &command, uint32_t elapsedMs) {
  bool hasArrived = true;
  for (uint8_t servo = 0; servo < SERVOS && command.verb == SERVO; servo++) {
    int32_t way = command.value[servo] - rampStart[servo], time = command.value[SERVOS + servo];
    if (int32_t(elapsedMs) < time) {
      way = way * int32_t(elapsedMs) / time;
      hasArrived = false;
    }
    servos::set(servo, rampStart[servo] + way);
  }
  return hasArrived;
}

// The valve and a gripper stay as they are, so that a token is not dropped.
void halt() {
  setAir(false, isValveOn);
  setMagnet(false);
}

void switchOff() {
  setAir(false, false);
  setMagnet(false);
}

void putTag() {
  host::put(SERVOS == 3 ? "ARM" : "ARMS");
  if (SERVOS != 3) host::putNumber(SERVOS);
}

void putFlags() {
  host::putFlag(isPumpOn, 'P');
  host::putFlag(isValveOn, 'V');
  host::putFlag(isMagnetOn, 'M');
  host::putFlag(servos::isLimp, 'L');
}

void putFields() {
  for (uint8_t servo = 0; servo < SERVOS; servo++) host::putNumber(servos::width[servo]);
  host::put(' ');
  host::putHex(keypad::held >> 8);
  host::putHex(keypad::held);
  host::putNumber(HAS_KEYPAD ? keypad::presses : button::presses);
  host::putNumber(keypad::last);
  if (HAS_SENSORS) {
    host::put(" R=");
    sensors::put(sensors::closed);
  }
  if (IS_ANALOG) {
    host::put(" F=");
    sensors::put(sensors::flipped);
  }
  if (FEEDBACKS) host::put(" A=");
  for (uint8_t servo = 0; servo < FEEDBACKS; servo++) {
    uint16_t width = feedback::pulse(servo);
    host::putHex(width >> 8);
    host::putHex(width);
  }
}

}  // namespace robot

void setup() {
  if (!servos::PULSES_SWITCHES) {
    PUMP.begin(false);
    VALVE.begin(false);
  }
  COIL.begin(false);
  keypad::begin();
  button::begin();
  sensors::begin();
  feedback::begin();
  servos::begin();
  SERVO_POWER.begin(true);
  host::begin();
}

void loop() {
  uint32_t now;
  if (!host::nextMillisecond(now)) return;
  host::listen(now);
  if (robot::isValveOn && host::isDeserted(now)) robot::switchOff();
  if (servos::haveStarted()) host::runQueue(now);
  if (robot::isMagnetOn && millis() - robot::magnetOnAt > robot::MAGNET_LIMIT_MS) host::halt('R');
  if (PCA9685_ADDRESS && !pca9685::update() && host::isLive()) host::halt('R');
  keypad::scan();
  button::update(false);
  sensors::scan();
  feedback::scan();
  // The pulses of limp servos follow their horns, so that they start again from there.
  for (uint8_t servo = 0; servo < FEEDBACKS && servos::isLimp; servo++) servos::set(servo, feedback::pulse(servo));
  host::speak(now);
}
