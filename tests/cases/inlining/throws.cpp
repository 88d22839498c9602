// Exceptions that pass through cleanups, are caught at several depths, and are thrown again.
#include <cstdio>

namespace {
struct Guard {
  const char *name;
  ~Guard() { std::printf("left %s\n", name); }
};
} // namespace

static int inner(int n) {
  const Guard guard{"inner"};
  if (n == 3) {
    throw 3;
  }
  if (n == 4) {
    throw 4.0;
  }
  if (n == 5) {
    throw 'c';
  }
  return n * 2;
}

static int middle(int n) {
  const Guard guard{"middle"};
  try {
    return inner(n) + 1;
  } catch (double) {
    std::puts("a double");
    throw 40;
  }
}

static int outer(int n) {
  int stage = 0;
  try {
    stage = n + 100;
    return middle(n);
  } catch (int code) {
    std::printf("caught %d at %d\n", code, stage);
  }
  return -1;
}

int main(int count, char ** /*unused*/) {
  for (int n = count; n < 7; ++n) {
    try {
      std::printf("%d\n", outer(n));
    } catch (...) {
      std::puts("something else");
    }
  }
}
