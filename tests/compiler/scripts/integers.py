import math
from fractions import Fraction

SHIFTS = [31, 32, 53, 60, 61, 62, 63, 64, 65, 127, 128, 192, 193, 1023, 1024]
EDGES = [0, 1, 2, 3, 7, 10**18, 10**19, 3**200, 2**61 - 1] + [(1 << k) + d for k in SHIFTS for d in (-1, 0, 1)]
NUMBERS = EDGES + [-each for each in EDGES]


def digest(values):
    total = 0
    for value in values:
        for character in str(value):
            total = (total * 1000003 + ord(character)) % 1000000007
    return total


for a in NUMBERS:
    print(
        a, hex(a), oct(a), bin(a)[-9:], f"{a:,} {a:+40d} {a:X}", -a, ~a, abs(a), a.bit_length(), a.bit_count(), hash(a)
    )
    print(
        int(str(a)) == a, int(f"{a:x}", 16) == a, int(f"{a:o}", 8) == a, round(a, -1), round(a, -19), math.isqrt(abs(a))
    )
    print(a & 255, a & 0xFFFFFFFF, a & 2**40 - 1, a & 2**64 - 1, a % 2**32, a % 2**64, a % 1000, a // 8, a // 7, a**3)
    print([digest((a << k, a >> k)) for k in [0, 1, 2, *SHIFTS]], a >> 2**70, hash((a, 1)))
    print("sum", digest((a + b, a - b, a * b) for b in NUMBERS))
    print("bits", digest((a & b, a | b, a ^ b) for b in NUMBERS))
    print(
        "order", digest((a < b, a <= b, a > b, a >= b, a == b, (a, 1) < (b, 0), [a] < [b], max(a, b)) for b in NUMBERS)
    )
    print("quotient", digest((a // b, a % b, a * a % b, pow(a, 5, b)) for b in NUMBERS if b))
    print("common", digest((math.gcd(a, b), math.lcm(a, b), math.gcd(a * 3**90, b * 21**70)) for b in NUMBERS))
    print("ratio", digest(a / b for b in NUMBERS if b and a.bit_length() - b.bit_length() < 1000))
    if a.bit_length() < 1020:
        near = float(a)
        print(near, int(near), a < near, a == near, near < a, near in {a: 1}, a in {near}, a * 0.5, f"{a:.3e}")
    print(a < 1e400, a > -1e400, a < 1e308, a == 1e400 - 1e400)
print(sorted(NUMBERS), sorted(NUMBERS, reverse=True)[:9], list(set(NUMBERS)), sum(EDGES))

# Long enough to be multiplied, divided, written and read by halves.
for a, b in ((3**7000, 7**900), (3**30000 + 1, -(7**5000)), (1 - 2**40000, 2**19200 - 1), (-(10**9000), 10**3100 + 1)):
    whole, rest = divmod(a, b)
    print(
        whole * b + rest == a,
        hash(whole),
        hash(rest),
        hash(a * a),
        hash(a * b),
        hash(math.gcd(a * 11**99, b * 11**300)),
    )
    print(hash(math.isqrt(abs(a))), math.log(abs(a)), math.log2(abs(b)), math.log10(abs(b)), math.log(abs(a), abs(b)))
print(digest([7**4000]), int("123456789" * 400) % 10**30, int("z" * 1500, 36) % 10**30)
print(pow(3, 2**200, 10**40 + 1), pow(3, -1, 2**100), pow(3, -(2**70), -(10**30)), (-1) ** (2**70 + 1), 0 << 2**70)
print(math.factorial(30), math.comb(200, 70), math.perm(40, 20), math.prod(range(1, 40)), int(1e100), round(-1e30))
print((2**70 + 5).to_bytes(10, "little"), int.from_bytes(bytes(range(200, 230)), "big", signed=True))

huge = range(-(10**30), 10**30, 7 * 10**28)
print(list(huge)[-2:], list(reversed(huge))[:2], len(huge), huge[3], 10**30 in huge, huge[2:9:3], range(10**40)[-1])
print(list(range(2**61 - 2, 2**61 + 2)), list(range(-(2**61), 2**61 - 1, 2**61)), next(iter(range(10**30))))
print("abc"[: 10**30], "abc"[-(10**30) :], [1, 2, 3][:: 10**30], [1, 2, 3][:: -(10**30)], "" * 2**62)

harmonic = sum(Fraction(1, n) for n in range(1, 120))
print(harmonic, float(harmonic), hash(harmonic), round(harmonic**9), harmonic.limit_denominator(10**25))
print(Fraction(1e-40), hash(Fraction(2**80)), hash(Fraction(-1, 2**61 - 1)), harmonic > 5.3, Fraction("1e30"))


def mixed(seed):
    state, total = seed & 0xFFFFFFFFFFFFFFFF, 0
    for i in range(50):
        state = (state * 6364136223846793005 + 1442695040888963407) % 2**64
        state ^= state >> 33
        state = (state << i | state >> (64 - i)) & 0xFFFFFFFFFFFFFFFF
        total += (
            state % (i + 1) + (state > 2**63) + (-state * seed & 0xFFFF) + (~seed * state % 2**61) + state * 3 % 2**64
        )
        yield state
    yield total


print([digest(mixed(each)) for each in NUMBERS])

# Most of these die young, and the rest must outlive many collections.
kept, power = {}, 1
for n in range(30000):
    power = power * 3 % (2**300 + 1)
    if n % 100 == 0:
        kept[power] = [-power, 2**64 + n]
print(all(key == -value[0] for key, value in kept.items()), hash(sum(kept)), sum(value[1] for value in kept.values()))

# Long ints that differ only in the middle are told apart, and found again after their like have died.
ends = (1 << 4000) + 1
alike = [ends | 1 << bit for bit in range(1000, 3000)][3::7]
print(
    [all(ends ^ 1 << bit == each for bit, each in zip(range(1003, 3000, 7), alike)) for _ in range(20)], len({*alike})
)
