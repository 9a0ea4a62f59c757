// For gantry.ron. The first press of the button plays b2 to b4, and the second c2 to c3.
const byte STEP[2] = {2, 3}, DIRECTION[2] = {5, 6}, ENABLE = 8, COIL = 12, START = 4;
const long STEPS_PER_MM = 20, FIRST_SQUARE = 40, SQUARE = 55, LAG = 2;
// The file, the rank that the pawn leaves and the rank that it goes to, each counted from 0.
const byte MOVES[2][3] = {{1, 1, 3}, {2, 1, 2}};
const int SLOWEST = 2000, FASTEST = 600, RAMP = 14;

long place[2];
byte played;

void moveAxis(byte axis, long goal) {
  long steps = labs(goal - place[axis]) * STEPS_PER_MM;
  digitalWrite(DIRECTION[axis], goal > place[axis]);
  for (long step = 0; step < steps; step++) {
    long fromEnd = min(step, steps - step);
    digitalWrite(STEP[axis], HIGH);
    delayMicroseconds(4);
    digitalWrite(STEP[axis], LOW);
    delayMicroseconds(max(FASTEST, SLOWEST - RAMP * fromEnd));
  }
  place[axis] = goal;
}

long centreOf(byte line) {
  return FIRST_SQUARE + SQUARE * line;
}

void switchCoil(bool isOn) {
  digitalWrite(COIL, isOn);
  delay(300);
}

void play(const byte *move) {
  moveAxis(0, centreOf(move[0]));
  moveAxis(1, centreOf(move[1]));
  switchCoil(true);
  moveAxis(1, centreOf(move[2]) + LAG);
  switchCoil(false);
}

void setup() {
  for (byte axis = 0; axis < 2; axis++) {
    pinMode(STEP[axis], OUTPUT);
    pinMode(DIRECTION[axis], OUTPUT);
  }
  pinMode(ENABLE, OUTPUT);
  pinMode(COIL, OUTPUT);
  pinMode(START, INPUT_PULLUP);
}

void loop() {
  if (digitalRead(START) == HIGH || played == 2) return;
  play(MOVES[played]);
  played++;
}
