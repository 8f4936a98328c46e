import { type Method, program } from "./method.js";

const python = String.raw;

export const PUZZLES: readonly Method[] = [
  program(
    /is \w+er than .*Who is the \w+est/,
    "Try every order of the people.",
    python`
facts, most = re.findall(r"(\w+) is (\w+)er than (\w+)", q), re.search(r"Who is the (\w+)est", q)[1]
orders = permutations({name for a, _, b in facts for name in (a, b)})
say(next(o for o in orders if all((o.index(a) < o.index(b)) == (word == most) for a, word, b in facts))[0])`,
  ),
  program(
    /(was|is|will be) an? \w+day\. What day/,
    "Count the days between the two.",
    python`
days = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday".split()
shifts = {"day before": -1, "yesterday": -1, "day after": 1, "tomorrow": 1}
given, asked = (sum(n for words, n in shifts.items() if words in part) for part in q.lower().split(". "))
say(days[(next(i for i, day in enumerate(days) if day in q) - given + asked) % 7])`,
  ),
  program(
    /cross a bridge .*At most two cross/,
    "Send the two slowest over in the cheaper of two ways.",
    python`
t, total = sorted(ints(q)), 0
while len(t) > 3:
    total += min(t[0] + 2 * t[1] + t[-1], 2 * t[0] + t[-2] + t[-1])
    t = t[:-2]
say(total + (sum(t) if len(t) == 3 else t[-1]))`,
  ),
  program(
    /jobs each need the \w+ and then the/,
    "Try every order of the jobs.",
    python`
def end(order):
    first = second = 0
    for a, b in order:
        first += a
        second = max(first, second) + b
    return second
say(min(map(end, permutations(rows(r"\(\d+, \d+\)")))))`,
  ),
  program(
    /^Boxes [A-Z].* hold \d+/,
    "Carry out the steps in order.",
    python`
first, *steps, last = q.splitlines()
box = dict(zip(re.findall(r"\b[A-Z]\b", first), ints(first)))
for step in steps:
    a, *others = re.findall(r"\b[A-Z]\b", step)
    if step.startswith("Add"): box[a] += ints(step)[0]
    elif step.startswith("If"): box[others[0 if box[a] % 2 else 1]] += ints(step)[0]
    elif step.startswith("Swap"): box[a], box[others[0]] = box[others[0]], box[a]
    else: box[a], box[others[0]] = box[a] - box[a] // 2, box[others[0]] + box[a] // 2
say(*box.values())`,
  ),
  program(
    /# is a wall and a dot is an open cell/,
    "Spread out from the start.",
    python`
grid = {(r, c): cell for r, line in enumerate(q.splitlines()[1:-1]) for c, cell in enumerate(line.split())}
seen = [place for place in grid if grid[place] == "S"]
for r, c in seen:
    seen += [p for p in [(r + 1, c), (r - 1, c), (r, c + 1), (r, c - 1)] if grid.get(p) == "." and p not in seen]
say(len(seen) - 1)`,
  ),
  program(
    /stand in a line\./,
    "Try every order against the clues.",
    python`
people, *clues, _ = q.split(". ")
def holds(clue, order):
    a, b, *c = map(order.index, re.findall(r"[A-Z]\w+", clue))
    if c: return min(b, c[0]) < a < max(b, c[0])
    return a < b if "before" in clue else abs(a - b) == 1 + sum(ints(clue))
say(*next(o for o in permutations(re.findall(r"[A-Z]\w+", people)) if all(holds(c, o) for c in clues)))`,
  ),
  program(
    /^In a sliding puzzle/,
    "Search the boards in the order of their distance from the start.",
    python`
start, goal = (tuple(part.split()) for part in re.findall(r":\n([\d_ \n]+)", q))
width, paths = len(q.splitlines()[2].split()), {start: []}
boards = [start]
for board in boards:
    if board == goal: break
    gap = board.index("_")
    for at, tile in enumerate(board):
        if abs(at // width - gap // width) + abs(at % width - gap % width) == 1:
            moved = tuple({tile: "_", "_": tile}.get(cell, cell) for cell in board)
            if moved not in paths:
                paths[moved] = paths[board] + [tile]
                boards.append(moved)
say(*paths[goal])`,
  ),
  program(
    /^Each person is a knight/,
    "Try every choice of knights against what they say.",
    python`
said = dict(re.findall(r'(\w+) says: "(.*)"', q))
def true(words, knights):
    n = sum(name in knights for name in re.findall(r"\w+", words))
    if "knave" in words: n = 2 - n
    return n == 1 if "Exactly" in words else n >= 1 if "least" in words else n != 1 if "same" in words else n == 2
choices = (c for size in range(len(said) + 1) for c in combinations(said, size))
say(*next(c for c in choices if all(true(words, c) == (name in c) for name, words in said.items())))`,
  ),
  program(
    /A move takes stones from one pile/,
    "Use each pile's Sprague-Grundy values.",
    python`
def values(size, moves):
    g = []
    for n in range(size + 1):
        g.append(min(set(range(len(moves) + 1)) - {g[n - m] for m in moves if m <= n}))
    return g
others = 0
for size, *moves in rows(r"has \d+ stones.*"):
    others ^= values(size, moves)[-1]
say(sum(n for n, g in enumerate(values(ints(q)[-1], rows(r"has n stones.*")[0])) if g == others))`,
  ),
  program(
    /two-way roads have these lengths/,
    "Find the distance between every two towns.",
    python`
d = {pair: int(n) for a, b, n in re.findall(r"(\w+)-(\w+) (\d+)", q) for pair in [(a, b), (b, a)]}
for via, a, b in product({a for a, _ in d}, repeat=3):
    d[a, b] = 0 if a == b else min(d.get((a, b), 10**9), d.get((a, via), 10**9) + d.get((via, b), 10**9))
start, end, *stops = re.findall(r"\b[A-Z]+\b", q.split("shortest route")[1])
say(min(sum(d[leg] for leg in pairwise([start, *order, end])) for order in permutations(stops)))`,
  ),
  program(
    /given as \(weight, value\)/,
    "Keep the best value for each weight.",
    python`
best = [0] * (ints(q)[0] + 1)
for weight, value in rows(r"\(\d+, \d+\)"):
    best = [max(v, best[w - weight] + value) if w >= weight else v for w, v in enumerate(best)]
say(best[-1])`,
  ),
  program(
    /as \(hours, deadline, fine\)/,
    "Take the jobs by deadline, and keep the least fine for each hour.",
    python`
least = {0: 0}
for hours, deadline, fine in sorted(rows(r"\(\d+, \d+, \d+\)"), key=lambda job: job[1]):
    done = {t + hours: paid for t, paid in least.items() if t + hours <= deadline}
    least = {t: min(done.get(t, 10**9), least.get(t, 10**9) + fine) for t in {*done, *least}}
say(min(least.values()))`,
  ),
  program(
    /that add up to exactly \d+:/,
    "Keep one choice for each sum.",
    python`
goal, *numbers = ints(q)
sums = {0: []}
for n in numbers:
    sums = {**{s + n: used + [n] for s, used in sums.items() if s + n <= goal}, **sums}
say(*sums[goal])`,
  ),
  program(
    /Find a round trip along the roads/,
    "Extend a route, and go back at a dead end.",
    python`
size, roads = ints(q)[0], {frozenset(map(int, pair)) for pair in re.findall(r"(\d+)-(\d+)", q)}
def extend(route):
    if len(route) == size and {route[-1], 1} in roads: yield route
    for town in range(2, size + 1):
        if town not in route and {route[-1], town} in roads: yield from extend(route + [town])
say(*next(extend([1])))`,
  ),
  program(
    /Give each point the colour/,
    "Colour point by point, and go back at a clash.",
    python`
lines = [sorted(map(int, pair)) for pair in re.findall(r"(\d+)-(\d+)", q)]
def extend(done):
    if len(done) == ints(q)[0]: yield done
    for colour in rows(r"the colour .*?so that")[0]:
        if all(done[a - 1] != colour for a, b in lines if b == len(done) + 1): yield from extend(done + [colour])
say(*next(extend([])))`,
  ),
  program(
    /^Fill each blank \(_\) so that every row/,
    "Fill blank by blank, and go back at a clash.",
    python`
grid = [line.split() for line in q.splitlines()[1:-1]]
blanks = [(r, c) for r, c in product(range(len(grid)), repeat=2) if grid[r][c] == "_"]
def fill(left):
    if not left: return True
    r, c = left[0]
    for n in map(str, range(1, len(grid) + 1)):
        if n not in grid[r] + [row[c] for row in grid]:
            grid[r][c] = n
            if fill(left[1:]): return True
            grid[r][c] = "_"
fill(blanks)
say(*[grid[r][c] for r, c in blanks])`,
  ),
];
