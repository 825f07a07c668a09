import { CommanderError } from "commander";
import { explainFailure } from "./explain-failure";
import { program } from "./program";
import { tell } from "./terminal";

/** `root` is the folder that Spillway is installed in. */
export async function main(root: string): Promise<void> {
  process.exitCode = await run(root, process.argv.slice(2));
  // Next keeps timers of its own, so the process would not end by itself.
  process.stdout.write("", () => process.exit());
}

/** Runs one command, and returns its exit code. */
export async function run(root: string, words: string[]): Promise<number> {
  try {
    await program(root).parseAsync(words, { from: "user" });
    return 0;
  } catch (error) {
    // Commander has printed its own.
    if (error instanceof CommanderError) {
      return error.exitCode;
    }
    tell(explainFailure(error));
    return 1;
  }
}
