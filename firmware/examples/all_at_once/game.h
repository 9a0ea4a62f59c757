// A stand-alone tic-tac-toe arm that knows nothing of boardtwin: its own tables, keypad and game.
// Keys 1 to 9 put an O on that cell, and the robot answers with an X. Reset it for a new game.
#pragma once
#include <Arduino.h>

// Pulse widths in microseconds.
struct Pose {
  int base, shoulder, elbow;
};

const Pose PARKED = {1472, 1666, 1162};
const Pose CELLS[9] = {
    {1368, 1331, 1421}, {1472, 1340, 1429}, {1576, 1331, 1421},
    {1383, 1218, 1332}, {1472, 1227, 1340}, {1561, 1218, 1332},
    {1395, 1084, 1218}, {1472, 1094, 1227}, {1549, 1084, 1218}};
const Pose RACKS[2][5] = {
    {{1743, 1400, 1470}, {1705, 1316, 1410}, {1676, 1225, 1338}, {1653, 1120, 1250}, {1635, 982, 1128}},
    {{1201, 1400, 1470}, {1239, 1316, 1410}, {1268, 1225, 1338}, {1291, 1120, 1250}, {1309, 982, 1128}}};

// Base and shoulder are on Timer 1's own PWM pins; the elbow's pulse is made by hand.
const byte BASE = 9, SHOULDER = 10, ELBOW = 11, PUMP = 7, VALVE = 8;
const byte ROWS[4] = {A1, A2, A3, A4}, COLUMNS[3] = {A5, 2, 3};
// 15 degrees, and 1.2 degrees in each frame of 20 ms.
const int LIFT = 155, PACE = 12;

Pose pose = PARKED;
char field[] = ".........";
byte used[2];

// Each example has its own.
void comeDownOn(Pose slot);

void pause(int frames) {
  while (frames--) {
    OCR1A = 2 * pose.base - 1;
    OCR1B = 2 * pose.shoulder - 1;
    noInterrupts();
    PORTB |= _BV(PB3);
    delayMicroseconds(pose.elbow);
    PORTB &= ~_BV(PB3);
    interrupts();
    delayMicroseconds(10000);
    delayMicroseconds(10000 - pose.elbow);
  }
}

// Every joint turns at the same pace, so they arrive one after another.
void moveTo(Pose goal, int pace = PACE) {
  while (memcmp(&pose, &goal, sizeof pose)) {
    pose.base += constrain(goal.base - pose.base, -pace, pace);
    pose.shoulder += constrain(goal.shoulder - pose.shoulder, -pace, pace);
    pose.elbow += constrain(goal.elbow - pose.elbow, -pace, pace);
    pause(1);
  }
  pause(6);
}

void visit(Pose slot, bool grips) {
  comeDownOn(slot);
  digitalWrite(PUMP, grips);
  digitalWrite(VALVE, grips);
  pause(15);
  moveTo({pose.base, pose.shoulder, pose.elbow - LIFT});
}

void place(char mark, byte cell) {
  byte side = mark == 'O';
  field[cell] = mark;
  Serial.print(mark);
  Serial.print(" takes ");
  Serial.println(cell + 1);
  visit(RACKS[side][used[side]++], true);
  visit(CELLS[cell], false);
}

// Counted from 0 in reading order; -1 for none.
int pressedKey() {
  int key = -1;
  for (byte row = 0; row < 4; row++) {
    pinMode(ROWS[row], OUTPUT);
    for (byte column = 0; column < 3; column++) {
      if (!digitalRead(COLUMNS[column])) key = 3 * row + column;
    }
    pinMode(ROWS[row], INPUT);
  }
  return key;
}

void setup() {
  const byte OUTPUTS[] = {BASE, SHOULDER, ELBOW, PUMP, VALVE};
  for (byte pin : OUTPUTS) pinMode(pin, OUTPUT);
  for (byte pin : COLUMNS) pinMode(pin, INPUT_PULLUP);
  TCCR1A = _BV(COM1A1) | _BV(COM1B1) | _BV(WGM11);
  TCCR1B = _BV(WGM13) | _BV(WGM12) | _BV(CS11);
  ICR1 = 39999;
  Serial.begin(9600);
  Serial.println("Your move: press 1 to 9.");
}

void loop() {
  pause(1);
  int cell = pressedKey();
  if (cell < 0 || cell > 8 || field[cell] != '.') return;
  place('O', cell);
  if (char *free = strchr(field, '.')) place('X', free - field);
  moveTo(PARKED);
}
