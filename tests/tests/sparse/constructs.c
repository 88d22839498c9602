/* One of each construct that Sparse prints in a way of its own. */
struct pair { int low : 3, high; long wide; };
struct pair make(void);
void use(const char *format, ...);
int (*hook)(int);
int total;

static inline int successor(int x) { return x + 1; }

int odd_syntax(int a, int b, int unused)
{
	int r, unset;
	asm volatile("mov %1, %0\nagain:\n\t.ascii \"%r1 .L9 <- \"\n\tret\n"
		     : "=r"(r), [cell] "=m"(*(int *)hook), "+r"(b) : "r"(a), "m"(total) : "memory");
	__context__(0);
	use("%r5, .L1 \" \\ a.c:1:2: warning\n", 1.5, make().high, (struct pair){1, 2, 3}, successor(a), unset);
	return r + hook(b);
}

int interpret(const unsigned char *code)
{
	static void *const handlers[] = { &&push, &&pop, &&stop };
	int depth = 0;
	goto *handlers[*code++];
push:
	depth++;
	goto *handlers[*code++];
pop:
	if (--depth < 0)
		__builtin_unreachable();
	goto *handlers[*code++];
stop:
	return depth;
}

int classify(int c, int weight)
{
	switch (c) {
	case 1 ... 5: weight *= 3; /* fall through */
	case -2: weight += total; break;
	case 7: case 9: return hook(weight);
	}
	return weight;
}

int tangle(int n, int resume)
{
	int sum = 0, i = 0;
	if (resume)
		goto inside;
	for (; i < n; i++) {
		for (int j = 0; j < i; j++)
			sum += hook(j);
inside:
		if (sum > 100)
			break;
	}
	return sum;
}

void spin(int a)
{
	for (;;)
		if (a)
			use("");
}

void in(void) {}
