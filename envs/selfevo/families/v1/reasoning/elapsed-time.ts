import type { Random } from "../../../../core/random.js";
import type { Family, Problem } from "../../../family.js";
import { numberProblem } from "../../number-problem.js";

const MINUTES_IN_DAY = 1440;
const MONTHS = "January February March April May June July August September October November December".split(
  " ",
);

function clock(minutes: number): string {
  const twoDigits = (value: number): string => String(value).padStart(2, "0");
  return `${twoDigits(Math.floor(minutes / 60) % 24)}:${twoDigits(minutes % 60)}`;
}

function date(daysSince2000: number): string {
  const day = new Date(Date.UTC(2000, 0, 1 + daysSince2000));
  return `${day.getUTCDate()} ${MONTHS[day.getUTCMonth()]} ${day.getUTCFullYear()}`;
}

function shift(random: Random): Problem | undefined {
  const [start, length] = [random.int(0, MINUTES_IN_DAY - 1), random.int(70, 700)];
  const day = start + length >= MINUTES_IN_DAY ? " the next day" : "";
  const span = `A shift runs from ${clock(start)} to ${clock(start + length)}${day}`;
  if (random.chance(0.5)) return numberProblem(`${span}. How many minutes is it?`, length, [start, length]);
  const rest = random.int(5, 55);
  const question = `${span}, with a break of ${rest} minutes. How many minutes are worked?`;
  return numberProblem(question, length - rest, [start, length, rest]);
}

function days(random: Random): Problem | undefined {
  const [start, length] = [random.int(0, 11_000), random.int(10, 400)];
  const both = random.chance(0.5);
  const question = both
    ? `A voyage lasts from ${date(start)} to ${date(start + length)}. How many days is that, counting both?`
    : `How many days after ${date(start)} is ${date(start + length)}?`;
  return numberProblem(question, both ? length + 1 : length, [start, length]);
}

function departures(random: Random): Problem | undefined {
  const [start, length, gap] = [random.int(240, 540), random.int(200, 890), random.int(4, 20)];
  const question =
    `The first tram leaves at ${clock(start)}, and one more every ${gap} minutes. ` +
    `How many leave up to and including ${clock(start + length)}?`;
  return numberProblem(question, Math.floor(length / gap) + 1, [start, length, gap]);
}

const SHAPES = [shift, shift, days, days, departures];

export const elapsedTime: Family = {
  name: "elapsed_time",
  difficulty: "easy",
  task_type: "reasoning",
  description: "Count the minutes, days or departures between two clock times or dates.",
  generate: (random) => random.pick(SHAPES)(random),
};
