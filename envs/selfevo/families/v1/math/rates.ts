import Fraction from "fraction.js";
import type { Random } from "../../../../core/random.js";
import type { Family, Problem } from "../../../family.js";
import { numberProblem } from "../../number-problem.js";

function ask(question: string, top: number, bottom: number, givens: number[]): Problem | undefined {
  return numberProblem(
    `${question} Give an exact fraction or number.`,
    new Fraction(top, bottom).toFraction(),
    givens,
  );
}

function pipes(random: Random): Problem | undefined {
  const [a, b, c] = [random.int(3, 40), random.int(3, 40), random.int(10, 60)];
  const drain = random.chance(0.5);
  const net = b * c + a * c + (drain ? -a * b : a * b);
  if (net <= 0) return undefined;
  const third = drain ? `a drain empties it in ${c}` : `a third in ${c}`;
  const question = `One pipe fills a tank in ${a} hours, another in ${b}, and ${third}. With all open, how many hours does the empty tank take to fill?`;
  return ask(question, a * b * c, net, [a, b, c]);
}

function meeting(random: Random): Problem | undefined {
  const [distance, a, b, lead] = [
    random.int(100, 600),
    random.int(10, 45),
    random.int(10, 45),
    random.int(2, 4),
  ];
  if (a * lead >= distance) return undefined;
  const question = `Two boats are ${distance} km apart. One sails toward the other at ${a} km/h. After ${lead} hours the other sails to meet it at ${b} km/h. How many hours does the second boat sail?`;
  return ask(question, distance - a * lead, a + b, [distance, a, b, lead]);
}

function averageSpeed(random: Random): Problem | undefined {
  const [first, a, second, b] = [
    random.int(2, 30) * 5,
    random.int(8, 40),
    random.int(2, 30) * 5,
    random.int(8, 40),
  ];
  const question = `A cyclist rides ${first} km at ${a} km/h and then ${second} km at ${b} km/h. What is the average speed in km/h?`;
  return ask(question, (first + second) * a * b, first * b + second * a, [first, a, second, b]);
}

function mixture(random: Random): Problem | undefined {
  const [litres, weak, goal, strong] = [
    random.int(2, 60),
    random.int(2, 20),
    random.int(22, 45),
    random.int(50, 90),
  ];
  const question = `How many litres of a ${strong}% solution must be added to ${litres} litres of a ${weak}% solution to make it ${goal}%?`;
  return ask(question, litres * (goal - weak), strong - goal, [litres, weak, goal, strong]);
}

const SHAPES = [pipes, meeting, averageSpeed, mixture];

export const rates: Family = {
  name: "rates",
  difficulty: "medium",
  task_type: "math",
  description: "Pipes, journeys and mixtures, with exact fractions as answers.",
  generate: (random) => random.pick(SHAPES)(random),
};
