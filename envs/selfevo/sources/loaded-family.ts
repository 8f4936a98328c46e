import { z } from "zod";
import { andThen } from "../../core/and-then.js";
import type { Random } from "../../core/random.js";
import { validate } from "../../core/validate.js";
import { recorded, toolSchema } from "../../tools/registry.js";
import { type AnyFamily, DIFFICULTIES, TASK_TYPES } from "../family.js";
import { problemFields, taskSchema, withChoiceLetters } from "../schemas.js";

const method = z.custom((value) => typeof value === "function", "expected a function");

const familySchema = z
  .object({
    name: z.string().regex(/^[\w./-]{1,64}$/, "use letters, digits, _, ., / and -"),
    difficulty: z.enum(DIFFICULTIES).optional(),
    max_level: z.int().nonnegative().optional(),
    task_type: z.enum(TASK_TYPES),
    description: z.string(),
    needs_search: z.boolean().optional(),
    played_with: z.array(z.string()).optional(),
    tools: z.array(toolSchema).optional(),
    generate: method,
    check: method.optional(),
    checks_only_external: z.boolean().optional(),
    private_hidden: z.boolean().optional(),
  })
  .refine(({ difficulty, max_level }) => difficulty !== undefined || max_level !== undefined, {
    error: "give max_level, or difficulty for a family that has no levels",
  });

const problemSchema = z.preprocess(
  withChoiceLetters,
  taskSchema.extend({ key: z.json().optional(), ...problemFields }),
);

/** Checks an operator's own family now, and each of its problems when it is drawn. */
export function checkedFamily(family: AnyFamily): AnyFamily {
  const about = validate(familySchema, family, "INVALID_OPTIONS", `family ${family.name}`);
  const generate = (random: Random, level: number): unknown =>
    andThen(family.generate(random, level), (problem) =>
      problem === undefined
        ? undefined
        : validate(problemSchema, problem, "INTERNAL", `family ${about.name} gave a bad problem`),
    );
  return {
    ...about,
    tools: family.tools?.map(recorded),
    generate,
    check: family.check?.bind(family),
  } as AnyFamily;
}
