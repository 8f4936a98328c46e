import { readEquation } from "./expression.js";
import { type Method, program } from "./method.js";

const python = String.raw;

/** Python for Gauss-Jordan elimination, in exact fractions. */
const ELIMINATE = python`
def eliminate(m):
    m = [[Fraction(v) for v in row] for row in m]
    for i in range(len(m)):
        m[i:] = sorted(m[i:], key=lambda row: row[i] == 0)
        pivot = [v / m[i][i] for v in m[i]]
        m = [pivot if j == i else [a - row[i] * b for a, b in zip(row, pivot)] for j, row in enumerate(m)]
    return m`;

export const MATHEMATICS: readonly Method[] = [
  program(
    /remainder when (-?\d+|\d+\^\d+) is divided by \d+/,
    "A remainder needs modular arithmetic.",
    python`
*power, modulus = ints(q)
say(pow(power[0], (power + [1])[1], modulus))`,
  ),
  program(
    /n divided by \d+ leaves remainder/,
    "Sieve by one condition after another.",
    python`
n, step = 1, 1
for modulus, rest in rows(r"divided by \d+ leaves remainder \d+"):
    n = next(n + k * step for k in range(modulus) if (n + k * step) % modulus == rest)
    step *= next(k for k in count(1) if k * step % modulus == 0)
say(n)`,
  ),
  program(
    /^Solve these equations/,
    "Eliminate one unknown after another.",
    python`${ELIMINATE}
names = re.search(r"values? of (.*?)(?: in that|\.)", q)[1].split(", ")
def factor(left, name):
    term = re.search(r"(-?)(\d*)" + name, left.replace(" ", ""))
    return int(term[1] + (term[2] or "1")) if term else 0
equations = [line.split("=") for line in q.splitlines() if "=" in line]
say(*[row[-1] for row in eliminate([[factor(l, n) for n in names] + ints(r) for l, r in equations])])`,
  ),
  program(
    { test: (question) => readEquation(question) !== undefined },
    "The question is an equation. If it is linear, two points give its root.",
    (question) => python`
exact = re.sub(r"[\d.]+", r"Fraction('\g<0>')", "${readEquation(question)}")
def f(x): return eval(exact, {"x": Fraction(x), "Fraction": Fraction})
slope = f(1) - f(0)
if all(f(x) == f(0) + slope * x for x in range(-5, 6)): say(-f(0) / slope)`,
  ),
  program(
    /inverse of \\begin\{pmatrix\}/,
    "Eliminate beside the identity matrix.",
    python`${ELIMINATE}
m = [ints(row) for row in re.search(r"pmatrix}(.*?)\\end", q)[1].split("\\\\")]
inverse = eliminate([row + [i == j for j in range(len(m))] for i, row in enumerate(m)])
body = r" \\ ".join(" & ".join(map(str, row[len(m):])) for row in inverse)
say(r"\begin{pmatrix} " + body + r" \end{pmatrix}")`,
  ),
  program(
    /^A sequence follows t\(n\) = A/,
    "Fit the rule to the terms, then go on with it.",
    python`${ELIMINATE}
order, t = q.count("* t(n-"), ints(re.search(r"starts (.*?)\.", q)[1])
*factors, constant = [row[-1] for row in eliminate([t[i:i + order] + [1, t[i + order]] for i in range(order + 1)])]
while len(t) < ints(q)[-1]:
    t.append(constant + sum(a * b for a, b in zip(factors, t[-order:])))
say(t[ints(q)[-1] - 1])`,
  ),
  program(
    /These rules relate some invented units/,
    "Follow the rules from one unit to the other.",
    python`
amount, start, goal = re.search(r"Convert (\d+) (\w+) into (\w+)", q).groups()
rules = re.findall(r"(\d+) (\w+) = (\d+) (\w+)", q)
known = {start: Fraction(amount)}
for a, u, b, v in (rules + [(b, v, a, u) for a, u, b, v in rules]) * len(rules):
    if u in known: known.setdefault(v, known[u] * int(b) / int(a))
say(known[goal])`,
  ),
  program(
    /has \d+ .*How many \w+ does \w+ have\?/,
    "Work out each person's count from the others'.",
    python`
def has(name):
    fact = re.search(rf"(?:^|\. ){name} has (.*?)\.", q)[1]
    n, others = sum(ints(fact)), [has(other) for other in re.findall(r"[A-Z]\w+", fact)]
    if len(others) == 2: return sum(others) if "together" in fact else others[0] - others[1]
    return n * others[0] if "times" in fact else sum(others) + (-n if "fewer" in fact else n)
say(has(re.search(r"does (\w+) have", q)[1]))`,
  ),
  program(
    /^A tank of \d+ litres/,
    "Follow the water minute by minute.",
    python`
flows = re.findall(r"(adds|removes) (\d+) litres? every (\d+) minutes?, from minute (\d+)(?: to minute (\d+))?", q)
size, held = ints(q)[0], 0
for t in range(10000):
    rate = sum(Fraction(int(n), int(each)) * (1 if verb == "adds" else -1)
               for verb, n, each, start, end in flows if int(start) <= t < int(end or t + 1))
    if held + rate >= size:
        say(t + (size - held) / rate)
        break
    held = max(0, held + rate)`,
  ),
  program(
    /drawn at random and put back/,
    "Sum over every order of draws.",
    python`
red, blue, draws, *added, wanted = ints(q)
@cache
def chance(r, b, left, reds):
    if not left: return reds == 0
    return (Fraction(r, r + b) * chance(r + added[0], b + added[1], left - 1, reds - 1)
            + Fraction(b, r + b) * chance(r + added[2], b + added[3], left - 1, reds))
say(chance(red, blue, draws, wanted))`,
  ),
  program(
    /identical sweets are all shared/,
    "Count the ways person by person.",
    python`
ways = [1] + [0] * ints(q)[0]
for low, high in rows(r"from \d+ to \d+"):
    ways = [sum(ways[n - k] for k in range(low, min(high, n) + 1)) for n in range(len(ways))]
say(ways[-1])`,
  ),
  program(
    /smallest convex polygon/,
    "Find the hull's edges, and add up their areas.",
    python`
points = {tuple(p) for p in rows(r"\(-?\d+, -?\d+\)")}
def inner(a, b, c):
    turn = (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])
    return turn > 0 or turn == 0 and min(a, b) <= c <= max(a, b)
edges = [(a, b) for a, b in permutations(points, 2) if all(inner(a, b, c) for c in points)]
say(Fraction(sum(a[0] * b[1] - a[1] * b[0] for a, b in edges), 2))`,
  ),
  program(
    /how many ways can \d+ \w+ be paid with coins/,
    "Count the ways coin by coin.",
    python`
total, *coins = ints(q)
ways = [1] + [0] * total
for coin, n in product(coins, range(total + 1)):
    if n >= coin: ways[n] += ways[n - coin]
say(ways[total])`,
  ),
  program(
    /sells \d+ tickets for \d+.*costs \d+.*costs \d+/,
    "Try each number of the first kind.",
    python`
tickets, total, first, second = ints(q)
say(next(n for n in range(tickets + 1) if n * first + (tickets - n) * second == total))`,
  ),
];
