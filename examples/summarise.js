import OpenAI from "openai";
import { connect, defineTask } from "spillway/sdk";
import { z } from "zod";

const summarise = defineTask("summarise", z.object({ text: z.string() }));
const openai = new OpenAI({ maxRetries: 0 });
const spillway = await connect();

await spillway.work(summarise, async ({ text }, task) => {
  const request = { model: "gpt-4o", input: `Summarise: ${text}` };
  const { signal } = task;
  const answer = await task.step("ask", () => openai.responses.create(request, { signal }));
  return answer.output_text;
});

const { statusUrl } = await spillway.send(summarise, { text: "Sales rose. Most were online." });
console.log(statusUrl);
