// The 8x8 reed matrix, one line at each call. A line is pulled low, and the eight across it are read.
#pragma once

namespace reeds {

// A bit for each file, by rank.
uint8_t closed[8];

void begin() {
  for (uint8_t line = 0; line < 8 && HAS_REEDS; line++) pinMode(REED_ANODES[line], INPUT_PULLUP);
}

void scan() {
  static uint8_t line, before[8], beforeThat[8];
  if (!HAS_REEDS) return;
  uint8_t reading = 0;
  for (uint8_t across = 0; across < 8; across++) reading |= !digitalRead(REED_ANODES[across]) << across;
  // A reed is believed once three scans in a row agree.
  uint8_t steady = ~((reading ^ before[line]) | (reading ^ beforeThat[line]));
  beforeThat[line] = before[line];
  before[line] = reading;
  for (uint8_t across = 0; across < 8; across++) {
    uint8_t rank = CATHODES_ON_RANKS ? line : across, file = CATHODES_ON_RANKS ? across : line;
    if (bitRead(steady, across)) bitWrite(closed[rank], file, bitRead(reading, across));
  }
  pinMode(REED_CATHODES[line], INPUT);
  line = (line + 1) % 8;
  pinMode(REED_CATHODES[line], OUTPUT);
}

}  // namespace reeds
