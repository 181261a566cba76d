/* Strings: UTF-8, indexed by code point. Beyond ASCII, Unicode's tables are Python's. */
#pragma once
#include "lists.h"

INLINE int is_continuation(Byte byte) { return (byte & 0xC0) == 0x80; }
INLINE Int character_size(Byte lead) { return lead < 0x80 ? 1 : lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4; }
INLINE Str ascii_character(Byte c) { return (Str)c << 8 | 3; }

#define EACH_BYTE 0x0101010101010101u
#define HIGH_BITS (0x80 * EACH_BYTE)

/* The high bit of each byte of a word that is within a range of ASCII. */
INLINE uint64_t bytes_between(uint64_t word, Byte first, Byte last) {
    uint64_t low = word & ~HIGH_BITS;
    return (low + (0x80 - first) * EACH_BYTE) & ~(low + (0x7F - last) * EACH_BYTE) & ~word & HIGH_BITS;
}

INLINE Int code_at(const Byte *bytes) {
    Int size = character_size(*bytes), code = size == 1 ? *bytes : *bytes & (0xFF >> (size + 1));
    for (Int i = 1; i < size; i++) code = code << 6 | (bytes[i] & 0x3F);
    return code;
}

/* Make `*s` a string of this size, and give the bytes to fill in. */
INLINE Byte *str_make(Machine *m, Str *s, Int size, Int length) {
    if (size <= 7 && size == length) {
        *s = size << 1 | 1;
        return (Byte *)s + 1;
    }
    Text *text = allocate(m, sizeof(Text) + size);
    *text = (Text){1, 0, size, length, size, .bytes = (Byte *)(text + 1)};
    *s = (uintptr_t)text;
    return (Byte *)(text + 1);
}

ROUTINE Str str_from(Machine *m, const Byte *bytes, Int size, int is_ascii);

INLINE Str str_part(Machine *m, View whole, Int start, Int end) {
    return str_from(m, whole.bytes + start, end - start, whole.size == whole.length);
}

/* A part of the program's text, which is not copied. */
OUTLINE Str long_token(Machine *m, Int start, Int size);

INLINE Str token_str(Machine *m, Int start, Int end) {
    Int size = end - start;
    if (LIKELY(size <= 7 && start + 8 <= m->text_size)) {
        Str bytes = eight_bytes(m->text + start) & (((Str)1 << 8 * size) - 1);
        if (LIKELY(!(bytes & HIGH_BITS))) return bytes << 8 | size << 1 | 1;
    }
    return long_token(m, start, size);
}

/* The byte offset of a character. A literal, which has no count, is shared by all runs and so gets no milestones. */
ROUTINE Int offset_of(Machine *m, Str s, Int index);

/* The character at `*offset`, which moves past it. */
INLINE Str str_next(Machine *m, View v, Int *offset) {
    if (LIKELY(v.bytes[*offset] < 0x80)) return ascii_character(v.bytes[(*offset)++]);
    Int start = *offset;
    *offset += character_size(v.bytes[start]);
    return str_part(m, v, start, *offset);
}

INLINE Int str_length(UNUSED Machine *m, Str s) { return s & 1 ? (Int)(s & 0xFF) >> 1 : text_of(s)->length; }

INLINE Int str_size(Str s) { return s & 1 ? (Int)(s & 0xFF) >> 1 : text_of(s)->size; }
INLINE Int str_byte(Str s, Int offset) { return s & 1 ? (Byte)(s >> (8 + 8 * offset)) : text_of(s)->bytes[offset]; }

INLINE Str str_character_at(Machine *m, Str s, Int offset) {
    Int byte = str_byte(s, offset);
    return LIKELY(byte < 0x80) ? ascii_character(byte) : str_part(m, view(&s), offset, offset + character_size(byte));
}

ROUTINE Str wide_str_at(Machine *m, Str s, Int index);

INLINE Str str_at(Machine *m, Str s, Int index) {
    if (s & 1) return ascii_character(s >> 8 >> 8 * checked_index(m, index, str_size(s)));
    const Text *text = text_of(s);
    index = checked_index(m, index, text->length);
    if (LIKELY(text->size == text->length && text->bytes[index] < 0x80)) return ascii_character(text->bytes[index]);
    return wide_str_at(m, s, index);
}

ROUTINE Str text_concat(Machine *m, Str a, Str b);

INLINE Str str_concat(Machine *m, Str a, Str b) {
    Int mark = (a & 0xFF) + (b & 0xFF) - 1;
    if (!(a & b & 1) || mark > 15) return text_concat(m, a, b);
    return (a >> 8 | b >> 8 << 8 * str_size(a)) << 8 | mark;
}

/* `*s += more`, in place if nothing else holds it. */
ROUTINE void str_append(Machine *m, Str *s, Str more);

INLINE Str str_appended(Machine *m, Str s, Str more) { return str_append(m, &s, more), s; }

ROUTINE void append_and_release(Machine *m, Str *s, Str more);
ROUTINE Str str_slice(Machine *m, Str s, Int start, Int stop, Int step);

INLINABLE Str str_repeat(Machine *m, Str s, Int times) {
    View v = view(&s);
    if (times <= 0 || !v.size) return EMPTY;
    Int size = bytes_for(m, v.size, times);
    Str result;
    Byte *bytes = memcpy(str_make(m, &result, size, v.length * times), v.bytes, v.size);
    for (Int done = v.size; done < size; done *= 2)
        memcpy(bytes + done, bytes, done < size - done ? done : size - done);
    return result;
}

/* The first offset from `start` at which `part` lies before `end`, or -1. Its ends are tried at eight places at once.
 */
ROUTINE Int search(Machine *m, View whole, View part, Int start, Int end);
OUTLINE Int text_contains(Machine *m, Str whole, Str part);

INLINE Int str_contains(Machine *m, Str whole, Str part) {
    if (!(whole & 1) || (part & 0xFF) != 3) return text_contains(m, whole, part);
    uint64_t hits = bytes_between(whole >> 8 ^ (part >> 8) * EACH_BYTE, 0, 0);
    return (hits & (((uint64_t)1 << 8 * str_size(whole)) - 1)) != 0;
}

ROUTINE Int str_find(Machine *m, Str s, Str part, Int start, Int end);
ROUTINE Int str_find_last(Machine *m, Str s, Str part, Int start, Int end);
ROUTINE Int str_count(Machine *m, Str s, Str part, Int start, Int end);
OUTLINE Int span_starts_with(Machine *m, Str s, Str part, Int start, Int end);

INLINE Int str_starts_with(Machine *m, Str s, Str part, Int start, Int end) {
    if (start != OMITTED || end != OMITTED || !(part & 1)) return span_starts_with(m, s, part, start, end);
    if (str_size(part) > str_size(s)) return 0;
    if (UNLIKELY(!(s & 1) && text_of(s)->size < 8)) return span_starts_with(m, s, part, start, end);
    uint64_t opening = s & 1 ? s >> 8 : eight_bytes(text_of(s)->bytes);
    return (opening & (((uint64_t)1 << 8 * str_size(part)) - 1)) == part >> 8;
}

ROUTINE Int str_ends_with(Machine *m, Str s, Str part, Int start, Int end);
ROUTINE Str str_join(Machine *m, const Type *type, List *items, Str separator);
ROUTINE void str_split(Machine *m, const Type *type, List *list, Str s, Str separator, Int most);

/* A raw string holds any bytes, each as one character. See stdlib/builtins/bytes.py. */
ROUTINE Str str_of_bytes(Machine *m, const Type *type, List *data);
ROUTINE void list_append_bytes(Machine *m, const Type *type, List *list, Str raw);
ROUTINE Int bytes_are_ascii(Machine *m, Str raw);
ROUTINE Str bytes_in_hex(Machine *m, Str raw);
INLINE Str str_recoded(Machine *m, Str s, int to_raw) { return str_from(m, view(&s).bytes, str_size(s), to_raw); }

ROUTINE void str_split_words(Machine *m, const Type *type, List *list, Str s, Int most, Int is_text);
ROUTINE void str_split_lines(Machine *m, const Type *type, List *list, Str s, Int keeps_ends); /* Only of ASCII. */
ROUTINE Str str_replace(Machine *m, Str s, Str old, Str new, Int most);
ROUTINE Str str_strip(Machine *m, Str s, Str characters);
ROUTINE Str str_strip_spaces(Machine *m, Str s);

enum Case { LOWER, UPPER, TITLE };
ROUTINE Str change_case(Machine *m, Str s, enum Case wanted);

/* A short string is converted as one word, which is safe because its size byte is never a letter. */
INLINE Str in_case(Machine *m, Str s, enum Case wanted, Byte first) {
    return LIKELY(s & 1) ? s ^ bytes_between(s, first, first + 25) >> 2 : change_case(m, s, wanted);
}

INLINE Str str_lower(Machine *m, Str s) { return in_case(m, s, LOWER, 'A'); }
INLINE Str str_upper(Machine *m, Str s) { return in_case(m, s, UPPER, 'a'); }
INLINE Str str_title(Machine *m, Str s) { return change_case(m, s, TITLE); }

/* What `isalpha` and its like ask of each character. */
enum Category {
    LETTERS = 1,
    DECIMALS = 2,
    DIGITS = 4,
    NUMERALS = 8,
    SMALL_LETTERS = 16,
    CAPITALS = 32,
    TITLE_LETTERS = 64,
    WHITESPACE = 128,
    PRINTABLES = 256
};

ROUTINE Int str_is_all(Machine *m, Str s, int categories);
ROUTINE Int str_is_in_case(Machine *m, Str s, enum Category wanted);

INLINE Int str_ord(Machine *m, Str s) {
    if (LIKELY((s & 0xFF) == 3)) return s >> 8;
    if (s & 1 || text_of(s)->length != 1) fail(m, "ord() takes one character");
    return code_at(text_of(s)->bytes);
}

OUTLINE Str wide_character(Machine *m, Int code);

INLINE Str str_chr(Machine *m, Int code) {
    return (uint64_t)code < 0x80 ? ascii_character(code) : wide_character(m, code);
}
