// All joints move at once, so one is often still turning when the cup is down.
#include "game.h"

void comeDownOn(Pose slot) { moveTo(slot); }
