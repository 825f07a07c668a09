import { commandInSteps } from "@/lib/auth/operation";
import { sizing } from "@/lib/capacity/capacity.contract";
import { fileTraffic } from "@/lib/capacity/traffic";
import { readTrace } from "@/lib/traces/read-trace";
import { answerQuestion } from "./answer-question";
import { questionWithTrace, readingOf } from "./question.contract";

/** It changes nothing, but is no `query`, whose transaction would stay open while it simulates. */
export const planCapacity = commandInSteps({
  permission: "read",
  input: questionWithTrace,
  output: sizing,
  run({ database }, { trace, ...question }) {
    const file =
      trace === undefined ? undefined : fileTraffic(readTrace(trace, readingOf(question)));
    return answerQuestion(question, file, database);
  },
});
