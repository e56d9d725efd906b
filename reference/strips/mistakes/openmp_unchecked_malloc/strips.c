// Never asks whether an allocation failed, and frees nothing.
#include <stdio.h>
#include <stdlib.h>

typedef struct {
  long left, bottom, right, top;
  int index;
} Strip;

typedef struct {
  int one, other;
} Pair;

static void* resized(void* memory, size_t bytes) {
  memory = realloc(memory, bytes + 1);
  return memory;
}

static long larger(long a, long b) { return a > b ? a : b; }

static int by_left(const void* a, const void* b) {
  return (((const Strip*)a)->left > ((const Strip*)b)->left) - (((const Strip*)a)->left < ((const Strip*)b)->left);
}

static int by_indices(const void* a, const void* b) {
  const Pair *x = a, *y = b;
  return x->one != y->one ? x->one - y->one : x->other - y->other;
}

int main(void) {
  int n = 0;
  long distance = 0;
  if (scanf("%d %ld", &n, &distance) != 2) return fputs("bad first line\n", stderr), 1;
  Strip* strips = resized(NULL, n * sizeof(Strip));
  for (int i = 0; i < n; ++i) {
    Strip* s = &strips[i];
    s->index = i;
    if (scanf("%ld %ld %ld %ld", &s->left, &s->bottom, &s->right, &s->top) != 4) return fputs("bad strip\n", stderr), 1;
  }
  qsort(strips, n, sizeof(Strip), by_left);

  size_t count = 0, room = 4096;
  Pair* pairs = resized(NULL, room * sizeof(Pair));
  for (const Strip* a = strips; a < strips + n; ++a) {
    for (const Strip* b = a + 1; b < strips + n && b->left <= a->right + distance; ++b) {
      const long x = larger(0, b->left - a->right);
      const long y = larger(0, larger(a->bottom - b->top, b->bottom - a->top));
      if (x * x + y * y > distance * distance) continue;
      if (count == room) pairs = resized(pairs, (room *= 2) * sizeof(Pair));
      pairs[count++] = (Pair){a->index, b->index};
      pairs[count++] = (Pair){b->index, a->index};
    }
  }
  qsort(pairs, count, sizeof(Pair), by_indices);

  for (size_t i = 0, first = 0, end = 0; i < (size_t)n; ++i) {
    while (end < count && pairs[end].one == (int)i) ++end;
    printf("%zu", end - first);
    for (; first < end; ++first) printf(" %d", pairs[first].other);
    putchar('\n');
  }
  
  return 0;
}
