// An environment whose `reset` has a parameter `task` can be given the rows of the server's task sets there.

import { z } from "zod";
import type { Environment } from "../../../envs/core/environment.js";
import type { JsonObject } from "../../../envs/core/json.js";
import { validate } from "../../../envs/core/validate.js";
import { fault } from "../../../envs/tasks/layouts/cells.js";
import { findTaskSet, type TaskSets } from "../../../envs/tasks/task-set.js";

const ROW_OPTIONS = {
  task_set: z.string().optional().describe("A task set, one of whose rows is given as task"),
  index: z.int().min(0).optional().describe("Which row, from 0. The seed draws one by default"),
};

export function takesRows({ schemas }: Environment): boolean {
  return schemas.options instanceof z.ZodObject && schemas.options.shape.task_set === ROW_OPTIONS.task_set;
}

export function withTaskRows(environment: Environment, taskSets: () => Promise<TaskSets>): Environment {
  const own = environment.schemas.options as z.ZodObject;
  if (!("task" in own.shape) || "task_set" in own.shape || "index" in own.shape) return environment;
  const checked = (options: JsonObject): unknown =>
    validate(own, options, "INVALID_OPTIONS", `options of ${environment.name}`);
  return {
    ...environment,
    schemas: {
      ...environment.schemas,
      options: own.extend({ task: own.shape.task.optional(), ...ROW_OPTIONS }),
    },

    async reset(random, options, outside) {
      const { task_set: name, index: given, ...rest } = options as JsonObject;
      if (typeof name !== "string") {
        if (given !== undefined) throw fault("index names a row of a task set; give task_set too");
        return environment.reset(random, checked(rest), outside);
      }
      if (rest.task !== undefined) throw fault("give task or task_set, not both");
      const sets = await taskSets();
      const { digest, index } = await outside.embed("task", () => {
        const set = findTaskSet(sets, name);
        const index = typeof given === "number" ? given : random.stream("index").int(0, set.size - 1);
        set.check(index, {});
        return { digest: set.digest, index };
      });
      const task = outside.task ?? findTaskSet(sets, name).written(index);
      const start = await environment.reset(random, checked({ ...rest, task }), outside);
      return { ...start, task, options: { ...rest, task_set: name, index }, digests: { task_set: digest } };
    },
  };
}
