import { text } from "node:stream/consumers";
import { Command, InvalidArgumentError } from "commander";
import { addUser } from "@/lib/auth/add-user";
import { createToken } from "@/lib/auth/create-token";
import { resetPassword } from "@/lib/auth/reset-password";
import { COMMAND_LINE, TOKEN_ROLES, USER_ROLES } from "@/lib/auth/roles.contract";
import { addConfigCommands } from "./config-commands";
import { doctor } from "./doctor";
import { explainFailure } from "./explain-failure";
import { withMigratedDatabase } from "./open-database";
import { start } from "./start";
import { uninstallCommand } from "./uninstall-command";

/** `root` is the folder that Spillway is installed in. */
export async function main(root: string): Promise<void> {
  try {
    await program(root).parseAsync();
  } catch (error) {
    console.error(explainFailure(error));
    process.exitCode = 1;
  }
  // Next keeps timers of its own, so the process would not end by itself.
  process.stdout.write("", () => process.exit());
}

function program(root: string): Command {
  const spillway = new Command("spillway")
    .description("The operations console for pg-boss queues of long AI tasks.")
    .addHelpText(
      "after",
      "\nDATABASE_URL picks the database, and PGBOSS_SCHEMA pg-boss's schema in it.",
    );

  spillway
    .command("start")
    .description("migrate, attach to pg-boss and serve the console")
    .option("--port <number>", "port to listen on", parsePort, 3000)
    .option("--host <address>", "address to listen on", "127.0.0.1")
    .option("--demo", "run the demo on the embedded database, even if DATABASE_URL is set", false)
    .action((options: { port: number; host: string; demo: boolean }) => start(root, options));

  const user = spillway.command("user").description("manage accounts");
  user
    .command("add <email>")
    .description("create an account")
    .requiredOption("--role <role>", USER_ROLES.join(", "))
    .option("--password-stdin", "read the password from standard input, instead of generating one")
    .action(async (email: string, options: { role: string; passwordStdin?: boolean }) => {
      const password = options.passwordStdin
        ? (await text(process.stdin)).replace(/\r?\n$/, "")
        : undefined;
      const added = await withMigratedDatabase(root, (database) =>
        addUser(database, COMMAND_LINE, { email, role: options.role, password }),
      );
      console.log(
        `Added ${added.email} as ${added.role}.${added.password ? ` Password: ${added.password}` : ""}`,
      );
    });
  user
    .command("reset <email>")
    .description("generate and print a new password, and sign the user out everywhere")
    .action(async (email: string) => {
      const { password } = await withMigratedDatabase(root, (database) =>
        resetPassword(database, COMMAND_LINE, { email }),
      );
      console.log(password);
    });

  spillway
    .command("token")
    .description("manage API tokens")
    .command("create")
    .description("create an API token and print it")
    .requiredOption("--role <role>", TOKEN_ROLES.join(", "))
    .requiredOption("--name <name>", "what the audit log will call it")
    .option(
      "--queue <name>",
      "limit a producer or worker to this queue; repeat it for several",
      (queue: string, earlier: string[] | undefined) => [...(earlier ?? []), queue],
    )
    .action(async ({ role, name, queue }: { role: string; name: string; queue?: string[] }) => {
      const { token } = await withMigratedDatabase(root, (database) =>
        createToken(database, COMMAND_LINE, { role, name, queues: queue }),
      );
      console.log(token);
    });

  addConfigCommands(spillway, root);

  spillway
    .command("doctor")
    .description("check the set-up, changing nothing")
    .action(() => doctor(root));

  spillway
    .command("uninstall")
    .description("lift every control and remove Spillway's triggers")
    .option("--drop-data", "remove the ledger, accounts and audit log too", false)
    .action((options: { dropData: boolean }) => uninstallCommand(root, options));

  return spillway;
}

function parsePort(value: string): number {
  if (!/^\d+$/.test(value) || Number(value) > 65_535) {
    throw new InvalidArgumentError("It must be a number from 0 to 65535.");
  }
  return Number(value);
}
