import { type Method, program } from "./method.js";

const python = String.raw;

/** Python that reads and writes a polynomial, as a dict from each power to its coefficient. */
const POLYNOMIALS = python`
def terms(text):
    found = re.findall(r"(-?)(\d*)(x?)\^?(\d*)", text.replace(" ", ""))
    return {int(power or bool(x)): int(sign + (n or "1")) for sign, n, x, power in found if n or x}
def value(p, x): return sum(n * x**power for power, n in p.items())
def written(p):
    return " + ".join(f"{n}" + f"x^{power}" * (power > 0) for power, n in p.items() if n).replace("+ -", "- ") or 0`;

export const ALGEBRA: readonly Method[] = [
  program(
    /remainder when .*x.* is divided by x/,
    "Divide the polynomials, term by term.",
    python`${POLYNOMIALS}
p, d = map(terms, re.search(r"when (.*) is divided by (.*?)\?", q).groups())
for top in range(max(p), max(d) - 1, -1):
    lead = p.get(top, 0)
    for power, n in d.items():
        p[top - max(d) + power] = p.get(top - max(d) + power, 0) - lead * n
say(written(p))`,
  ),
  program(
    /^If p\(x\) = .*, what is p\(-?\d+\)/,
    "Put the number in place of x.",
    python`${POLYNOMIALS}
say(value(terms(re.search(r"= (.*),", q)[1]), ints(q)[-1]))`,
  ),
  program(
    /derivative of [-+\dx^ ]+\?|f\(x\) = \(.*\) e\^\{-?\d*x\}\. Its derivative of order 1 /,
    "Differentiate term by term, with the product rule for an exponential.",
    python`${POLYNOMIALS}
p = terms(re.search(r"(?:derivative of |= \()([-+\dx^ ]+)", q)[1])
rate = sum(terms(text)[1] for text in re.findall(r"e\^\{(.*?)\}", q)[:1])
say(written({k: (k + 1) * p.get(k + 1, 0) + rate * p.get(k, 0) for k in range(max(p), -1, -1)}))`,
  ),
  program(
    /^For which real x is /,
    "Find where the sign can change, and test each stretch between.",
    python`${POLYNOMIALS}
left, sign = re.search(r"x is (.*) (\S+) 0\?", q).groups()
above, *below = ([terms(f) for f in re.findall(r"[-+\dx^ ]+", part)] for part in left.split("}{"))
def zero(factors, x): return any(value(p, x) == 0 for p in factors)
def holds(x): return sum(value(p, x) < 0 for p in sum(below, above)) % 2 == (sign in ("<", r"\le"))
def closed(x): return len(sign) > 1 and not zero(sum(below, []), x)
roots = [x for x in range(-200, 201) if zero(sum(below, above), x)]
starts = [r"(-\infty"] + [f"{'[' if closed(x) else '('}{x}" for x in roots]
ends = [f"{x}{']' if closed(x) else ')'}" for x in roots] + [r"\infty)"]
inside = [roots[0] - 1] + [x + 0.5 for x in roots]
say(r" \cup ".join(f"{a}, {b}" for a, b, x in zip(starts, ends, inside) if holds(x)))`,
  ),
  program(
    /^Write .* as a \+ b\\sqrt\{\d+\}/,
    "Multiply the factors as pairs (a, b), and divide by way of the conjugate.",
    python`
d, (a, b) = ints(q)[-1], (Fraction(1), 0)
for divides, part in enumerate(q.split(" as a")[0].split("}{")):
    for p, sign, n, root in re.findall(r"\((\d+) ([-+]) (\d*)\\sqrt\{(\d+)\}\)", part):
        p, r = int(p), int(sign + (n or "1")) * round((int(root) / d) ** 0.5)
        if divides: p, r = (Fraction(v, p * p - r * r * d) for v in (p, -r))
        a, b = a * p + b * r * d, a * r + b * p
say(a, b)`,
  ),
];
