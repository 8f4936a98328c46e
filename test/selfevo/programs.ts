// Turns each coding family's question into Python, phrase by phrase, to be graded by its hidden tests.

function translate(question, phrases) {
  const found = phrases.flatMap(([pattern, code]) => {
    const match = pattern.exec(question);
    return match ? [[match.index, match[0].replace(pattern, code)]] : [];
  });
  return found.sort((a, b) => a[0] - b[0]).map(([, line]) => line);
}

const define = (parameter, lines) => [`def f(${parameter}):`, ...lines].join("\n    ");

export const PROGRAMS = {
  list_function: (q) =>
    define(
      "xs",
      translate(q, [
        [/greater than (-?\d+)/, "xs = [x for x in xs if x > $1]"],
        [/at most (-?\d+)/, "xs = [x for x in xs if x <= $1]"],
        [/from (-?\d+) to (\d+) inclusive/, "xs = [x for x in xs if $1 <= x <= $2]"],
        [/are divisible by (\d+)/, "xs = [x for x in xs if not x % $1]"],
        [/not divisible by (\d+)/, "xs = [x for x in xs if x % $1]"],
        [/adds (\d+) to each/, "xs = [x + $1 for x in xs]"],
        [/by (\d+) and then subtracts (\d+)/, "xs = [x * $1 - $2 for x in xs]"],
        [/distance from (-?\d+)/, "xs = [abs(x - $1) for x in xs]"],
        [/squares each and then adds (\d+)/, "xs = [x ** 2 + $1 for x in xs]"],
        [/in their order/, "return xs"],
        [/in reverse order/, "return xs[::-1]"],
        [/without repeats/, "return sorted(set(xs))"],
        [/their sum/, "return sum(xs)"],
        [/the largest/, "return max(xs, default=None)"],
      ]),
    ),

  string_function: (q) =>
    define("s", [
      ...translate(q, [
        [/reverse it/, "s = s[::-1]"],
        [/delete the vowels/, "s = ''.join(c for c in s if c not in 'aeiou')"],
        [/shorten each run/, "s = ''.join(c for c, before in zip(s, ' ' + s) if c != before)"],
        [/first occurrence/, "s = ''.join(c for i, c in enumerate(s) if s.index(c) == i)"],
        [/swap the letters/, "s = ''.join(s[i:i + 2][::-1] for i in range(0, len(s), 2))"],
        [/move the first (\d+)/, "s = s if len(s) < $1 else (s * 2)[$1:$1 + len(s)]"],
        [/multiple of (\d+)/, "s = ''.join(s[i + 1:i + $1] for i in range(0, len(s), $1))"],
        [/every ('.') with ('.')/, "s = $2.join(s.split($1))"],
        [/letter (\d+) places/, "s = ''.join(chr(ord(c) + $1 - 26 * (ord(c) + $1 > ord('z'))) for c in s)"],
      ]),
      "return s",
    ]),

  slice_function: (q) =>
    define("xs", [
      "good = [xs[i:j] for j in range(len(xs) + 1) for i in range(j)]",
      ...translate(q, [
        [/sum is at most (\d+)/, "good = [s for s in good if sum(s) <= $1]"],
        [/sum is at least (\d+)/, "good = [s for s in good if sum(s) >= $1]"],
        [/divisible by (\d+)/, "good = [s for s in good if sum(s) % $1 == 0]"],
        [/differ by at most (\d+)/, "good = [s for s in good if max(s) - min(s) <= $1]"],
        [/(\d+) odd items/, "good = [s for s in good if sum(x % 2 for x in s) <= $1]"],
        [/(\d+) different values/, "good = [s for s in good if len(set(s)) <= $1]"],
        [/greater than (\d+)/, "good = [s for s in good if any(x > $1 for x in s)]"],
        [/number of good/, "return len(good)"],
        [/greatest sum/, "return max(map(sum, good), default=0)"],
        [/greatest length/, "return max(map(len, good), default=0)"],
        [/total length/, "return sum(map(len, good))"],
      ]),
    ]),

  stairs_function(q) {
    const [allowed = "True"] = translate(q, [
      [/multiple of (\d+)/, "(stair + move) % $1"],
      [/be shorter/, "move >= last"],
      [/the same length/, "move != last"],
    ]);
    return define("n", [
      "known = {}",
      "def ways(stair, last):",
      "    if stair >= n: return int(stair == n)",
      "    if (stair, last) not in known:",
      `        moves = [move for move in [${/lengths are ([^.]+)/.exec(q)[1].match(/\d/g)}] if ${allowed}]`,
      "        known[stair, last] = sum([ways(stair + move, move) for move in moves])",
      "    return known[stair, last]",
      `return ways(0, 0) % ${/modulo (\d+)/.exec(q)[1]}`,
    ]);
  },
};
