/* Arithmetic on magnitudes: arrays of 64-bit limbs, the least significant first. */
#pragma once
#include "machine.h"

typedef unsigned __int128 TwoLimbs;

typedef struct {
    const Limb *at;
    Int size;
} Limbs;

/* The 64 bits from some bit up. */
INLINE Limb bits_at(Limbs x, Int bit) {
    return ((TwoLimbs)(bit / 64 + 1 < x.size ? x.at[bit / 64 + 1] : 0) << 64 | x.at[bit / 64]) >> bit % 64;
}

INLINE void set_bits_at(Limb *to, Int bit, Limb bits) {
    to[bit / 64] |= bits << bit % 64, to[bit / 64 + 1] |= bits >> 1 >> (63 - bit % 64);
}

enum { FEWEST_FOR_KARATSUBA = 32 };

INLINE Int trimmed(const Limb *a, Int size) {
    while (size && !a[size - 1]) size--;
    return size;
}

/* Negative, zero or positive. Neither has a leading zero. */
ROUTINE Int compare_limbs(const Limb *a, Int size, const Limb *b, Int b_size);

/* These write `size` limbs, and give what is carried out of them. `b` is no longer than `a`, and `to` may be `a`. */
OUTLINE Limb add_limbs(Limb *to, const Limb *a, Int size, const Limb *b, Int b_size);
OUTLINE Limb subtract_limbs(Limb *to, const Limb *a, Int size, const Limb *b, Int b_size);
OUTLINE Limb shift_limbs_left(Limb *to, const Limb *a, Int size, int bits);
OUTLINE void shift_limbs_right(Limb *to, const Limb *a, Int size, int bits);
OUTLINE Limb multiply_by_limb(Limb *to, const Limb *a, Int size, Limb factor, Limb carry);
OUTLINE Limb divide_by_limb(Limb *to, const Limb *a, Int size, Limb divisor);

/* How many limbs `multiply_limbs` needs as `spare`. */
INLINE Int spare_for_product(Int size, Int b_size) { return b_size < FEWEST_FOR_KARATSUBA ? 0 : 4 * size + 512; }

OUTLINE void multiply_limbs(Machine *m, Limb *to, const Limb *a, Int size, const Limb *b, Int b_size, Limb *spare);

/* `b` has at least two limbs and its top bit set, and `a` has a smaller top limb. The remainder is left in `a`. */
OUTLINE void divide_limbs(Machine *m, Limb *quotient, Limb *a, Int size, const Limb *b, Int b_size);

/* Take a pair through the steps of Euclid's algorithm that their leading bits decide. Tells whether there were any. */
OUTLINE int reduce_limbs(Limb *a, Limb *b, Int size);
