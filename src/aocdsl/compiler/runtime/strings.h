/* Strings: UTF-8, indexed by code point. What needs Unicode's tables is asked of Python unless the text is ASCII. */
#pragma once
#include "lists.h"

INLINE int is_continuation(Byte byte) { return (byte & 0xC0) == 0x80; }
INLINE Int character_size(Byte lead) { return lead < 0x80 ? 1 : lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4; }
INLINE int is_space(Byte c) { return c == ' ' || (c >= '\t' && c <= '\r') || (c >= 0x1C && c <= 0x1F); }
INLINE Str ascii_character(Byte c) { return (Str)c << 8 | 3; }

#define EACH_BYTE 0x0101010101010101u
#define HIGH_BITS (0x80 * EACH_BYTE)

/* The high bit of each byte of a word that is within a range of ASCII. */
INLINE uint64_t bytes_between(uint64_t word, Byte first, Byte last) {
    uint64_t low = word & ~HIGH_BITS;
    return (low + (0x80 - first) * EACH_BYTE) & ~(low + (0x7F - last) * EACH_BYTE) & ~word & HIGH_BITS;
}

ROUTINE Int count_characters(const Byte *bytes, Int size) {
    Int length = 0;
    for (Int i = 0; i < size; i++) length += !is_continuation(bytes[i]);
    return length;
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

/* Copy, and give the end of the copy. */
INLINE Byte *copy_bytes(Byte *to, const Byte *from, Int size) { return (Byte *)memcpy(to, from, size) + size; }

ROUTINE Str str_from(Machine *m, const Byte *bytes, Int size, int is_ascii) {
    Str s;
    memcpy(str_make(m, &s, size, is_ascii ? size : count_characters(bytes, size)), bytes, size);
    return s;
}

INLINE Str str_part(Machine *m, View whole, Int start, Int end) {
    return str_from(m, whole.bytes + start, end - start, whole.size == whole.length);
}

/* A part of the program's text, which is not copied. */
OUTLINE Str long_token(Machine *m, Int start, Int size) {
    Int length = m->is_ascii ? size : count_characters(m->text + start, size);
    if (size <= 7 && size == length) return str_from(m, m->text + start, size, 1);
    Text *text = allocate(m, sizeof(Text));
    *text = (Text){1, 0, size, length, 0, .bytes = m->text + start};
    return (uintptr_t)text;
}

INLINE Str token_str(Machine *m, Int start, Int end) {
    Int size = end - start;
    if (LIKELY(size <= 7 && start + 8 <= m->text_size)) {
        Str bytes = eight_bytes(m->text + start) & (((Str)1 << 8 * size) - 1);
        if (LIKELY(!(bytes & HIGH_BITS))) return bytes << 8 | size << 1 | 1;
    }
    return long_token(m, start, size);
}

enum { MILESTONE_GAP = 32 };

INLINE Int skip_characters(const Byte *bytes, Int offset, Int count) {
    while (count--) offset += character_size(bytes[offset]);
    return offset;
}

/* A milestone is the offset of every 32nd character, for indexing. Add those that a text does not have yet. */
OUTLINE void add_milestones(Machine *m, Text *text) {
    Int known = text->milestone_count, count = text->length / MILESTONE_GAP + 1;
    Int *offsets = resize_large(m, text->milestones, known * sizeof(Int), count * sizeof(Int));
    for (Int i = known; i < count; i++)
        offsets[i] = i ? skip_characters(text->bytes, offsets[i - 1], MILESTONE_GAP) : 0;
    text->milestones = offsets, text->milestone_count = count;
}

/* The byte offset of a character. A literal, which has no count, is shared by all runs and so gets no milestones. */
ROUTINE Int offset_of(Machine *m, Str s, Int index) {
    View v = view(&s);
    if (v.size == v.length) return index;
    Text *text = text_of(s);
    if (index < MILESTONE_GAP || !text->references) return skip_characters(v.bytes, 0, index);
    if (index / MILESTONE_GAP >= text->milestone_count) add_milestones(m, text);
    return skip_characters(v.bytes, text->milestones[index / MILESTONE_GAP], index % MILESTONE_GAP);
}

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

INLINE Str str_at(Machine *m, Str s, Int index) {
    View v = view(&s);
    index = checked_index(m, index, v.length);
    Int offset = LIKELY(v.size == v.length) ? index : offset_of(m, s, index);
    return str_next(m, v, &offset);
}

INLINABLE Str str_concat(Machine *m, Str a, Str b) {
    View x = view(&a), y = view(&b);
    Str s;
    Byte *bytes = str_make(m, &s, x.size + y.size, x.length + y.length);
    memcpy(bytes, x.bytes, x.size);
    memcpy(bytes + x.size, y.bytes, y.size);
    return s;
}

/* `*s += more`, in place if nothing else holds it. */
ROUTINE void str_append(Machine *m, Str *s, Str more) {
    Text *text = text_of(*s);
    if (!is_counted(*s) || text->references > 1 || !text->capacity || more == *s) {
        Str joined = str_concat(m, *s, more);
        str_release(m, *s);
        *s = joined;
        return;
    }
    View v = view(&more);
    if (text->size + v.size > text->capacity) {
        Int capacity = grown_capacity(m, text->size + v.size, text->capacity, 1);
        text = reallocate(m, text, sizeof(Text) + text->capacity, sizeof(Text) + capacity);
        text->capacity = capacity;
        text->bytes = (Byte *)(text + 1);
        *s = (uintptr_t)text;
    }
    memcpy((Byte *)(text + 1) + text->size, v.bytes, v.size);
    text->size += v.size, text->length += v.length, text->hash = 0;
}

INLINE Str str_appended(Machine *m, Str s, Str more) { return str_append(m, &s, more), s; }

ROUTINE void append_and_release(Machine *m, Str *s, Str more) {
    str_append(m, s, more);
    str_release(m, more);
}

ROUTINE Str str_slice(Machine *m, Str s, Int start, Int stop, Int step) {
    View v = view(&s);
    if (step == OMITTED && v.size == v.length) {
        Int first = start == OMITTED ? 0 : clamped(start, v.size, 0, v.size);
        Int size = (stop == OMITTED ? v.size : clamped(stop, v.size, first, v.size)) - first;
        if (s & 1) return size ? ((s >> 8 >> 8 * first) & (((Str)1 << 8 * size) - 1)) << 8 | size << 1 | 1 : EMPTY;
        return str_from(m, v.bytes + first, size, 1);
    }
    Slice slice = slice_of(m, v.length, start, stop, step);
    if (slice.step == 1) {
        Int first = offset_of(m, s, slice.start);
        return str_part(m, v, first, offset_of(m, s, slice.start + slice.count));
    }
    Str result = EMPTY;
    if (v.size == v.length) {
        Byte *bytes = str_make(m, &result, slice.count, slice.count);
        for (Int i = 0; i < slice.count; i++) bytes[i] = v.bytes[slice.start + i * slice.step];
    } else {
        for (Int i = 0; i < slice.count; i++, poll_stop(m))
            append_and_release(m, &result, str_at(m, s, slice.start + i * slice.step));
    }
    return result;
}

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
ROUTINE Int search(Machine *m, View whole, View part, Int start, Int end) {
    if (!part.size) return start <= end ? start : -1;
    Int last = part.size - 1;
    Byte opening = part.bytes[0], closing = part.bytes[last];
    for (; start + last < end; start++) {
        const Byte *p = whole.bytes + start;
        if (start + last + 8 <= end) {
            uint64_t misses = (eight_bytes(p) ^ opening * EACH_BYTE) | (eight_bytes(p + last) ^ closing * EACH_BYTE);
            uint64_t hits = bytes_between(misses, 0, 0);
            start += hits ? __builtin_ctzll(hits) / 8 : 7;
            if (!hits) continue;
        } else if (*p != opening || p[last] != closing) {
            continue;
        }
        if (last < 2 || !memcmp(whole.bytes + start, part.bytes, last)) return start;
        poll_stop(m);
    }
    return -1;
}

/* Turn the bounds of a search into offsets, or give 0 if they cross. */
INLINE int search_span(Machine *m, Str s, Int *start, Int *end) {
    if (*start == OMITTED && *end == OMITTED) return *start = 0, *end = str_size(s), 1;
    Int length = str_length(m, s);
    Int first = *start == OMITTED ? 0 : clamped(*start, length, 0, length + 1);
    Int last = *end == OMITTED ? length : clamped(*end, length, 0, length);
    if (first > last) return 0;
    *start = offset_of(m, s, first);
    *end = last == length ? view(&s).size : offset_of(m, s, last);
    return 1;
}

OUTLINE Int text_contains(Machine *m, Str whole, Str part) {
    View v = view(&whole);
    if ((part & 0xFF) == 3) return poll_stop(m), memchr(v.bytes, part >> 8, v.size) != NULL;
    return search(m, v, view(&part), 0, v.size) >= 0;
}

INLINE Int str_contains(Machine *m, Str whole, Str part) {
    if (!(whole & 1) || (part & 0xFF) != 3) return text_contains(m, whole, part);
    uint64_t hits = bytes_between(whole >> 8 ^ (part >> 8) * EACH_BYTE, 0, 0);
    return (hits & (((uint64_t)1 << 8 * str_size(whole)) - 1)) != 0;
}

ROUTINE Int str_find(Machine *m, Str s, Str part, Int start, Int end) {
    View v = view(&s);
    Int first = clamped(start, v.length, 0, v.length);
    Int found = search_span(m, s, &start, &end) ? search(m, v, view(&part), start, end) : -1;
    return found < 0 || v.size == v.length ? found : first + count_characters(v.bytes + start, found - start);
}

ROUTINE Int str_count(Machine *m, Str s, Str part, Int start, Int end) {
    View v = view(&s), p = view(&part);
    if (!search_span(m, s, &start, &end)) return 0;
    if (!p.size) return count_characters(v.bytes + start, end - start) + 1;
    Int count = 0;
    for (; p.size == 1 && start + 8 <= end; start += 8)
        count += __builtin_popcountll(bytes_between(eight_bytes(v.bytes + start) ^ *p.bytes * EACH_BYTE, 0, 0));
    for (; (start = search(m, v, p, start, end)) >= 0; start += p.size) count++;
    return count;
}

OUTLINE Int span_starts_with(Machine *m, Str s, Str part, Int start, Int end) {
    View p = view(&part);
    return search_span(m, s, &start, &end) && p.size <= end - start && !memcmp(view(&s).bytes + start, p.bytes, p.size);
}

INLINE Int str_starts_with(Machine *m, Str s, Str part, Int start, Int end) {
    if (start != OMITTED || end != OMITTED || !(part & 1)) return span_starts_with(m, s, part, start, end);
    if (str_size(part) > str_size(s)) return 0;
    if (UNLIKELY(!(s & 1) && text_of(s)->size < 8)) return span_starts_with(m, s, part, start, end);
    uint64_t opening = s & 1 ? s >> 8 : eight_bytes(text_of(s)->bytes);
    return (opening & (((uint64_t)1 << 8 * str_size(part)) - 1)) == part >> 8;
}

ROUTINE Int str_ends_with(Machine *m, Str s, Str part, Int start, Int end) {
    View p = view(&part);
    return search_span(m, s, &start, &end) && p.size <= end - start &&
           !memcmp(view(&s).bytes + end - p.size, p.bytes, p.size);
}

INLINE Str joined_item(Machine *m, const Type *type, List *items, Int index) {
    Seen item = seen(ITEM, AT(items, index));
    if (item.type->form != STR) unforeseen(m);
    return *item.at;
}

ROUTINE Str str_join(Machine *m, const Type *type, List *items, Str separator) {
    View between = view(&separator);
    Int gaps = items->length ? items->length - 1 : 0, size = bytes_for(m, gaps, between.size),
        length = gaps * between.length;
    for (Int i = 0; i < items->length; i++) {
        Str item = joined_item(m, type, items, i);
        size += view(&item).size, length += view(&item).length;
    }
    Str result;
    Byte *bytes = str_make(m, &result, size, length);
    for (Int i = 0; i < items->length; i++) {
        Str item = joined_item(m, type, items, i);
        View v = view(&item);
        if (i && between.size) bytes = copy_bytes(bytes, between.bytes, between.size);
        bytes = copy_bytes(bytes, v.bytes, v.size);
    }
    return result;
}

ROUTINE void append_part(Machine *m, const Type *type, List *list, View whole, Int start, Int end) {
    Word part = str_part(m, whole, start, end);
    list_append_as(m, type, list, &type_str, &part);
    str_release(m, part);
}

ROUTINE void str_split(Machine *m, const Type *type, List *list, Str s, Str separator, Int most) {
    View v = view(&s), p = view(&separator);
    if (!p.size) fail(m, "empty separator");
    Int start = 0;
    for (Int found; list->length != most && (found = search(m, v, p, start, v.size)) >= 0; start = found + p.size)
        append_part(m, type, list, v, start, found);
    append_part(m, type, list, v, start, v.size);
}

/* These two take only ASCII. */
ROUTINE void str_split_words(Machine *m, const Type *type, List *list, Str s, Int most) {
    View v = view(&s);
    for (Int start = 0, end;; start = end) {
        while (start < v.size && is_space(v.bytes[start])) start++;
        if (start == v.size) return;
        for (end = list->length == most ? v.size : start; end < v.size && !is_space(v.bytes[end]);) end++;
        append_part(m, type, list, v, start, end);
    }
}

ROUTINE void str_split_lines(Machine *m, const Type *type, List *list, Str s, Int keeps_ends) {
    View v = view(&s);
    for (Int start = 0, end, next; start < v.size; start = next) {
        for (end = start; end < v.size && (v.bytes[end] > 0x1E || v.bytes[end] == '\t' || !is_space(v.bytes[end]));)
            end++;
        next = end + (end < v.size) + (end + 1 < v.size && v.bytes[end] == '\r' && v.bytes[end + 1] == '\n');
        append_part(m, type, list, v, start, keeps_ends ? next : end);
    }
}

ROUTINE Str str_replace(Machine *m, Str s, Str old, Str new, Int most) {
    Int count = str_count(m, s, old, OMITTED, OMITTED), start = 0;
    if (most >= 0 && most < count) count = most;
    View v = view(&s), from = view(&old), to = view(&new);
    Str result;
    Int size = v.size - count * from.size + bytes_for(m, count, to.size);
    Byte *bytes = str_make(m, &result, size, v.length + count * (to.length - from.length));
    for (Int done = 0, found; done < count; done++, start = found + from.size) {
        /* The empty string is found before each character. */
        found = from.size ? search(m, v, from, start, v.size) : skip_characters(v.bytes, start, done > 0);
        bytes = copy_bytes(copy_bytes(bytes, v.bytes + start, found - start), to.bytes, to.size);
    }
    copy_bytes(bytes, v.bytes + start, v.size - start);
    return result;
}

/* Whether the character that starts at `bytes` is in a text. In UTF-8, no character's bytes occur within others'. */
ROUTINE int is_character_in(Machine *m, const Byte *bytes, View text) {
    poll_stop(m);
    return search(m, text, (View){bytes, character_size(*bytes), 1}, 0, text.size) >= 0;
}

ROUTINE Str str_strip(Machine *m, Str s, Str characters) {
    View v = view(&s), set = view(&characters);
    Int start = 0, end = v.size;
    while (start < end && is_character_in(m, v.bytes + start, set)) start += character_size(v.bytes[start]);
    for (Int last = end - 1; start < end; end = last--) {
        while (is_continuation(v.bytes[last])) last--;
        if (!is_character_in(m, v.bytes + last, set)) break;
    }
    return str_part(m, v, start, end);
}

ROUTINE Str str_strip_spaces(Machine *m, Str s) {
    View v = view(&s);
    Int start = 0, end = v.size;
    while (start < end && is_space(v.bytes[start])) start++;
    while (start < end && is_space(v.bytes[end - 1])) end--;
    if (start < end && (v.bytes[start] | v.bytes[end - 1]) >= 0x80)
        return ask_host(m, "str.strip", &type_str, &type_str, &s, NULL);
    return str_part(m, v, start, end);
}

ROUTINE Str change_case(Machine *m, Str s, const char *operation, Byte first) {
    View v = view(&s);
    if (v.size != v.length) return ask_host(m, operation, &type_str, &type_str, &s, NULL);
    Str result;
    Byte *bytes = str_make(m, &result, v.size, v.size);
    for (Int i = 0; i < v.size; i++) bytes[i] = v.bytes[i] ^ ((Byte)(v.bytes[i] - first) < 26) << 5;
    return result;
}

ROUTINE Int is_all(Machine *m, Str s, const char *operation, Byte fold, Byte first, Byte last) {
    View v = view(&s);
    if (v.size != v.length) return ask_host(m, operation, &type_bool, &type_str, &s, NULL);
    for (Int i = 0; i < v.size; i++)
        if ((v.bytes[i] | fold) < first || (v.bytes[i] | fold) > last) return 0;
    return v.size > 0;
}

/* A short string is converted as one word, which is safe because its size byte is never a letter. */
INLINE Str in_case(Machine *m, Str s, const char *operation, Byte first) {
    return LIKELY(s & 1) ? s ^ bytes_between(s, first, first + 25) >> 2 : change_case(m, s, operation, first);
}

INLINE Str str_lower(Machine *m, Str s) { return in_case(m, s, "str.lower", 'A'); }
INLINE Str str_upper(Machine *m, Str s) { return in_case(m, s, "str.upper", 'a'); }
INLINE Int str_is_alpha(Machine *m, Str s) { return is_all(m, s, "str.isalpha", 0x20, 'a', 'z'); }
INLINE Int str_is_digit(Machine *m, Str s) { return is_all(m, s, "str.isdigit", 0, '0', '9'); }

INLINE Int str_ord(Machine *m, Str s) {
    if (LIKELY((s & 0xFF) == 3)) return s >> 8;
    if (s & 1 || text_of(s)->length != 1) fail(m, "ord() takes one character");
    return code_at(text_of(s)->bytes);
}

OUTLINE Str wide_character(Machine *m, Int code) {
    if (code < 0 || code > 0x10FFFF) fail(m, "chr() takes a code from 0 to 1114111");
    Int size = code < 0x800 ? 2 : code < 0x10000 ? 3 : 4;
    Str s;
    Byte *bytes = str_make(m, &s, size, 1);
    for (Int i = size - 1; i; i--, code >>= 6) bytes[i] = 0x80 | (code & 0x3F);
    bytes[0] = (0xFF00 >> size) | code;
    return s;
}

INLINE Str str_chr(Machine *m, Int code) {
    return (uint64_t)code < 0x80 ? ascii_character(code) : wide_character(m, code);
}
