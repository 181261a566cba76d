from __future__ import annotations

from functools import lru_cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .canvas import Canvas

WORD_BITS = 60  # Leaves room for a neighbour on each side in the ints that native code keeps in a word.
FULL_WORD = (1 << WORD_BITS) - 1
FEWEST_AFFINE_GENERATIONS = 100  # Fewer would not repay the rearranging of the cells.
MOST_ROWS_DRAWN = 128
MOST_CELLS_DRAWN = 1024
WORDS_KEPT = (MOST_CELLS_DRAWN + MOST_ROWS_DRAWN) // WORD_BITS + 1  # All that can affect the cells drawn.
MOST_WORDS_REPLAYED, LEAP = 1_000_000, 500  # To reach the latest rows, so many generations at a time.


class Automaton:
    """A row of cells under an elementary rule, by its Wolfram number. The cells beyond both ends stay dead."""

    def __init__(self, rule: int) -> None:
        if not 0 <= rule <= 255:
            raise ValueError(f"an elementary rule is a number from 0 to 255, not {rule}")
        self.rule = rule
        self.generation = 0
        self._size = 0
        self._words: list[int] = []  # Cell i is bit i % WORD_BITS of word i // WORD_BITS.
        # For drawing: the row as the last `append` left it. The rows since then are computed again.
        self._first_words: list[int] = []
        self._first_generation = 0

    def __len__(self) -> int:
        return self._size

    def __getitem__(self, index: int) -> bool:
        if not 0 <= index < self._size:
            raise ValueError(f"there is no cell {index} in a row of {self._size}")
        return self._words[index // WORD_BITS] >> index % WORD_BITS & 1 == 1

    def append(self, alive: bool) -> None:
        """Add a cell on the right."""
        if self._size % WORD_BITS == 0:
            self._words.append(0)
        self._words[-1] |= alive << self._size % WORD_BITS
        self._size += 1
        self._first_generation = self.generation

    def count(self) -> int:
        """How many cells are alive."""
        return sum(word.bit_count() for word in self._words)

    def advance(self, generations: int = 1) -> int:
        """Move on, and give the number of live cells in all the rows that were left behind."""
        if self.generation == self._first_generation:
            self._first_words = self._words[:WORDS_KEPT]
        self.generation += max(generations, 0)
        # For each neighbourhood, all ones if it gives life: the rule then decides a word of cells at a time.
        r0, r1, r2, r3, r4, r5, r6, r7 = [-(self.rule >> pattern & 1) for pattern in range(8)]
        is_affine = r0 ^ r1 == r2 ^ r3 == r4 ^ r5 == r6 ^ r7 and r0 ^ r2 == r4 ^ r6
        if is_affine and len(self._words) <= 2 and generations >= FEWEST_AFFINE_GENERATIONS:
            return self._advance_affine(generations, [r0 ^ r4, r0 ^ r2, r0 ^ r1, r0])
        words, last = self._words, len(self._words) - 1
        last_mask = FULL_WORD >> (-self._size % WORD_BITS)
        alive = 0
        for _ in range(generations):
            carry = 0
            for index, middle in enumerate(words):
                alive += middle.bit_count()
                left = middle << 1 | carry
                right = middle >> 1 | ((words[index + 1] & 1) << WORD_BITS - 1 if index < last else 0)
                carry = middle >> WORD_BITS - 1
                if_dead = _choose(middle, _choose(right, r3, r2), _choose(right, r1, r0))
                if_alive = _choose(middle, _choose(right, r7, r6), _choose(right, r5, r4))
                words[index] = _choose(left, if_alive, if_dead) & (FULL_WORD if index < last else last_mask)
        return alive

    def draw(self, canvas: Canvas) -> None:
        """The first rows and the latest, from the top, with the present one in another colour."""
        past, cells = self.generation - self._first_generation, range(min(self._size, MOST_CELLS_DRAWN))
        size = min(self._size, WORDS_KEPT * WORD_BITS)

        def rows_from(start: int, count: int) -> list[list[int]]:
            words = tuple(self._first_words)
            for done in range(0, start, LEAP):
                words = _advanced(self.rule, size, words, min(LEAP, start - done))
            replay = _replay(self.rule, size, words)
            rows: list[list[int]] = []
            for _ in range(count):
                rows.append([replay[index] for index in cells])
                replay.advance()
            return rows

        if past < MOST_ROWS_DRAWN:
            latest = rows_from(0, past)
        else:
            can_replay = size == self._size and past * len(self._words) <= MOST_WORDS_REPLAYED
            count = MOST_ROWS_DRAWN // 2 - 1 if can_replay else 0
            canvas.pixels(rows_from(0, MOST_ROWS_DRAWN - 1 - count))
            canvas.text(f"... {past - MOST_ROWS_DRAWN + 1:,} more rows")
            latest = rows_from(past - count, count) if can_replay else []
        canvas.pixels([*latest, [2 * self[index] for index in cells]])
        shown = f", the first {len(cells):,} of {self._size:,} cells" if len(cells) < self._size else ""
        canvas.text(f"rule {self.rule}, generation {self.generation:,}{shown}")

    def _advance_affine(self, generations: int, terms: list[int]) -> int:
        """For a short row, under a rule that is an XOR of some of: the left cell, the middle, the right, and 1.

        Each of those four `terms` is all ones if it counts. The even cells go in one variable and the odd cells in
        another, so that no bit is carried from word to word.
        """
        even = odd = 0
        for index in range(0, self._size, 2):
            pair = self._words[index // WORD_BITS] >> index % WORD_BITS
            even |= (pair & 1) << index // 2
            odd |= (pair >> 1 & 1) << index // 2
        # Each term is masked here, so that the loop need not mask its result. The masks fit in a word, and saying so
        # spares native code a check for big ints at every operation.
        evens, odds = ((1 << (self._size + 1) // 2) - 1) & FULL_WORD, ((1 << self._size // 2) - 1) & FULL_WORD
        left, middle, right, constant = terms
        left0, middle0, right0, constant0 = left & evens, middle & evens, right & evens, constant & evens
        left1, middle1, right1, constant1 = left & odds, middle & odds, right & odds, constant & odds
        even, odd = even & evens, odd & odds
        alive = 0
        for _ in range(generations):
            alive += even.bit_count() + odd.bit_count()
            even, odd = (
                (odd << 1 & left0) ^ (even & middle0) ^ (odd & right0) ^ constant0,
                (even & left1) ^ (odd & middle1) ^ (even >> 1 & right1) ^ constant1,
            )
        self._words = [0] * len(self._words)
        for index in range(0, self._size, 2):
            pair = (even >> index // 2 & 1) | (odd >> index // 2 & 1) << 1
            self._words[index // WORD_BITS] |= pair << index % WORD_BITS
        return alive


@lru_cache(MOST_WORDS_REPLAYED // LEAP * 2)
def _advanced(rule: int, size: int, words: tuple[int, ...], generations: int) -> tuple[int, ...]:
    """For drawing. Cached, since each frame of an animation replays the same rows and a few more."""
    replay = _replay(rule, size, words)
    replay.advance(generations)
    return tuple(replay._words)  # noqa: SLF001


def _replay(rule: int, size: int, words: tuple[int, ...]) -> Automaton:
    replay = Automaton(rule)
    replay._words, replay._size = list(words), size  # noqa: SLF001
    return replay


def _choose(bits: int, where_set: int, where_clear: int) -> int:
    return where_clear ^ (bits & (where_set ^ where_clear))
