// Moves bodies under gravity, with vectors passed by value, and sorts them through a function pointer.
#include <math.h>
#include <stdio.h>

enum { COUNT = 40 };

typedef struct {
  double x, y, z;
} vector;

typedef struct {
  vector at, speed;
  double mass;
} body;

static volatile int steps = 120;

static vector add(vector a, vector b) { return (vector){a.x + b.x, a.y + b.y, a.z + b.z}; }
static vector scale(vector a, double by) { return (vector){a.x * by, a.y * by, a.z * by}; }
static double dot(vector a, vector b) { return a.x * b.x + a.y * b.y + a.z * b.z; }

static void advance(body *all, int count, double time) {
  for (int i = 0; i < count; i++) {
    for (int j = i + 1; j < count; j++) {
      vector apart = add(all[i].at, scale(all[j].at, -1));
      double square = dot(apart, apart) + 0.01, pull = time / (square * sqrt(square));
      all[i].speed = add(all[i].speed, scale(apart, -pull * all[j].mass));
      all[j].speed = add(all[j].speed, scale(apart, pull * all[i].mass));
    }
  }
  for (int i = 0; i < count; i++) all[i].at = add(all[i].at, scale(all[i].speed, time));
}

static int is_nearer(const body *a, const body *b) { return dot(a->at, a->at) < dot(b->at, b->at); }

static void sort(body *all, int count, int (*is_before)(const body *, const body *)) {
  for (int i = 1; i < count; i++) {
    body held = all[i];
    int j = i;
    for (; j > 0 && is_before(&held, &all[j - 1]); j--) all[j] = all[j - 1];
    all[j] = held;
  }
}

int main(void) {
  body all[COUNT];
  for (int i = 0; i < COUNT; i++) all[i] = (body){{i % 5, i % 7, i % 3}, {0, 0.1 * (i % 4), 0}, 1 + i % 2};
  for (int step = 0; step < steps; step++) {
    advance(all, COUNT, 0.01);
    sort(all, COUNT, is_nearer);
  }
  printf("%.3f\n", dot(all[0].at, all[COUNT - 1].speed));
  return 0;
}
