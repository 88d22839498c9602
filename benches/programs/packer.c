// Compresses a text with back references and a hash chain, checks it with a CRC, and expands it again.
#include <stdint.h>
#include <stdio.h>
#include <string.h>

enum { SIZE = 60000, BUCKETS = 4096, LONGEST = 18 };

struct buffer {
  uint8_t *bytes;
  size_t length;
};

static uint8_t text[SIZE], packed[2 * SIZE], again[SIZE];
static int heads[BUCKETS], chain[SIZE];
static volatile unsigned seed = 3;

static void put(struct buffer *out, unsigned byte) { out->bytes[out->length++] = (uint8_t)byte; }

static unsigned hash(const uint8_t *at) { return (at[0] * 33U + at[1]) * 33U + at[2]; }

static int common(const uint8_t *a, const uint8_t *b, int most) {
  int length = 0;
  while (length < most && a[length] == b[length]) length++;
  return length;
}

static void pack(struct buffer *out) {
  for (int at = 0; at < SIZE;) {
    int best = 0, from = 0;
    if (at + LONGEST < SIZE) {
      int *head = &heads[hash(text + at) % BUCKETS];
      for (int other = *head, tries = 8; other > 0 && at - other < 2048 && tries--; other = chain[other]) {
        int length = common(text + other, text + at, LONGEST);
        if (length > best) best = length, from = at - other;
      }
      chain[at] = *head;
      *head = at;
    }
    if (best < 3) {
      put(out, text[at++]);
    } else {
      put(out, 128 | (best - 3) << 3 | from >> 8);
      put(out, from);
      at += best;
    }
  }
}

static void unpack(const struct buffer *in, struct buffer *out) {
  for (size_t at = 0; at < in->length; at++) {
    unsigned first = in->bytes[at];
    if (first < 128) {
      put(out, first);
      continue;
    }
    size_t from = (first & 7) << 8 | in->bytes[++at];
    for (unsigned left = (first >> 3 & 15) + 3; left > 0; left--) put(out, out->bytes[out->length - from]);
  }
}

static uint32_t crc(const struct buffer *in) {
  uint32_t sum = ~0U;
  for (size_t at = 0; at < in->length; at++) {
    sum ^= in->bytes[at];
    for (int bit = 0; bit < 8; bit++) sum = sum & 1 ? sum >> 1 ^ 0xedb88320 : sum >> 1;
  }
  return ~sum;
}

int main(void) {
  unsigned state = seed;
  for (int at = 0; at < SIZE; at++) {
    state = state * 1103515245 + 12345;
    text[at] = at > 50 && state >> 29 ? text[at - 37] : (uint8_t)('a' + (state >> 16) % 12);
  }
  struct buffer small = {packed, 0}, large = {again, 0};
  pack(&small);
  unpack(&small, &large);
  printf("%zu %u %d\n", small.length, crc(&small), memcmp(text, again, SIZE));
  return 0;
}
