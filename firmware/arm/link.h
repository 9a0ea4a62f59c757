// boardtwin's serial protocol, versions 1 to 4, for any robot. Nothing here waits.
#pragma once
#include <Arduino.h>
#include <avr/sleep.h>
#include <avr/wdt.h>
#include <util/crc16.h>

enum Verb : uint8_t { SERVO, AIR, HOME, STEP, MAGNET, FLIP, LIMP, WAIT };

struct Command {
  Verb verb;
  uint8_t count;
  int32_t value[12];
};

// A pin that may be active low, or not wired.
const uint8_t NO_PIN = 255;
struct Wire {
  uint8_t pin;
  bool isInverted;

  void set(bool isOn) const {
    if (pin != NO_PIN) digitalWrite(pin, isOn != isInverted);
  }
  void begin(bool isOn) const {
    set(isOn);
    if (pin != NO_PIN) pinMode(pin, OUTPUT);
  }
};

// What each robot's sketch supplies.
namespace robot {
extern const char NAME[];
extern const uint8_t VERSION;
bool isSafe(const Command &command);  // called once, as the command is accepted
void begin(const Command &command);
bool carryOn(const Command &command, uint32_t elapsedMs);  // true once it has finished
void halt();
// Halts, and switches off even what a halt leaves on.
void switchOff();
void putTag();
void putFlags();
void putFields();
}

namespace host {

const uint8_t QUEUE = 8;
const uint16_t WATCHDOG_MS = 1000, DESERTED_MS = 3000, REPORT_MS = 20, SETTLING_MS = 100;

Command queue[QUEUE];
uint16_t session, accepted, finished;
char haltFlag;
bool isRunning, owesIdentity;
uint32_t heardAt, reportedAt, begunAt, busyAt;

char heard[96];
uint8_t heardLength;
char said[160];
uint8_t saidLength, saidSent;

void put(char letter) { said[saidLength++] = letter; }

void put(const char *text) {
  while (*text) put(*text++);
}

void putFlag(bool isSet, char letter) {
  if (isSet) put(letter);
}

void putNumber(int32_t number) {
  char digits[12];
  put(' ');
  put(ltoa(number, digits, 10));
}

void putHex(uint8_t byte) {
  put("0123456789ABCDEF"[byte >> 4]);
  put("0123456789ABCDEF"[byte & 15]);
}

uint16_t checksum(const char *text, uint8_t length) {
  uint16_t crc = 0xFFFF;
  while (length--) crc = _crc_xmodem_update(crc, *text++);
  return crc;
}

bool isLive() { return session && !haltFlag; }

// Halted, and the host has gone.
bool isDeserted(uint32_t now) { return haltFlag && now - heardAt > DESERTED_MS; }

bool isNext(Verb verb) { return uint16_t(accepted - finished) > 1 && queue[(finished + 1) % QUEUE].verb == verb; }

void halt(char why) {
  if (!haltFlag) haltFlag = why;
  isRunning = false;
  robot::halt();
}

// Each of these takes its words from `cursor` only if they are there.
char *cursor;

bool takeWord(const char *wordInFlash) {
  uint8_t length = strlen_P(wordInFlash);
  if (strncmp_P(cursor, wordInFlash, length) || (cursor[length] && cursor[length] != ' ')) return false;
  cursor += length;
  return true;
}

bool takeSpace() { return *cursor == ' ' && ++cursor; }

// Kinds: b 0 or 1, u 16 bits, U 31 bits, i signed.
bool takeNumber(char kind, int32_t &number) {
  bool isNegative = kind == 'i' && *cursor == '-' && ++cursor;
  if (!isdigit(*cursor)) return false;
  for (number = 0; isdigit(*cursor); cursor++) {
    // Anything larger is as good as endless.
    number = number < 200000000 ? number * 10 + (*cursor - '0') : 2000000000;
  }
  if (isNegative) number = -number;
  return kind == 'b' ? number <= 1 : kind != 'u' || number <= 0xFFFF;
}

// A pulse for each servo, and then a time for each.
bool takeRamps(Command &command) {
  for (command.count = 0; command.count < 12 && takeSpace(); command.count++) {
    if (!takeNumber('u', command.value[command.count])) return false;
  }
  if (robot::VERSION == 1) return command.count == 6;
  return command.count >= (robot::VERSION == 2 ? 4 : 2) && command.count % 2 == 0;
}

// A place on each axis, and then the three numbers of the ramp.
bool takeLine(Command &command) {
  command.count = 0;
  for (const char *letter = cursor; *letter; letter++) command.count += *letter == ' ';
  if (command.count != 5 && (command.count != 6 || robot::VERSION < 3)) return false;
  for (uint8_t index = 0; index < command.count; index++) {
    uint8_t left = command.count - index;
    if (!takeSpace() || !takeNumber(left > 3 ? 'i' : left > 1 ? 'u' : 'U', command.value[index])) return false;
  }
  return true;
}

bool takeCommand(Command &command) {
  static const char FORMS[][2][7] PROGMEM = {{"SERVO", ""},   {"AIR", "bb"}, {"HOME", "uUU"}, {"STEP", ""},
                                             {"MAGNET", "b"}, {"FLIP", ""}, {"LIMP", ""}, {"WAIT", "u"}};
  for (uint8_t verb = 0; verb <= WAIT; verb++) {
    if (!takeWord(FORMS[verb][0])) continue;
    command.verb = Verb(verb);
    if (verb == SERVO) return takeRamps(command);
    if (verb == STEP) return takeLine(command);
    if (verb == LIMP) return robot::VERSION >= 4;
    for (uint8_t index = 0; char kind = pgm_read_byte(&FORMS[verb][1][index]); index++) {
      if (!takeSpace() || !takeNumber(kind, command.value[index])) return false;
    }
    return true;
  }
  return false;
}

void open(uint16_t next) {
  if (next == session) return;
  if (!haltFlag && accepted != finished) halt('E');
  session = next;
  accepted = finished = haltFlag = 0;
}

void offer(uint16_t number, const Command &command) {
  if (!isLive() || number != uint16_t(accepted + 1) || uint16_t(accepted - finished) >= QUEUE) return;
  if (command.verb != WAIT && !robot::isSafe(command)) return halt('R');
  queue[accepted++ % QUEUE] = command;
}

// Returns whether the line made sense.
bool obey() {
  int32_t number;
  Command command;
  cursor = heard;
  if (!strcmp_P(heard, PSTR("HELLO"))) {
    owesIdentity = true;
  } else if (!strcmp_P(heard, PSTR("STOP"))) {
    halt('E');
  } else if (takeWord(PSTR("OPEN"))) {
    if (!takeSpace() || !takeNumber('u', number) || *cursor || !number) return false;
    open(number);
  } else if (strcmp_P(heard, PSTR("PING"))) {
    if (!takeNumber('u', number) || !takeSpace() || !takeCommand(command) || *cursor) return false;
    offer(number, command);
  }
  return true;
}

// Checks the line's CRC and cuts it off.
bool unseal() {
  if (heardLength < 6 || heardLength >= sizeof heard || heard[heardLength - 5] != '*') return false;
  uint8_t length = heardLength - 5;
  heard[length] = heard[heardLength] = 0;
  for (uint8_t index = length + 1; index < heardLength; index++) {
    if (!isxdigit(heard[index])) return false;
  }
  return strlen(heard) == length && strtoul(heard + length + 1, NULL, 16) == checksum(heard, length);
}

void listen(uint32_t now) {
  for (uint8_t waiting = Serial.available(); waiting; waiting--) {
    char letter = Serial.read();
    if (letter == '\n' || letter == '\r') {
      if (unseal() && obey()) heardAt = now;
      heardLength = 0;
    } else if (heardLength < sizeof heard) {
      heard[heardLength++] = letter;
    }
  }
  if (isLive() && now - heardAt > WATCHDOG_MS) halt('W');
}

void runQueue(uint32_t now) {
  while (isLive() && accepted != finished) {
    const Command &command = queue[finished % QUEUE];
    busyAt = now;
    if (!isRunning) {
      isRunning = true;
      begunAt = now;
      robot::begin(command);
    }
    uint32_t elapsed = now - begunAt;
    if (command.verb == WAIT ? elapsed < uint32_t(command.value[0]) : !robot::carryOn(command, elapsed)) return;
    isRunning = false;
    finished++;
  }
}

void putState(uint32_t now) {
  char digits[11];
  robot::putTag();
  put(' ');
  put(ultoa(now, digits, 10));
  putNumber(session);
  putNumber(accepted);
  putNumber(finished);
  put(' ');
  putFlag(now - busyAt >= SETTLING_MS, 'S');
  robot::putFlags();
  putFlag(haltFlag, haltFlag);
  putFlag(said[saidLength - 1] == ' ', '-');
  robot::putFields();
}

void speak(uint32_t now) {
  bool isDue = now - reportedAt >= REPORT_MS;
  if (saidSent == saidLength && (isDue || owesIdentity)) {
    saidSent = saidLength = 0;
    if (isDue) {
      reportedAt = now - (now - reportedAt) % REPORT_MS;
      putState(now);
    } else {
      owesIdentity = false;
      put("ID boardtwin");
      putNumber(robot::VERSION);
      put(' ');
      put(robot::NAME);
      putNumber(QUEUE);
    }
    uint16_t crc = checksum(said, saidLength);
    put('*');
    putHex(crc >> 8);
    putHex(crc);
    put('\n');
  }
  while (saidSent < saidLength && Serial.availableForWrite()) Serial.write(said[saidSent++]);
}

// If the sketch hangs for a quarter of a second, this interrupt switches everything off.
ISR(WDT_vect) {
  robot::switchOff();
  for (;;) {}
}

void begin() {
  Serial.begin(115200);
  noInterrupts();
  WDTCSR = _BV(WDCE) | _BV(WDE);
  WDTCSR = _BV(WDIE) | _BV(WDP2);
  interrupts();
}

// Sleeps until an interrupt, and returns whether the millisecond has changed.
bool nextMillisecond(uint32_t &now) {
  static uint32_t last;
  set_sleep_mode(SLEEP_MODE_IDLE);
  sleep_mode();
  wdt_reset();
  now = millis();
  return now != last && (last = now, true);
}

}  // namespace host
