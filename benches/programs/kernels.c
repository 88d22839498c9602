// Small kernels of the kind that textbooks have: a sieve, a table of distances, a heap, and recursion.
#include <stdio.h>
#include <string.h>

enum { N = 200000, L = 300, H = 20000 };
static char composite[N];
static int distances[L + 1][L + 1], heap[H];

static int primes(void) {
    int count = 0;
    for (int i = 0; i < N; i++) composite[i] = 0;
    for (int i = 2; i < N; i++) {
        if (composite[i]) continue;
        count++;
        for (int j = 2 * i; j < N; j += i) composite[j] = 1;
    }
    return count;
}

static int least(int a, int b) { return a < b ? a : b; }

static int edit_distance(const char *a, const char *b) {
    int n = strlen(a), m = strlen(b);
    for (int i = 0; i <= n; i++)
        for (int j = 0; j <= m; j++)
            distances[i][j] = !i || !j ? i + j
                                       : least(least(distances[i - 1][j], distances[i][j - 1]) + 1,
                                               distances[i - 1][j - 1] + (a[i - 1] != b[j - 1]));
    return distances[n][m];
}

static void sift(int at, int size) {
    int child = 2 * at + 1;
    if (child >= size) return;
    if (child + 1 < size && heap[child + 1] > heap[child]) child++;
    if (heap[child] <= heap[at]) return;
    int held = heap[at];
    heap[at] = heap[child];
    heap[child] = held;
    sift(child, size);
}

static unsigned gcd(unsigned a, unsigned b) { return b ? gcd(b, a % b) : a; }

int main(void) {
    char a[L + 1] = {0}, b[L + 1] = {0};
    unsigned state = 7, sum = 0;
    for (int i = 0; i < H; i++) heap[i] = (state = state * 69069 + 1) >> 8;
    for (int i = 0; i < L; i++) a[i] = 'a' + heap[i] % 4, b[i] = 'a' + heap[i + L] % 4;
    for (int i = 1; i < H; i++) sum += gcd(heap[i], heap[i - 1]);
    for (int i = H / 2; i >= 0; i--) sift(i, H);
    for (int size = H - 1; size > 0; size--) {
        int top = heap[0];
        heap[0] = heap[size];
        heap[size] = top;
        sift(0, size);
    }
    printf("%d %d %u %d\n", primes(), edit_distance(a, b), sum, heap[H / 2]);
}
