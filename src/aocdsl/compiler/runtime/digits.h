/* Numbers from text. The plain spellings are done here, and the rest by Python. */
#pragma once
#include "strings.h"

INLINE int digit_value(Byte c) {
    return c >= '0' && c <= '9' ? c - '0' : (c | 0x20) >= 'a' && (c | 0x20) <= 'z' ? (c | 0x20) - 'a' + 10 : 99;
}

ROUTINE Int str_to_int(Machine *m, Str s, Int base);
ROUTINE double str_to_float(Machine *m, Str s);

/* The first takes the most significant byte first. The second fills a list in two's complement, least first. */
ROUTINE Int int_from_bytes(Machine *m, const Type *type, List *data);
ROUTINE void int_to_bytes(Machine *m, const Type *type, List *data, Int number);

OUTLINE Int long_token_int(Machine *m, Int start, Int end);

/* Up to eight digits are read at once: neighbours are merged into pairs, then fours, then the whole. */
INLINE Int token_int(Machine *m, Int start, Int end) {
    if (UNLIKELY(end - start > 8 || start + 8 > m->text_size)) return long_token_int(m, start, end);
    uint64_t digits = (eight_bytes(m->text + start) ^ '0' * EACH_BYTE) << (64 - 8 * (end - start));
    if (UNLIKELY(bytes_between(digits, 0, 9) != HIGH_BITS)) return long_token_int(m, start, end);
    digits = (digits * 10 + (digits >> 8)) & 0x00FF00FF00FF00FFu;
    digits = (digits * 100 + (digits >> 16)) & 0x0000FFFF0000FFFFu;
    return (uint32_t)(digits * 10000 + (digits >> 32));
}

ROUTINE double token_float(Machine *m, Int start, Int end);
