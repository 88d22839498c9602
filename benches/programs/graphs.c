// Builds a search tree and a hash table of linked nodes, and finds a spanning tree of a random graph.
#include <stdio.h>
#include <stdlib.h>

enum { NODES = 4000, EDGES = 20000, BUCKETS = 1021 };

struct node {
  unsigned key;
  int height;
  struct node *child[2];
};

struct edge {
  int from, to;
  unsigned weight;
};

static struct node pool[EDGES], *buckets[BUCKETS];
static struct edge edges[EDGES], spare[EDGES];
static int used, parents[NODES];
static volatile unsigned seed = 11;

static int height(const struct node *at) { return at ? at->height : 0; }

static struct node *measured(struct node *at) {
  int left = height(at->child[0]), right = height(at->child[1]);
  at->height = 1 + (left > right ? left : right);
  return at;
}

static struct node *raised(struct node *at, int side) {
  struct node *top = at->child[side];
  at->child[side] = top->child[!side];
  top->child[!side] = measured(at);
  return measured(top);
}

static struct node *insert(struct node *at, unsigned key) {
  if (!at) {
    pool[used] = (struct node){key, 1, {NULL, NULL}};
    return &pool[used++];
  }
  int side = key > at->key;
  struct node *below = at->child[side] = insert(at->child[side], key);
  if (height(below) < height(at->child[!side]) + 2) return measured(at);
  if (height(below->child[!side]) > height(below->child[side])) at->child[side] = raised(below, !side);
  return raised(at, side);
}

static int count_once(unsigned key) {
  struct node **link = &buckets[key % BUCKETS];
  while (*link && (*link)->key != key) link = &(*link)->child[0];
  if (*link) return 0;
  *link = insert(NULL, key);
  return 1;
}

static void sort(struct edge *all, int count) {
  if (count < 2) return;
  int half = count / 2, left = 0, right = half;
  sort(all, half);
  sort(all + half, count - half);
  for (int at = 0; at < count; at++) {
    int takes_left = right == count || (left < half && all[left].weight <= all[right].weight);
    spare[at] = all[takes_left ? left++ : right++];
  }
  for (int at = 0; at < count; at++) all[at] = spare[at];
}

static int root(int at) {
  while (parents[at] != at) at = parents[at] = parents[parents[at]];
  return at;
}

int main(void) {
  unsigned state = seed, total = 0;
  struct node *tree = NULL;
  int distinct = 0;
  for (int at = 0; at < EDGES; at++) {
    state = state * 1664525 + 1013904223;
    edges[at] = (struct edge){at % NODES, (int)((state >> 8) % NODES), state >> 19};
    if (at % 2) tree = insert(tree, state);
    else distinct += count_once(state >> 19);
  }
  sort(edges, EDGES);
  for (int at = 0; at < NODES; at++) parents[at] = at;
  for (const struct edge *it = edges; it < edges + EDGES; it++) {
    int a = root(it->from), b = root(it->to);
    if (a != b) parents[a] = b, total += it->weight;
  }
  printf("%d %d %u\n", height(tree), distinct, total);
}
