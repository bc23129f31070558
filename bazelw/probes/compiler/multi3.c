/* __multi3 for little-endian 32-bit ARM, whose libgcc has none.
 *
 * LLVM passes the first factor in r0-r3 and the second on the stack, and takes the product from r0-r3.
 * C cannot say that: it would return 16 bytes through a pointer. So a stub lays the first factor
 * beside the second, C multiplies them in place, and the stub picks up the result.
 */

#if defined(__thumb__) && !defined(__thumb2__)
/* Thumb-1 has no widening multiply, and would call yet another helper. */
typedef unsigned short digit;
typedef unsigned int two_digits;
#else
typedef unsigned int digit;
typedef unsigned long long two_digits;
#endif

enum { DIGITS = 16 / sizeof(digit) };

/* From the top digit down, so that each digit of `a` is read before the product overwrites it. */
static __attribute__((used)) void multiply_in_place(digit *a) {
  const digit *b = a + DIGITS;
  for (int i = DIGITS - 1; i >= 0; i--) {
    two_digits factor = a[i], carry = 0;
    a[i] = 0;
    for (int j = 0; i + j < DIGITS; j++) {
      carry += factor * b[j] + a[i + j];
      a[i + j] = (digit)carry;
      carry >>= 8 * sizeof(digit);
    }
  }
}

__attribute__((naked)) void __multi3(void) {
  __asm__(
      "push {r0-r3}\n"
      "mov r0, sp\n"
      "push {r0, lr}\n"
      "bl multiply_in_place\n"
      "pop {r0, r1}\n"
      "mov ip, r1\n"
      "pop {r0-r3}\n"
      "bx ip\n");
}
