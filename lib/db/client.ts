import { PrismaPg } from "@prisma/adapter-pg";
import { settings } from "@/lib/core/settings";
import { SetupError } from "@/lib/core/setup-error";
import { type Prisma, PrismaClient } from "./generated/client";

export type Database = PrismaClient;
/** The database, or an open transaction on it. */
export type Db = Prisma.TransactionClient;

export function connect(url: string): Database {
  const adapter = new PrismaPg({
    connectionString: inUtc(url),
    application_name: "spillway",
    connectionTimeoutMillis: 5000,
    query_timeout: 30_000,
    keepAlive: true,
  });
  return new PrismaClient({
    adapter,
    // Writers take a lock and then read, which needs a fresh snapshot whatever the database's default.
    transactionOptions: { isolationLevel: "ReadCommitted", maxWait: 6000, timeout: 60_000 },
  });
}

const holder = globalThis as { spillwayDatabase?: Database };

/** The console's pool. It is kept on `globalThis` because Next loads a module once per bundle. */
export function consoleDatabase(): Database {
  if (!holder.spillwayDatabase) {
    const url = settings().DATABASE_URL;
    if (!url) {
      throw new SetupError("The console has no database. Start it with `spillway start`.");
    }
    holder.spillwayDatabase = connect(url);
  }
  return holder.spillwayDatabase;
}

/** Prisma reads and writes every time as if the connection's zone were UTC. */
function inUtc(url: string): string {
  const parsed = new URL(url);
  const options = parsed.searchParams.get("options") ?? "";
  parsed.searchParams.set("options", `${options} -c TimeZone=UTC`.trim());
  return parsed.href;
}
