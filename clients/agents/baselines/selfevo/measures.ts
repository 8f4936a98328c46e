import { type Method, program } from "./method.js";

const python = String.raw;

/** Python that finds the question's times of day, in minutes since midnight. */
const CLOCKS = python`
clocks = [60 * int(h) + int(m) for h, m in re.findall(r"(\d\d):(\d\d)", q)]`;

/** Methods for clocks and timetables. */
export const MEASURES: readonly Method[] = [
  program(
    /from \d\d:\d\d to \d\d:\d\d.*How many minutes|How many minutes.* from \d\d:\d\d to \d\d:\d\d/,
    "Count the minutes between the two times.",
    python`${CLOCKS}
say((clocks[1] - clocks[0]) % 1440)`,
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
