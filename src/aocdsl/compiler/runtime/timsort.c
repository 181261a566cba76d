#include "timsort.h"
#include "python.h"

/* A run: some positions whose keys are in order. */
typedef struct {
    Int *next, left, power;
} SortedRun;

ROUTINE int precedes(Sorter *s, Int a, Int b) {
    const Type *key = s->key;
    const Word *x = s->keys->items + a * key->words, *y = s->keys->items + b * key->words;
    int is_less = is_wrapper(key, x) && is_wrapper(key, y)
                      ? objects_compare(s->m, object_at(key, x), object_at(key, y), PYTHON_LT)
                      : is_ordered(s->m, seen(key, x), seen(key, y), LESS);
    if (s->keys->length != s->count) fail_sorting(s->m);
    return is_less;
}

ROUTINE void reverse_positions(Int *first, Int count) {
    for (Int *last = first + count - 1, held; first < last; first++, last--)
        held = *first, *first = *last, *last = held;
}

/* The length of the run at the start. A descending run is reversed first. */
ROUTINE Int natural_stretch(Sorter *s, Int *at, Int most) {
    Int n = 1, tied = 1;
    while (n < most && !precedes(s, at[n], at[n - 1])) n++;
    if (n == most) return n;
    if (s->python_version < 313) {
        if (n > 1) return n;
        for (n = 2; n < most && precedes(s, at[n], at[n - 1]);) n++;
        return reverse_positions(at, n), n;
    }
    if (n > 1 && precedes(s, at[0], at[n - 1])) return n;
    for (reverse_positions(at, n++); n < most; n++) {
        if (precedes(s, at[n], at[n - 1])) reverse_positions(at + n - tied, tied), tied = 1;
        else if (precedes(s, at[n - 1], at[n])) break;
        else tied++;
    }
    reverse_positions(at + n - tied, tied), reverse_positions(at, n);
    while (n < most && !precedes(s, at[n], at[n - 1])) n++;
    return n;
}

ROUTINE int goes_after(Sorter *s, Int sought, Int other, int follows_ties) {
    return follows_ties ? !precedes(s, sought, other) : precedes(s, other, sought);
}

ROUTINE Int bisected(Sorter *s, Int sought, const Int *at, Int low, Int high, int follows_ties) {
    while (low < high) {
        Int middle = low + (high - low) / 2;
        if (goes_after(s, sought, at[middle], follows_ties)) low = middle + 1;
        else high = middle;
    }
    return low;
}

/* Exponential search: how many items of a run come before the place of `sought`, reading in the given direction. */
ROUTINE Int gallop(Sorter *s, Int sought, SortedRun among, Int direction, int follows_ties) {
    const Int *first = direction > 0 ? among.next : among.next - among.left + 1;
    Int passed = 0, leap = 0;
    while (leap < among.left && goes_after(s, sought, among.next[direction * leap], follows_ties) == (direction > 0))
        passed = leap + 1, leap = 2 * leap + 1;
    if (leap > among.left) leap = among.left;
    if (direction > 0) return bisected(s, sought, first, passed, leap, follows_ties);
    return among.left - bisected(s, sought, first, among.left - leap, among.left - passed, follows_ties);
}

ROUTINE Int take_from(SortedRun *from, Int count, Int **to, Int direction) {
    for (Int i = 0; i < count; i++) **to = *from->next, *to += direction, from->next += direction;
    return from->left -= count, count;
}

/* Merge two adjacent runs. The shorter is copied out, and the merge starts from its side. */
ROUTINE void merge_runs(Sorter *s, SortedRun a, SortedRun b) {
    Int placed = gallop(s, *b.next, a, 1, 1);
    a.next += placed, a.left -= placed;
    if (!a.left) return;
    b.left -= gallop(s, a.next[a.left - 1], (SortedRun){b.next + b.left - 1, b.left, 0}, -1, 0);
    if (!b.left) return;
    Int direction = a.left <= b.left ? 1 : -1, *to = direction > 0 ? a.next : b.next + b.left - 1;
    SortedRun *aside = direction > 0 ? &a : &b, *other = direction > 0 ? &b : &a, *winner = NULL;
    aside->next = memcpy(s->spare, aside->next, aside->left * sizeof(Int));
    if (direction < 0) a.next += a.left - 1, b.next += b.left - 1;
#define HAS_MORE (aside->left > 1 && other->left)
#define TAKE(from, count) take_from(from, count, &to, direction)
    TAKE(other, 1);
    while (HAS_MORE) {
        for (Int wins = 0; HAS_MORE && wins < s->wins_to_gallop;) {
            SortedRun *from = precedes(s, *b.next, *a.next) ? other : aside;
            wins = from == winner ? wins + 1 : 1, winner = from;
            TAKE(from, 1);
        }
        if (HAS_MORE) s->wins_to_gallop++;
        while (HAS_MORE) {
            if (s->wins_to_gallop > 1) s->wins_to_gallop--;
            Int of_a = TAKE(&a, gallop(s, *b.next, a, direction, 1)), of_b = 0;
            if (HAS_MORE) TAKE(&b, 1);
            if (HAS_MORE) of_b = TAKE(&b, gallop(s, *a.next, b, direction, 0));
            if (HAS_MORE) TAKE(&a, 1);
            if (of_a < WINS_TO_GALLOP && of_b < WINS_TO_GALLOP) break;
        }
        if (HAS_MORE) s->wins_to_gallop++;
    }
    TAKE(other, other->left), TAKE(aside, aside->left);
#undef HAS_MORE
#undef TAKE
}

/* Powersort's power: the depth of the boundary between two adjacent runs in a balanced tree of merges. */
ROUTINE Int border_power(Int start, Int first, Int second, Int count) {
    Int power = 1;
    for (Int a = 2 * start + first, b = a + first + second; a >= count || b < count; a *= 2, b *= 2, power++)
        if (a >= count) a -= count, b -= count;
    return power;
}

ROUTINE void merge_at(Sorter *s, SortedRun *stack, Int *height, Int index) {
    merge_runs(s, stack[index], stack[index + 1]);
    stack[index].left += stack[index + 1].left;
    if (index + 2 < (*height)--) stack[index + 1] = stack[index + 2];
}

ROUTINE void timsort(Sorter *s, Int *positions) {
    SortedRun stack[MOST_STRETCHES];
    Int height = 0, shortest = s->count, remainder = 0;
    for (; shortest >= 64; shortest /= 2) remainder |= shortest & 1;
    shortest += remainder;
    for (Int done = 0, n; done < s->count; done += n) {
        Int *at = positions + done;
        for (n = natural_stretch(s, at, s->count - done); n < shortest && done + n < s->count; n++) {
            Int inserted = at[n], place = bisected(s, inserted, at, 0, n, 1);
            memmove(at + place + 1, at + place, (n - place) * sizeof(Int));
            at[place] = inserted;
        }
        if (height) {
            Int power = border_power(stack[height - 1].next - positions, stack[height - 1].left, n, s->count);
            while (height > 1 && stack[height - 2].power > power) merge_at(s, stack, &height, height - 2);
            stack[height - 1].power = power;
        }
        stack[height++] = (SortedRun){at, n, 0};
    }
    while (height > 1)
        merge_at(s, stack, &height, height - 2 - (height > 2 && stack[height - 3].left < stack[height - 1].left));
}
