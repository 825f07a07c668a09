import { sharedQuery } from "@/lib/auth/operation";
import { listOf } from "@/lib/core/fields.contract";
import { taskFilter, taskSummary } from "./task.contract";
import { readTaskPage } from "./task-page";

export const listTasks = sharedQuery({
  permission: "read",
  input: taskFilter,
  output: listOf(taskSummary),
  run: ({ db }, filter) => readTaskPage(db, filter),
});
