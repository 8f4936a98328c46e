import { calculate, type Method, program } from "./method.js";

const python = String.raw;

/** Each unit, in the smallest unit of its kind. */
const SIZES: Readonly<Record<string, number>> = {
  ...{ second: 1, minute: 60, hour: 3600, day: 86_400, week: 604_800 },
  ...{ millimetre: 1, centimetre: 10, metre: 1000, kilometre: 1_000_000 },
  ...{ inch: 1, foot: 12, feet: 12, yard: 36 },
  ...{ ounce: 1, pound: 16, stone: 224 },
};
const UNIT = `(${Object.keys(SIZES).join("|")})(?:e?s)?`;
const CONVERSION = new RegExp(`^How many (whole )?${UNIT} (?:are|fit in) (\\d.*)\\?$`);

/** Python that finds the question's times of day, in minutes since midnight. */
const CLOCKS = python`
clocks = [60 * int(h) + int(m) for h, m in re.findall(r"(\d\d):(\d\d)", q)]`;

/** Methods for units, clocks and calendars. */
export const MEASURES: readonly Method[] = [
  {
    fits: CONVERSION,
    solve(question) {
      const [, whole, wanted = "", amounts = ""] = CONVERSION.exec(question) ?? [];
      const total = amounts
        .replace(new RegExp(` ${UNIT}`, "g"), (_, unit) => ` * ${SIZES[unit]}`)
        .replaceAll("plus", "+")
        .replaceAll("minus", "-");
      const expression = `(${total}) ${whole ? "//" : "/"} ${SIZES[wanted]}`;
      return calculate(expression, "Bring every amount to one unit.");
    },
  },
  program(
    /from \d\d:\d\d to \d\d:\d\d.*How many minutes|How many minutes.* from \d\d:\d\d to \d\d:\d\d/,
    "Count the minutes between the two times, less any break.",
    python`${CLOCKS}
say((clocks[1] - clocks[0]) % 1440 - sum(map(int, re.findall(r"break of (\d+)", q))))`,
  ),
  program(
    /first \w+ leaves at \d\d:\d\d, and one more every/,
    "Count the gaps between the two times, and add the first departure.",
    python`${CLOCKS}
say((clocks[1] - clocks[0]) // int(re.search(r"every (\d+)", q)[1]) + 1)`,
  ),
  program(
    /^(?=.*How many days).*(\d+ [A-Z]\w+ \d{4}.*){2}/,
    "Subtract one date from the other.",
    python`
from datetime import date
months = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split()
a, b = (date(int(y), months.index(m) + 1, int(d)) for d, m, y in re.findall(r"(\d+) ([A-Z]\w\w)\w* (\d{4})", q))
say((b - a).days + ("counting both" in q))`,
  ),
  program(
    /^Trains run every day/,
    "Follow the journey train by train.",
    python`${CLOCKS}
now, total = clocks[-1], 0
for leg in q.splitlines()[1:-1]:
    h, m, gap, hours, minutes, *zone = ints(leg)
    first, ride = 60 * h + m, 60 * hours + minutes
    leaves = next((t for t in range(first, 1440, gap) if t >= now), first + 1440)
    shift = (60 * zone[0] + zone[1]) * (1 if "ahead" in leg else -1) if zone else 0
    total, now = total + leaves - now + ride, (leaves + ride + shift) % 1440
say(total)`,
  ),
];
