import type { Answer, Completion } from "./provider-model";
import type { Payload } from "./scenario";

type Spend = Pick<Completion, "model" | "usage">;
export type Failure = { message: string; status?: number } & Partial<Spend>;

/** What the demo's handler makes of the provider's answer: an output to return, or an error to throw. */
export function readAnswer(
  answer: Answer,
  payload: Payload,
): { output: Spend } | { failure: Failure } {
  if (answer.status !== 200) {
    const { status, body } = answer;
    return { failure: { status, message: `${status} ${body.error.message}` } };
  }
  const { model, usage, content } = answer.body;
  return content.startsWith("{")
    ? { output: { model, usage } }
    : {
        failure: {
          model,
          usage,
          message: `The answer for ${payload.reference} is not JSON: "${content}"`,
        },
      };
}
