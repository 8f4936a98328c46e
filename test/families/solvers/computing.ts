// Python programs for each family, from the plainest method to the best. Each defines `solve`, which takes the
// numbers of the question, and uses only the standard library.

const SQUARE_PARTS = {
  loop: `
from math import isqrt
def solve(low, high):
    return sum(next(r for r in range(isqrt(n), 0, -1) if n % (r * r) == 0) for n in range(low, high + 1))`,
  sieve: `
from math import isqrt
def solve(low, high):
    total = 0
    for start in range(low, high + 1, 1 << 18):
        roots = [1] * min(1 << 18, high + 1 - start)
        for r in range(2, isqrt(high) + 1):
            first = -start % (r * r)
            roots[first::r * r] = [r] * len(range(first, len(roots), r * r))
        total += sum(roots)
    return total`,
  "a count for each root": `
from math import isqrt
def solve(low, high):
    top = isqrt(high)
    exactly = [0] * (top + 1)
    for r in range(top, 0, -1):
        exactly[r] = high // (r * r) - (low - 1) // (r * r) - sum(exactly[2 * r::r])
    return sum(r * count for r, count in enumerate(exactly))`,
};

const REMAINDER_SUM = {
  loop: `
def solve(a, b, m, _, n):
    return sum((a * k + b) % m for k in range(1, n + 1))`,
  "one period": `
def solve(a, b, m, _, n):
    return n // m * sum(range(m)) + sum((a * k + b) % m for k in range(1, n % m + 1))`,
  // A stretch of the staircase under the line is (steps right, steps up, sum of k, sum of q, sum of k * q).
  "Euclid's algorithm": `
NOTHING = (0, 0, 0, 0, 0)
def join(s, t):
    x, y, k, q, kq = s
    X, Y, K, Q, KQ = t
    return x + X, y + Y, k + K + x * X, q + Q + y * X, kq + KQ + x * Q + y * K + x * y * X
def repeat(s, n):
    return join(repeat(join(s, s), n // 2), s if n % 2 else NOTHING) if n else NOTHING
def stairs(a, b, m, n, up, right):
    if a >= m:
        return stairs(a % m, b, m, n, up, join(repeat(up, a // m), right))
    top = (a * n + b) // m
    if top == 0:
        return repeat(right, n)
    head = join(repeat(right, (m - b - 1) // a), up)
    middle = stairs(m, (m - b - 1) % a, a, top - 1, right, up)
    return join(join(head, middle), repeat(right, n - (m * top - b - 1) // a))
def solve(a, b, m, _, n):
    _, _, k, q, kq = stairs(a, b, m, n, (0, 1, 0, 0, 0), (1, 0, 1, 0, 0))
    if "k * r(k)" in question:
        return a * k * (2 * n + 1) // 3 + b * k - m * kq
    return a * k + b * n - m * q`,
};

const COIN_WAYS = {
  listing: `
def ways(amount, coins):
    if len(coins) == 1:
        return amount % coins[0] == 0
    return sum(ways(rest, coins[:-1]) for rest in range(amount, -1, -coins[-1]))
def solve(amount, *rest):
    return ways(amount, rest[:-1]) % rest[-1]`,
  table: `
def solve(amount, *rest):
    *coins, p = rest
    rows = [[0] * coin for coin in coins]
    for paid in range(amount + 1):
        ways = int(paid == 0)
        for coin, row in zip(coins, rows):
            ways = row[paid % coin] = (ways + row[paid % coin]) % p
    return ways`,
  // Bostan and Mori's method: top / bottom is the generating function, and bottom(x) * bottom(-x) is even.
  halving: `
def times(f, g, p):
    pack = lambda h: int.from_bytes(b"".join(c.to_bytes(8, "little") for c in h), "little")
    data = (pack(f) * pack(g)).to_bytes(8 * (len(f) + len(g)), "little")
    return [int.from_bytes(data[at:at + 8], "little") % p for at in range(0, len(data) - 8, 8)]
def solve(amount, *rest):
    *coins, p = rest
    top, bottom = [1], [1]
    for coin in coins:
        bottom = times(bottom, [1] + [0] * (coin - 1) + [p - 1], p)
    while amount:
        mirror = [-c % p if place % 2 else c for place, c in enumerate(bottom)]
        top, bottom = times(top, mirror, p)[amount % 2::2], times(bottom, mirror, p)[::2]
        amount //= 2
    return top[0]`,
};

const BY_LAST_CLOSED_POINT = `
def solve(_x, _y, width, height, _, *rest):
    p = rest[-1]
    choose = binomials(width + height, p)
    free = lambda x, y: choose(x + y, x) if x >= 0 and y >= 0 else 0
    onward = {}
    for x, y in sorted([(0, 0), *zip(rest[:-1:2], rest[1::2])], reverse=True):
        spoiled = sum(free(u - x, v - y) * paths for (u, v), paths in onward.items())
        onward[x, y] = (free(width - x, height - y) - spoiled) % p
    return onward[0, 0]`;

const LATTICE_PATHS = {
  table: `
def solve(_x, _y, width, height, _, *rest):
    closed, p = set(zip(rest[:-1:2], rest[1::2])), rest[-1]
    row = [1] + [0] * width
    for y in range(height + 1):
        paths = 0
        for x in range(width + 1):
            paths = row[x] = 0 if (x, y) in closed else (paths + row[x]) % p
    return paths`,
  "exact binomials": `
from math import comb
binomials = lambda most, p: comb${BY_LAST_CLOSED_POINT}`,
  "modular factorials": `
from itertools import accumulate
def binomials(most, p):
    f = list(accumulate(range(1, most + 1), lambda a, b: a * b % p, initial=1))
    return lambda n, k: f[n] * pow(f[k] * f[n - k], -1, p)${BY_LAST_CLOSED_POINT}`,
};

// A pair of terms is u + v * t, where t^2 = c * t - 1, so the place is a logarithm to the base t.
const logarithm = (search, factors) => `
from math import isqrt
def solve(*numbers):
    c, _, p, period, _, term, _, following = numbers[5:]
    def times(s, t):
        return (s[0] * t[0] - s[1] * t[1]) % p, (s[0] * t[1] + s[1] * t[0] + c * s[1] * t[1]) % p
    def power(s, n):
        return times(power(times(s, s), n // 2), s if n % 2 else (1, 0)) if n else (1, 0)
    def stepping(base, goal, order):
        at, n = (1, 0), 0
        while at != goal:
            at, n = times(at, base), n + 1
        return n
    def giant_steps(base, goal, order):
        stride, seen, at = isqrt(order) + 1, {}, (1, 0)
        for n in range(stride):
            seen.setdefault(at, n)
            at = times(at, base)
        back, n = power(at, order - 1), 0
        while goal not in seen:
            goal, n = times(goal, back), n + stride
        return n + seen[goal]
    def primes(rest):
        q = 2
        while q * q <= rest:
            if rest % q:
                q += 1
            else:
                rest //= q
                yield q
        yield rest
    goal, place, known = ((following - c * term) % p, term), 0, 1
    for q in ${factors}:
        left = power(times(goal, power((0, 1), period - place)), period // (known * q))
        place += known * ${search}(power((0, 1), period // q), left, q)
        known *= q
    return place`;

const STEP_COUNT = {
  stepping: logarithm("stepping", "[period]"),
  "giant steps": logarithm("giant_steps", "[period]"),
  "stepping by factor": logarithm("stepping", "primes(period)"),
  "giant steps by factor": logarithm("giant_steps", "primes(period)"),
};

const SUBSET_COUNT = {
  "every set": `
def solve(*numbers):
    def count(place, room):
        if room < 0 or place == len(numbers) - 1:
            return int(room >= 0)
        return count(place + 1, room) + count(place + 1, room - numbers[place])
    return count(0, numbers[-1])`,
  table: `
def solve(*numbers):
    *weights, limit = numbers
    ways = {0: 1}
    for weight in weights:
        for total, count in list(ways.items()):
            if total + weight <= limit:
                ways[total + weight] = ways.get(total + weight, 0) + count
    return sum(ways.values())`,
  "two halves": `
from bisect import bisect
def sums(weights):
    found = [0]
    for weight in weights:
        found = sorted(found + [total + weight for total in found])
    return found
def solve(*numbers):
    *weights, limit = numbers
    others = sums(weights[::2])
    return sum(bisect(others, limit - total) for total in sums(weights[1::2]))`,
};

export const METHODS = {
  square_parts: SQUARE_PARTS,
  remainder_sum: REMAINDER_SUM,
  coin_ways: COIN_WAYS,
  lattice_paths: LATTICE_PATHS,
  step_count: STEP_COUNT,
  subset_count: SUBSET_COUNT,
};

/** The program that prints a method's answer to a question. */
export const programFor = (method, question) =>
  `question = ${JSON.stringify(question)}${method}\nprint(solve(${question.match(/\d+/g)}))`;

export const COMPUTING_SOLVERS = Object.fromEntries(
  Object.entries(METHODS).map(([family, methods]) => {
    const best = Object.values(methods).at(-1);
    const solve = (question, call) => call("python_code_executor", programFor(best, question));
    return [family, { solve, episodes: 2 }];
  }),
);
