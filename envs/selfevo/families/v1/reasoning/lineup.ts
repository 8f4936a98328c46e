import type { Family } from "../../../family.js";
import { counted } from "../../wording.js";

const NAMES =
  `Aaron Abena Adele Ahmed Aiko Alvaro Amara Anders Anika Arjun Astrid Bashir Beatriz Bianca Boris Bruno
  Camila Carlos Chiara Chidi Clara Cormac Dalia Damian Deepa Diego Dmitri Edith Elena Emeka Enzo Esther Farah Felix
  Fiona Gareth Gita Goran Greta Hamid Hannah Hector Helga Hiro Ibrahim Ingrid Irene Isaac Ivan Jamal Javier Joanna
  Jonas Julia Kamal Karin Kenji Kofi Lars Leila Liam Lucia Magnus Malik Marta Mateo Mehmet Miriam Nadia Naomi Nikhil
  Noor Olga Omar Oscar Pablo Petra Priya Quentin Rafael Rania Rohan Ruth Samir Selma Simon Sofia Stefan Tamara Tariq
  Thea Tomas Ursula Vera Viktor Wanda Xavier Yara Yusuf Zainab Zoltan`.split(/\s+/);

/** Two places, counted from 0 at the front, that one clue relates. */
type Link = readonly [ahead: number, behind: number];

/** The clues and the place asked for, without names, and the same when seen from the back. */
function keyOf(links: readonly Link[], asked: number, last: number): string {
  const front = `${asked} ${links.map(([a, b]) => a * 10 + b).sort()}`;
  const back = `${last - asked} ${links.map(([a, b]) => (last - b) * 10 + last - a).sort()}`;
  return front < back ? front : back;
}

export const lineup: Family = {
  name: "lineup",
  difficulty: "easy",
  task_type: "reasoning",
  description: "Put people in a queue from clues about who stands how far from whom.",
  generate(random) {
    const names = random.sample(NAMES, random.pick([5, 6, 6, 7, 7]));
    // Each place is tied to one that came before it, so the clues settle the whole queue.
    const places = random.shuffle([...names.keys()]);
    const links = places.slice(1).map((place, index): Link => {
      const other = places[random.int(0, index)] as number;
      return [Math.min(place, other), Math.max(place, other)];
    });
    const clues = random.shuffle(links).map(([a, b]) => {
      const gap = counted(b - a, "place");
      return random.chance(0.5)
        ? `${names[a]} is ${gap} ahead of ${names[b]}.`
        : `${names[b]} is ${gap} behind ${names[a]}.`;
    });
    const asked = random.int(0, names.length - 1);
    return {
      question: `${names.length} people stand in a queue. ${clues.join(" ")} Who is number ${asked + 1} from the front?`,
      expected: names[asked],
      output_type: "string",
      key: keyOf(links, asked, names.length - 1),
      single_submission: true,
    };
  },
};
