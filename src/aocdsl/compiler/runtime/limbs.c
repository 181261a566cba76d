#include "limbs.h"
#include "host.h"

INLINE void poll_host(Machine *m) {
    poll_stop(m);
    if (UNLIKELY(m->attention > 1)) write_early(m);
}

ROUTINE Int compare_limbs(const Limb *a, Int size, const Limb *b, Int b_size) {
    if (size != b_size) return size - b_size;
    while (size--)
        if (a[size] != b[size]) return a[size] < b[size] ? -1 : 1;
    return 0;
}

/* A carry seldom ripples on. Kept as a branch, that case does not make each limb wait for the one before. */
INLINE Limb carried(Limb is_made, int is_passed_on) {
    if (LIKELY(!is_passed_on)) return is_made;
    __asm__("");
    return 1;
}

OUTLINE Limb add_limbs(Limb *to, const Limb *a, Int size, const Limb *b, Int b_size) {
    Limb carry = 0;
    Int i = 0;
    for (; i < b_size; i++) {
        Limb sum = a[i] + b[i], total = sum + carry;
        carry = carried(sum < b[i], total < sum), to[i] = total;
    }
    for (; carry && i < size; i++) carry = !(to[i] = a[i] + 1);
    if (to != a && i < size) memcpy(to + i, a + i, (size - i) * sizeof(Limb));
    return carry;
}

OUTLINE Limb subtract_limbs(Limb *to, const Limb *a, Int size, const Limb *b, Int b_size) {
    Limb borrow = 0;
    Int i = 0;
    for (; i < b_size; i++) {
        Limb difference = a[i] - b[i], total = difference - borrow;
        borrow = carried(a[i] < b[i], difference < borrow), to[i] = total;
    }
    for (; borrow && i < size; i++) borrow = !a[i], to[i] = a[i] - 1;
    if (to != a && i < size) memcpy(to + i, a + i, (size - i) * sizeof(Limb));
    return borrow;
}

OUTLINE Limb shift_limbs_left(Limb *to, const Limb *a, Int size, int bits) {
    if (!bits) return memmove(to, a, size * sizeof(Limb)), 0;
    Limb carry = 0;
    for (Int i = 0; i < size; i++) {
        Limb limb = a[i];
        to[i] = limb << bits | carry, carry = limb >> (64 - bits);
    }
    return carry;
}

OUTLINE void shift_limbs_right(Limb *to, const Limb *a, Int size, int bits) {
    if (!bits) return (void)memmove(to, a, size * sizeof(Limb));
    for (Int i = 0; i < size - 1; i++) to[i] = a[i] >> bits | a[i + 1] << (64 - bits);
    to[size - 1] = a[size - 1] >> bits;
}

OUTLINE Limb divide_by_limb(Limb *to, const Limb *a, Int size, Limb divisor) {
    Limb rest = 0;
    while (size--) {
        Limb limb = a[size];
        to[size] = ((TwoLimbs)rest << 64 | limb) / divisor, rest = limb - to[size] * divisor;
    }
    return rest;
}

OUTLINE Limb multiply_by_limb(Limb *to, const Limb *a, Int size, Limb factor, Limb carry) {
    for (Int i = 0; i < size; i++) {
        TwoLimbs product = (TwoLimbs)a[i] * factor;
        Limb low = (Limb)product + carry;
        to[i] = low, carry = (Limb)(product >> 64) + (low < carry);
    }
    return carry;
}

/* `to += a * factor`. With all ones for `flip` it subtracts, since `x - y` is `~(~x + y)`. */
INLINE Limb add_multiple(Limb *to, const Limb *a, Int size, Limb factor, Limb flip) {
    Limb carry = 0;
    for (Int i = 0; i < size; i++) {
        TwoLimbs product = (TwoLimbs)a[i] * factor;
        Limb low = (Limb)product + (to[i] ^ flip), high = (Limb)(product >> 64) + (low < (Limb)product);
        low += carry, carry = high + (low < carry), to[i] = low ^ flip;
    }
    return carry;
}

OUTLINE void multiply_limbs(Machine *m, Limb *to, const Limb *a, Int size, const Limb *b, Int b_size, Limb *spare) {
    if (size < b_size) return multiply_limbs(m, to, b, b_size, a, size, spare);
    if (b_size < FEWEST_FOR_KARATSUBA) {
        to[size] = multiply_by_limb(to, a, size, *b, 0);
        for (Int i = 1; i < b_size; i++) to[size + i] = b[i] ? add_multiple(to + i, a, size, b[i], 0) : 0;
        return;
    }
    poll_host(m);
    Int half = (size + 1) / 2, upper = size + b_size - half;
    if (b_size <= half) {
        multiply_limbs(m, to + half, a + half, size - half, b, b_size, spare);
        memset(to, 0, half * sizeof(Limb));
        multiply_limbs(m, spare, a, half, b, b_size, spare + half + b_size);
        return (void)add_limbs(to, to, size + b_size, spare, half + b_size);
    }
    Limb *a_sum = spare, *b_sum = a_sum + half + 1, *middle = b_sum + half + 1;
    multiply_limbs(m, to, a, half, b, half, spare);
    multiply_limbs(m, to + 2 * half, a + half, size - half, b + half, b_size - half, spare);
    a_sum[half] = add_limbs(a_sum, a, half, a + half, size - half);
    b_sum[half] = add_limbs(b_sum, b, half, b + half, b_size - half);
    multiply_limbs(m, middle, a_sum, half + 1, b_sum, half + 1, middle + 2 * half + 2);
    subtract_limbs(middle, middle, 2 * half + 2, to, 2 * half);
    subtract_limbs(middle, middle, 2 * half + 2, to + 2 * half, upper - half);
    add_limbs(to + half, to + half, upper, middle, trimmed(middle, 2 * half + 2));
}

/* Long division. A guess from the top limbs is at most two too large. */
OUTLINE void divide_limbs(Machine *m, Limb *quotient, Limb *a, Int size, const Limb *b, Int b_size) {
    for (Int i = size - b_size - 1; i >= 0; i--) {
        Limb top = a[i + b_size], first = b[b_size - 1];
        Limb guess = top >= first ? UINT64_MAX : ((TwoLimbs)top << 64 | a[i + b_size - 1]) / first;
        for (top -= add_multiple(a + i, b, b_size, guess, UINT64_MAX); top; guess--)
            top += add_limbs(a + i, a + i, b_size, b, b_size);
        quotient[i] = guess;
        poll_host(m);
    }
}

/* Lehmer's method: the steps are tried on 62 bits, and then applied to the whole in one pass. */
OUTLINE int reduce_limbs(Limb *a, Limb *b, Int size) {
    int dropped = 66 - __builtin_clzll(a[size - 1]);
    Int x = ((TwoLimbs)a[size - 1] << 64 | a[size - 2]) >> dropped;
    Int y = ((TwoLimbs)b[size - 1] << 64 | b[size - 2]) >> dropped;
    Int xa = 1, xb = 0, ya = 0, yb = 1; /* What multiples of `a` and of `b` make up each. */
    while (y + ya > 0 && y + yb > 0) {
        Int times = (x + xa) / (y + ya), next;
        if (times != (x + xb) / (y + yb)) break;
        next = xa - times * ya, xa = ya, ya = next;
        next = xb - times * yb, xb = yb, yb = next;
        next = x - times * y, x = y, y = next;
    }
    __int128 first = 0, second = 0;
    for (Int i = 0; i < size; i++, first >>= 64, second >>= 64) {
        first += (__int128)a[i] * xa + (__int128)b[i] * xb, second += (__int128)a[i] * ya + (__int128)b[i] * yb;
        a[i] = first, b[i] = second;
    }
    return xb != 0;
}
