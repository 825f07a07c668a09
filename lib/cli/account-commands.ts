import { text } from "node:stream/consumers";
import type { Command } from "commander";
import { addUser } from "@/lib/auth/add-user";
import { createToken } from "@/lib/auth/create-token";
import { resetPassword } from "@/lib/auth/reset-password";
import { COMMAND_LINE, describeRole, TOKEN_ROLES, USER_ROLES } from "@/lib/auth/roles.contract";
import { withMigratedDatabase } from "./open-database";
import { repeated } from "./option-values";

const CLASS_HELP = "limit an operator to this class; repeat it for several";

interface UserOptions {
  role: string;
  class?: string[];
  passwordStdin?: boolean;
}

interface TokenOptions {
  role: string;
  name: string;
  queue?: string[];
  class?: string[];
}

export function addAccountCommands(spillway: Command, root: string): void {
  const user = spillway.command("user").description("manage accounts");
  user
    .command("add <email>")
    .description("create an account")
    .requiredOption("--role <role>", USER_ROLES.join(", "))
    .option("--class <name>", CLASS_HELP, repeated)
    .option("--password-stdin", "read the password from standard input, instead of generating one")
    .action(async (email: string, { role, class: classes, passwordStdin }: UserOptions) => {
      const password = passwordStdin
        ? (await text(process.stdin)).replace(/\r?\n$/, "")
        : undefined;
      const added = await withMigratedDatabase(root, (database) =>
        addUser(database, COMMAND_LINE, { email, role, classes, password }),
      );
      console.log(
        `Added ${added.email} as ${describeRole(added)}.${added.password ? ` Password: ${added.password}` : ""}`,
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
      repeated,
    )
    .option("--class <name>", CLASS_HELP, repeated)
    .action(async ({ role, name, queue: queues, class: classes }: TokenOptions) => {
      const { token } = await withMigratedDatabase(root, (database) =>
        createToken(database, COMMAND_LINE, { role, name, queues, classes }),
      );
      console.log(token);
    });
}
