/* Euclid's algorithm, to give to clang or Sparse. */
int gcd(int a, int b);

int gcd(int a, int b)
{
	while (b) {
		int rest = a % b;
		a = b;
		b = rest;
	}
	return a;
}
