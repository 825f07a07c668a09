import { errorCode } from "@/lib/core/error-code";

export * from "@/lib/core/error-code";

/** SQLSTATEs, Prisma's codes and Node's for a server that is gone, refusing or overloaded. */
const UNREACHABLE_CODE =
  /^(08...|25P03|57P0[1235]|53300|55000|3D000|28...|P100[0-38]|P101[07]|P202[48]|P2037|E(CONN\w+|PIPE|TIMEDOUT|NOTFOUND|HOSTUNREACH|NETUNREACH|AI_AGAIN|NOENT))$/;
/** `pg` gives these no code. */
const UNREACHABLE_MESSAGE =
  /Connection terminated|connection error|timeout exceeded when trying to connect|^timeout expired|Query read timeout|Can't reach database server/;

export function isUnreachable(error: unknown): boolean {
  return (
    UNREACHABLE_CODE.test(errorCode(error) ?? "") ||
    (error instanceof Error && UNREACHABLE_MESSAGE.test(error.message))
  );
}
