#include "strings.h"
#include "host.h"

/* Text has four more spaces than bytes have. */
INLINE int is_gap(Byte c, int is_text) {
    return c == ' ' || (c >= '\t' && c <= '\r') || (is_text && c >= 0x1C && c < ' ');
}
INLINE int is_space(Byte c) { return is_gap(c, 1); }

INLINE int ascii_categories(Byte c) {
    static const uint16_t categories[256] = {
        ['\t' ... '\r'] = WHITESPACE,
        [0x1C ... 0x1F] = WHITESPACE,
        ['0' ... '9'] = DECIMALS | DIGITS | NUMERALS,
        ['A' ... 'Z'] = LETTERS | CAPITALS,
        ['a' ... 'z'] = LETTERS | SMALL_LETTERS,
        [' '] = WHITESPACE,
    };
    return categories[c] | (c >= ' ' && c <= '~' ? PRINTABLES : 0);
}

/* These only read CPython's tables, so they need no GIL. */
ROUTINE int is_wide_among(Machine *m, const Byte *character, int categories) {
    uint32_t code = code_at(character);
    return (categories & LETTERS && PY._PyUnicode_IsAlpha(code)) ||
           (categories & DECIMALS && PY._PyUnicode_IsDecimalDigit(code)) ||
           (categories & DIGITS && PY._PyUnicode_IsDigit(code)) ||
           (categories & NUMERALS && PY._PyUnicode_IsNumeric(code)) ||
           (categories & SMALL_LETTERS && PY._PyUnicode_IsLowercase(code)) ||
           (categories & CAPITALS && PY._PyUnicode_IsUppercase(code)) ||
           (categories & TITLE_LETTERS && PY._PyUnicode_IsTitlecase(code)) ||
           (categories & WHITESPACE && PY._PyUnicode_IsWhitespace(code)) ||
           (categories & PRINTABLES && PY._PyUnicode_IsPrintable(code));
}

INLINE int is_character_among(Machine *m, const Byte *character, int categories) {
    return *character < 0x80 ? ascii_categories(*character) & categories : is_wide_among(m, character, categories);
}

/* The size of the space that begins at a byte, or 0. Beyond ASCII, only these leading bytes can begin one. */
INLINE Int gap_size(Machine *m, const Byte *at, int is_text) {
    if (*at > ' ' && (!is_text || (*at != 0xC2 && (*at < 0xE1 || *at > 0xE3)))) return 0;
    if (*at < 0x80) return is_gap(*at, is_text);
    return is_wide_among(m, at, WHITESPACE) ? character_size(*at) : 0;
}

ROUTINE Int count_characters(const Byte *bytes, Int size) {
    Int length = size, i = 0;
    for (; i + 8 <= size; i += 8)
        length -= __builtin_popcountll(eight_bytes(bytes + i) & ~(eight_bytes(bytes + i) << 1) & HIGH_BITS);
    for (; i < size; i++) length -= is_continuation(bytes[i]);
    return length;
}

INLINE uint32_t four_bytes(const Byte *bytes) {
    uint32_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

/* Up to eight bytes as a word, by loads that may overlap. */
INLINE uint64_t few_bytes(const Byte *bytes, Int size) {
    if (size >= 4) return four_bytes(bytes) | (uint64_t)four_bytes(bytes + size - 4) << 8 * (size - 4);
    return size ? bytes[0] | bytes[size / 2] << 8 * (size / 2) | bytes[size - 1] << 8 * (size - 1) : 0;
}

/* Copy, and give the end of the copy. */
INLINE Byte *copy_bytes(Byte *to, const Byte *from, Int size) {
    if (size > 16) memcpy(to, from, size);
    else if (size >= 8) memcpy(to, from, 8), memcpy(to + size - 8, from + size - 8, 8);
    else if (size >= 4) memcpy(to, from, 4), memcpy(to + size - 4, from + size - 4, 4);
    else if (size) to[0] = from[0], to[size / 2] = from[size / 2], to[size - 1] = from[size - 1];
    return to + size;
}

ROUTINE Str str_from(Machine *m, const Byte *bytes, Int size, int is_ascii) {
    Int length = is_ascii ? size : count_characters(bytes, size);
    if (size <= 7 && size == length) return few_bytes(bytes, size) << 8 | size << 1 | 1;
    Str s;
    copy_bytes(str_make(m, &s, size, length), bytes, size);
    return s;
}

ROUTINE Str wide_str_at(Machine *m, Str s, Int index) { return str_next(m, view(&s), &(Int){offset_of(m, s, index)}); }

ROUTINE Str text_concat(Machine *m, Str a, Str b) {
    View x = view(&a), y = view(&b);
    Str s;
    copy_bytes(copy_bytes(str_make(m, &s, x.size + y.size, x.length + y.length), x.bytes, x.size), y.bytes, y.size);
    return s;
}

OUTLINE Str long_token(Machine *m, Int start, Int size) {
    if (start > m->text_size) return str_from(m, bytes_at(m, start), size, 0); /* It may outlive its text. */
    Int length = m->is_ascii ? size : count_characters(m->text + start, size);
    if (size <= 7 && size == length) return str_from(m, m->text + start, size, 1);
    Text *text = allocate(m, sizeof(Text));
    *text = (Text){1, 0, size, length, 0, .bytes = m->text + start};
    return (uintptr_t)text;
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

ROUTINE Int offset_of(Machine *m, Str s, Int index) {
    View v = view(&s);
    if (v.size == v.length) return index;
    Text *text = text_of(s);
    if (index < MILESTONE_GAP || !text->references) return skip_characters(v.bytes, 0, index);
    if (index / MILESTONE_GAP >= text->milestone_count) add_milestones(m, text);
    return skip_characters(v.bytes, text->milestones[index / MILESTONE_GAP], index % MILESTONE_GAP);
}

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
    copy_bytes((Byte *)(text + 1) + text->size, v.bytes, v.size);
    text->size += v.size, text->length += v.length, text->hash = 0;
}

ROUTINE void append_and_release(Machine *m, Str *s, Str more) {
    str_append(m, s, more);
    str_release(m, more);
}

/* The characters of a slice that has a step, from the byte at `offset`. Gives their size, and copies them if it may. */
ROUTINE Int take_characters(const Byte *bytes, Int offset, Slice slice, Byte *to) {
    Int size = 0;
    for (Int i = 0; i < slice.count; i++) {
        if (i && slice.step > 0) offset = skip_characters(bytes, offset, slice.step);
        for (Int left = i ? slice.step : 0; left < 0;) left += !is_continuation(bytes[--offset]);
        if (to) copy_bytes(to + size, bytes + offset, character_size(bytes[offset]));
        size += character_size(bytes[offset]);
    }
    return size;
}

/* The bytes are reversed, and then those of each wide character are turned back. */
ROUTINE Str str_reversed(Machine *m, View v) {
    Str result;
    Byte *to = str_make(m, &result, v.size, v.length);
    Int i = 0;
    for (; i + 8 <= v.size; i += 8)
        memcpy(to + v.size - i - 8, &(Word){__builtin_bswap64(eight_bytes(v.bytes + i))}, 8);
    for (; i < v.size; i++) to[v.size - i - 1] = v.bytes[i];
    for (Int at = 0, extra = v.size - v.length; extra; at++) {
        if (v.bytes[at] < 0xC0) continue;
        Int size = character_size(v.bytes[at]);
        Byte *character = to + v.size - at - size;
        character[0] = v.bytes[at], character[1] = v.bytes[at + 1];
        character[size - 2] = v.bytes[at + size - 2], character[size - 1] = v.bytes[at + size - 1];
        at += size - 1, extra -= size - 1;
    }
    return result;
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
    if (slice.step == -1 && slice.count && slice.count == v.length) return str_reversed(m, v);
    Str result = EMPTY;
    if (v.size == v.length) {
        Byte *bytes = str_make(m, &result, slice.count, slice.count);
        for (Int i = 0; i < slice.count; i++) bytes[i] = v.bytes[slice.start + i * slice.step];
    } else if (magnitude(slice.step) > MILESTONE_GAP) {
        for (Int i = 0; i < slice.count; i++, poll_stop(m))
            append_and_release(m, &result, str_at(m, s, slice.start + i * slice.step));
    } else if (slice.count) {
        Int first = offset_of(m, s, slice.start);
        Int size = take_characters(v.bytes, first, slice, NULL);
        take_characters(v.bytes, first, slice, str_make(m, &result, size, slice.count));
    }
    return result;
}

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

ROUTINE Int str_find(Machine *m, Str s, Str part, Int start, Int end) {
    View v = view(&s);
    Int first = clamped(start, v.length, 0, v.length);
    Int found = search_span(m, s, &start, &end) ? search(m, v, view(&part), start, end) : -1;
    return found < 0 || v.size == v.length ? found : first + count_characters(v.bytes + start, found - start);
}

ROUTINE Int str_find_last(Machine *m, Str s, Str part, Int start, Int end) {
    View v = view(&s), p = view(&part);
    Int last = end == OMITTED ? v.length : clamped(end, v.length, 0, v.length);
    if (!search_span(m, s, &start, &end)) return -1;
    for (Int at = end - p.size; at >= start; at--) {
        if (p.size && v.bytes[at] != *p.bytes) continue;
        if (!memcmp(v.bytes + at, p.bytes, p.size))
            return v.size == v.length ? at : last - count_characters(v.bytes + at, end - at);
        poll_stop(m);
    }
    return -1;
}

ROUTINE Int str_count(Machine *m, Str s, Str part, Int start, Int end) {
    View v = view(&s), p = view(&part);
    if (!search_span(m, s, &start, &end)) return 0;
    if (!p.size) return (v.size == v.length ? end - start : count_characters(v.bytes + start, end - start)) + 1;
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

ROUTINE Int str_ends_with(Machine *m, Str s, Str part, Int start, Int end) {
    View p = view(&part);
    return search_span(m, s, &start, &end) && p.size <= end - start &&
           !memcmp(view(&s).bytes + end - p.size, p.bytes, p.size);
}

ROUTINE Str str_of_bytes(Machine *m, UNUSED const Type *type, List *data) {
    const Word *restrict items = data->items;
    Int size = data->length;
    Str s;
    Byte *restrict bytes = str_make(m, &s, size, size);
    for (Int i = 0; i < size; i++) bytes[i] = items[i];
    return s;
}

ROUTINE void list_append_bytes(Machine *m, const Type *type, List *list, Str raw) {
    View v = view(&raw);
    list_reserve(m, type, list, list->length + v.size);
    Word *restrict items = list->items + list->length;
    for (Int i = 0; i < v.size; i++) items[i] = v.bytes[i];
    list->length += v.size;
}

ROUTINE Str bytes_in_hex(Machine *m, Str raw) {
    View v = view(&raw);
    Str s;
    Byte *restrict digits = str_make(m, &s, 2 * v.size, 2 * v.size);
    for (Int i = 0; i < v.size; i++)
        digits[2 * i] = "0123456789abcdef"[v.bytes[i] >> 4], digits[2 * i + 1] = "0123456789abcdef"[v.bytes[i] & 15];
    return s;
}

ROUTINE Int bytes_are_ascii(UNUSED Machine *m, Str raw) {
    View v = view(&raw);
    uint64_t bits = 0;
    for (Int i = 0; i < v.size; i += 8) bits |= few_bytes(v.bytes + i, v.size - i < 8 ? v.size - i : 8);
    return !(bits & HIGH_BITS);
}

/* Inference has seen to it that each item is a string, though it may have a tag. */
ROUTINE Str str_join(Machine *m, const Type *type, List *items, Str separator) {
    if (!items->length) return EMPTY;
    View between = view(&separator);
    Int count = items->length, words = ITEM->words;
    Int size = bytes_for(m, count - 1, between.size), length = (count - 1) * between.length;
    const Word *strings = items->items + words - 1;
    for (Int i = 0; i < count; i++) size += str_size(strings[i * words]), length += str_length(m, strings[i * words]);
    Str result;
    Byte *bytes = str_make(m, &result, size, length), *end = bytes + size;
    for (Int i = 0; i < count; i++) {
        Str item = strings[i * words];
        if (between.size && i) bytes = copy_bytes(bytes, between.bytes, between.size);
        if (item & 1 && end - bytes >= 8) memcpy(bytes, &(Word){item >> 8}, 8), bytes += str_size(item);
        else bytes = copy_bytes(bytes, view(strings + i * words).bytes, str_size(item));
    }
    return result;
}

ROUTINE void append_part(Machine *m, const Type *type, List *list, View whole, Int start, Int end) {
    Word part = str_part(m, whole, start, end);
    if (ITEM->form == STR && list->length < list->capacity) return (void)(list->items[list->length++] = part);
    list_append_as(m, type, list, &type_str, &part);
    str_release(m, part);
}

ROUTINE void str_split(Machine *m, const Type *type, List *list, Str s, Str separator, Int most) {
    View v = view(&s), p = view(&separator);
    if (!p.size) throw_error(m, "ValueError", "empty separator");
    Int start = 0;
    for (Int found; list->length != most && (found = search(m, v, p, start, v.size)) >= 0; start = found + p.size)
        append_part(m, type, list, v, start, found);
    append_part(m, type, list, v, start, v.size);
}

ROUTINE void str_split_words(Machine *m, const Type *type, List *list, Str s, Int most, Int is_text) {
    View v = view(&s);
    for (Int start = 0, end, gap;; start = end) {
        while (start < v.size && (gap = gap_size(m, v.bytes + start, is_text))) start += gap;
        if (start == v.size) return;
        for (end = list->length == most ? v.size : start; end < v.size && !gap_size(m, v.bytes + end, is_text);) end++;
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
    if (from.size == 1 && to.size <= 1 && most < 0) { /* A branch for each match would be mispredicted. */
        Byte unwanted = *from.bytes, wanted = to.size ? *to.bytes : 0;
        for (Int i = 0, done = 0; done < size; i++) {
            Byte byte = v.bytes[i];
            bytes[done] = byte == unwanted ? wanted : byte, done += (byte != unwanted) | to.size;
        }
        return result;
    }
    for (Int done = 0, found; done < count; done++, start = found + from.size) {
        /* The empty string is found before each character. */
        if (from.size) found = search(m, v, from, start, v.size);
        else found = v.size == v.length ? done : skip_characters(v.bytes, start, done > 0);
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
    while (start < end && gap_size(m, v.bytes + start, 1)) start += character_size(v.bytes[start]);
    for (Int last = end - 1; start < end; end = last--) {
        while (is_continuation(v.bytes[last])) last--;
        if (!gap_size(m, v.bytes + last, 1)) break;
    }
    return str_part(m, v, start, end);
}

/* A character in each `Case`, 16 bits apiece, and above those whether it is cased. This is 0 if any has another size,
 * or depends on the characters around it. */
INLINE Word cases_of(Machine *m, Word code) {
    if (code >= 0x80) return ask_about_character(m, "cases", code);
    return (code | 0x20) - 'a' < 26 ? (Word)1 << 48 | (code & ~0x20) * 0x100010000 | code | 0x20 : code * 0x100010001;
}

INLINE void put_character(Byte *bytes, Int size, Int code) {
    for (Int i = size - 1; i; i--, code >>= 6) bytes[i] = 0x80 | (code & 0x3F);
    bytes[0] = size == 1 ? code : (0xFF00 >> size) | code;
}

ROUTINE Str change_case(Machine *m, Str s, enum Case wanted) {
    static const char *const methods[] = {"str.lower", "str.upper", "str.title"};
    View v = view(&s);
    Str result;
    Byte *bytes = str_make(m, &result, v.size, v.length), first = wanted == LOWER ? 'A' : 'a';
    if (v.size == v.length && wanted != TITLE) {
        for (Int i = 0; i < v.size; i++) bytes[i] = v.bytes[i] ^ ((Byte)(v.bytes[i] - first) < 26) << 5;
        return result;
    }
    for (Word cases = 0, at = 0, size; (Int)at < v.size; at += size) {
        enum Case own = wanted == TITLE && cases >> 48 ? LOWER : wanted;
        size = character_size(v.bytes[at]), cases = cases_of(m, code_at(v.bytes + at));
        if (!cases && size > 1)
            return str_release(m, result), ask_host(m, methods[wanted], &type_str, &type_str, &s, NULL);
        put_character(bytes + at, size, cases >> 16 * own & 0xFFFF);
    }
    return result;
}

ROUTINE Int str_is_all(Machine *m, Str s, int categories) {
    View v = view(&s);
    if (v.size == v.length) { /* It may be raw. */
        for (Int i = 0; i < v.size; i++)
            if (!(ascii_categories(v.bytes[i]) & categories)) return 0;
        return v.size > 0;
    }
    for (Int i = 0; i < v.size; i += character_size(v.bytes[i]))
        if (!is_character_among(m, v.bytes + i, categories)) return 0;
    return 1;
}

ROUTINE Int str_is_in_case(Machine *m, Str s, enum Category wanted) {
    View v = view(&s);
    int has_one = 0;
    for (Int i = 0; i < v.size; i += character_size(v.bytes[i])) {
        if (is_character_among(m, v.bytes + i, (SMALL_LETTERS | CAPITALS | TITLE_LETTERS) & ~wanted)) return 0;
        has_one = has_one || is_character_among(m, v.bytes + i, wanted);
    }
    return has_one;
}

OUTLINE Str wide_character(Machine *m, Int code) {
    if (code < 0 || code > 0x10FFFF) fail(m, "chr() takes a code from 0 to 1114111");
    Int size = code < 0x800 ? 2 : code < 0x10000 ? 3 : 4;
    Str s;
    return put_character(str_make(m, &s, size, 1), size, code), s;
}
