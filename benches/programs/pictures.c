// Draws a fractal, blurs it, finds its edges, and dithers it.
#include <stdio.h>
#include <stdlib.h>

enum { WIDE = 200, HIGH = 150 };

struct picture {
  int width, height;
  unsigned char *pixels;
};

static volatile int depth = 24;

static struct picture blank(int width, int height) {
  return (struct picture){width, height, calloc((size_t)width * height, 1)};
}

static int clamp(int value, int most) { return value < 0 ? 0 : value > most ? most : value; }

static int pixel(const struct picture *in, int x, int y) {
  return in->pixels[clamp(y, in->height - 1) * in->width + clamp(x, in->width - 1)];
}

static void draw(struct picture *out, int most) {
  for (int y = 0; y < out->height; y++)
    for (int x = 0; x < out->width; x++) {
      double real = 0, imaginary = 0;
      int steps = 0;
      for (; steps < most && real * real + imaginary * imaginary < 4; steps++) {
        double next = real * real - imaginary * imaginary + 3.0 * x / out->width - 2;
        imaginary = 2 * real * imaginary + 2.0 * y / out->height - 1;
        real = next;
      }
      out->pixels[y * out->width + x] = (unsigned char)(255 * steps / most);
    }
}

static struct picture filtered(const struct picture *in, const int weights[3][3], int divisor) {
  struct picture out = blank(in->width, in->height);
  for (int y = 0; y < in->height; y++)
    for (int x = 0; x < in->width; x++) {
      int sum = 0;
      for (int down = -1; down <= 1; down++)
        for (int across = -1; across <= 1; across++) sum += weights[down + 1][across + 1] * pixel(in, x + across, y + down);
      out.pixels[y * in->width + x] = (unsigned char)clamp(abs(sum) / divisor, 255);
    }
  return out;
}

static int dithered(const struct picture *in) {
  int errors[2][WIDE + 2] = {{0}}, lit = 0;
  for (int y = 0; y < in->height; y++) {
    int *here = errors[y & 1] + 1, *below = errors[~y & 1] + 1;
    for (int x = 0; x < in->width; x++) {
      int wanted = pixel(in, x, y) + here[x] / 16, error = wanted > 127 ? wanted - 255 : wanted;
      lit += wanted > 127;
      here[x] = 0, here[x + 1] += 7 * error;
      below[x - 1] += 3 * error, below[x] += 5 * error, below[x + 1] += error;
    }
  }
  return lit;
}

int main(void) {
  static const int blur[3][3] = {{1, 2, 1}, {2, 4, 2}, {1, 2, 1}}, slope[3][3] = {{-1, 0, 1}, {-2, 0, 2}, {-1, 0, 1}};
  struct picture first = blank(WIDE, HIGH);
  draw(&first, depth);
  struct picture soft = filtered(&first, blur, 16), edges = filtered(&soft, slope, 1);
  printf("%d %d\n", dithered(&soft), dithered(&edges));
  free(first.pixels), free(soft.pixels), free(edges.pixels);
}
