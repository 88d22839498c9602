// Counts placements of queens by recursion, packs a knapsack, and keeps a search tree in a pool.
#include <stdio.h>

enum { ITEMS = 60, ROOM = 2000, NODES = 5000 };

struct node {
  struct node *below[2];
  unsigned key, size;
};

static struct node pool[NODES];
static int used;
static volatile int side = 8;

static int is_safe(const int *columns, int row, int column) {
  for (int other = 0; other < row; other++) {
    int apart = columns[other] - column;
    if (apart == 0 || apart == row - other || apart == other - row) return 0;
  }
  return 1;
}

static int queens(int *columns, int row, int count) {
  if (row == count) return 1;
  int ways = 0;
  for (int column = 0; column < count; column++) {
    if (!is_safe(columns, row, column)) continue;
    columns[row] = column;
    ways += queens(columns, row + 1, count);
  }
  return ways;
}

static int knapsack(int seed) {
  static int best[ITEMS + 1][ROOM + 1];
  for (int item = 1; item <= ITEMS; item++) {
    int weight = item * seed % 97 + 5, worth = item * item % 89;
    for (int room = 0; room <= ROOM; room++) {
      best[item][room] = best[item - 1][room];
      if (room >= weight && best[item - 1][room - weight] + worth > best[item][room])
        best[item][room] = best[item - 1][room - weight] + worth;
    }
  }
  return best[ITEMS][ROOM];
}

static void insert(struct node **root, unsigned key) {
  for (; *root; root = &(*root)->below[key > (*root)->key]) (*root)->size++;
  *root = &pool[used++];
  **root = (struct node){.key = key, .size = 1};
}

static unsigned rank(const struct node *node, unsigned key) {
  if (!node) return 0;
  if (key <= node->key) return rank(node->below[0], key);
  return 1 + (node->below[0] ? node->below[0]->size : 0) + rank(node->below[1], key);
}

int main(void) {
  int columns[16];
  struct node *root = NULL;
  unsigned total = 0;
  for (unsigned at = 0; at < NODES; at++) insert(&root, at * 2654435761U);
  for (unsigned at = 0; at < NODES; at++) total += rank(root, at * 40503U << 12);
  printf("%d %d %u\n", queens(columns, 0, side), knapsack(side), total);
  return 0;
}
