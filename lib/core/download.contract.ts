import { z } from "zod";

/** The result of an operation whose answer is a file. Spillway chooses the name, never a user. */
export const download = z.object({ name: z.string(), type: z.string(), text: z.string() });
