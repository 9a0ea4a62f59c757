// The 64 sensors, eight at each call: in a matrix, behind multiplexers, or behind shift registers.
#pragma once

namespace sensors {

enum Reading : uint8_t { EMPTY, PIECE, FLIPPED_PIECE };

// A bit for each file, by rank.
uint8_t closed[8], flipped[8];

// digitalWrite is slow, so only the pins that change are written.
void select(uint8_t channel) {
  static uint8_t selected = 63;
  uint8_t changed = channel ^ selected, levels = channel;
  for (uint8_t bit = 0; bit < MUX_ADDRESS_BITS && changed; bit++, changed >>= 1, levels >>= 1) {
    if (changed & 1) digitalWrite(MUX_ADDRESS[bit], levels & 1);
  }
  if (changed) {
    Wire{MUX_ENABLES[selected >> MUX_ADDRESS_BITS], true}.set(false);
    Wire{MUX_ENABLES[channel >> MUX_ADDRESS_BITS], true}.set(true);
  }
  selected = channel;
}

void begin() {
  for (uint8_t line = 0; line < 8 && HAS_MATRIX; line++) pinMode(MATRIX_ANODES[line], INPUT_PULLUP);
  for (uint8_t bit = 0; bit < MUX_ADDRESS_BITS; bit++) pinMode(MUX_ADDRESS[bit], OUTPUT);
  for (uint8_t chip = 0; MUX_ADDRESS_BITS && chip < 64 >> MUX_ADDRESS_BITS; chip++) {
    Wire{MUX_ENABLES[chip], true}.begin(false);
    pinMode(MUX_SIGNALS[chip], IS_ANALOG ? INPUT : INPUT_PULLUP);
  }
  if (MUX_ADDRESS_BITS) select(0);
  // A conversion takes 13 µs, and loses a bit or two by it.
  if (IS_ANALOG) ADCSRA = _BV(ADEN) | _BV(ADPS2);
  SHIFT_LOAD.begin(false);
  SHIFT_CLOCK.begin(false);
}

// The next channel is selected at once, so that its level has settled by the time that it is read.
Reading readMultiplexer(uint8_t channel, bool wasClosed) {
  uint8_t signal = MUX_SIGNALS[channel >> MUX_ADDRESS_BITS];
  int16_t level = IS_ANALOG ? analogRead(signal) : digitalRead(signal);
  select((channel + 1) % 64);
  delayMicroseconds(2);
  if (!IS_ANALOG) return level ? EMPTY : PIECE;
  int16_t field = level - 512;
  return abs(field) < (wasClosed ? HALL_OFF : HALL_ON) ? EMPTY : field > 0 ? PIECE : FLIPPED_PIECE;
}

// The channels must be read in order.
Reading readShiftRegister(uint8_t channel) {
  const Wire &pulsed = channel ? SHIFT_CLOCK : SHIFT_LOAD;
  pulsed.set(true);
  pulsed.set(false);
  return digitalRead(SHIFT_DATA) ? EMPTY : PIECE;
}

Reading read(uint8_t channel, bool wasClosed) {
  if (MUX_ADDRESS_BITS) return readMultiplexer(channel, wasClosed);
  if (SHIFT_DATA != NO_PIN) return readShiftRegister(channel);
  return HAS_MATRIX && !digitalRead(MATRIX_ANODES[channel % 8]) ? PIECE : EMPTY;
}

// Writes a bit for each square into the report, from h8 down to a1.
void put(const uint8_t *ranks) {
  for (uint8_t rank = 8; rank--;) host::putHex(ranks[rank]);
}

void scan() {
  static uint8_t group, before[8], beforeThat[8], believed[8], believedPoles[8];
  if (!HAS_SENSORS) return;
  uint8_t readings = 0, poles = 0;
  for (uint8_t channel = group * 8, mask = 1; mask; channel++, mask <<= 1) {
    Reading reading = read(channel, before[group] & mask);
    if (reading != EMPTY) readings |= mask;
    if (reading == FLIPPED_PIECE) poles |= mask;
  }
  // A sensor is believed once three scans in a row agree.
  uint8_t steady = ~((readings ^ before[group]) | (readings ^ beforeThat[group]));
  uint8_t news = steady & ((readings ^ believed[group]) | (poles ^ believedPoles[group]));
  beforeThat[group] = before[group];
  before[group] = readings;
  for (uint8_t index = 0; news; index++, news >>= 1) {
    if (!(news & 1)) continue;
    uint8_t square = pgm_read_byte(&SQUARES[group * 8 + index]);
    bitWrite(believed[group], index, bitRead(readings, index));
    bitWrite(believedPoles[group], index, bitRead(poles, index));
    bitWrite(closed[square / 8], square % 8, bitRead(readings, index));
    bitWrite(flipped[square / 8], square % 8, bitRead(poles, index));
  }
  // A line of the matrix is pulled low now, and the eight across it are read at the next call.
  if (HAS_MATRIX) pinMode(MATRIX_CATHODES[group], INPUT);
  group = (group + 1) % 8;
  if (HAS_MATRIX) pinMode(MATRIX_CATHODES[group], OUTPUT);
}

}  // namespace sensors
