// The elbow rises first and comes down last.
#include "game.h"

// The last 2 degrees are taken slowly and always from the same side, which cancels backlash.
const int TAKE_UP = 20, CREEP = 2;

void comeDownOn(Pose slot) {
  int lifted = min(pose.elbow, slot.elbow - LIFT);
  moveTo({pose.base, pose.shoulder, lifted});
  moveTo({slot.base + TAKE_UP, slot.shoulder + TAKE_UP, lifted});
  moveTo({slot.base, slot.shoulder, lifted}, CREEP);
  moveTo({slot.base, slot.shoulder, slot.elbow - TAKE_UP});
  moveTo(slot, CREEP);
}
