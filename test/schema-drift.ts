import { readdirSync, readFileSync } from "node:fs";
import { PrismaPg } from "@prisma/adapter-pg";
import { bindMigrationAwareSqlAdapterFactory } from "@prisma/driver-adapter-utils";
import * as engine from "@prisma/schema-engine-wasm/schema_engine_bg";
import pg from "pg";

const SINGLE_CHARACTER_TYPE = 18;

// The engine reports a panic here, and otherwise says nothing of its cause.
globalThis.PRISMA_WASM_PANIC_REGISTRY = { set_message: console.error };

const wasm = new WebAssembly.Module(
  readFileSync("node_modules/@prisma/schema-engine-wasm/schema_engine_bg.wasm"),
);
const { exports } = new WebAssembly.Instance(wasm, { "./schema_engine_bg.js": engine });
engine.__wbg_set_wasm(exports);
exports.__wbindgen_start();

/** The SQL that would bring a database to the Prisma schema; empty when it is already there. */
export async function schemaDrift(url) {
  const pool = poolWithTextCharacters(url);
  const files = readdirSync("prisma", { recursive: true })
    .filter((path) => path.endsWith(".prisma"))
    .map((path) => ({ path, content: readFileSync(`prisma/${path}`, "utf8") }));
  const schemaEngine = await engine.SchemaEngine.new(
    { datamodels: files.map(({ path, content }) => [path, content]) },
    () => {},
    bindMigrationAwareSqlAdapterFactory(new PrismaPg(pool)),
  );
  try {
    const { exitCode, stdout } = await schemaEngine.diff({
      from: { tag: "schemaDatasource", files, configDir: "prisma" },
      to: { tag: "schemaDatamodel", files },
      script: true,
      exitCode: true,
      filters: { externalTables: [], externalEnums: [] },
    });
    return exitCode === 0 ? "" : stdout;
  } finally {
    await pool.end();
  }
}

/** The catalogue has columns of type "char", which Prisma's adapter cannot read. */
function poolWithTextCharacters(connectionString) {
  const pool = new pg.Pool({ connectionString });
  const query = pool.query.bind(pool);
  pool.query = async (...args) => {
    const result = await query(...args);
    for (const field of result.fields ?? []) {
      if (field.dataTypeID === SINGLE_CHARACTER_TYPE) {
        field.dataTypeID = pg.types.builtins.TEXT;
      }
    }
    return result;
  };
  return pool;
}
