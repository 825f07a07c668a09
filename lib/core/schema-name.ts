import { z } from "zod";

const BARE = /^[a-z_]\w*$/i;
const QUOTED = /^"(.*)"$/s;

/**
 * pg-boss's `schema` option. A bare name is folded to lower case, and one in double quotes is exact.
 * A name that cannot be bare is taken as quoted, since shells and env files remove the quotes.
 */
export const schemaOption = z
  .string()
  .transform((given) => (BARE.test(given) || QUOTED.test(given) ? given : `"${given}"`))
  .refine(
    (option) => /^[^"'%$.\\\p{Cc}]+$/u.test(storedName(option)),
    `must be a name that pg-boss allows, which has none of " ' % $ . \\ inside it`,
  )
  .refine((option) => Buffer.byteLength(storedName(option)) <= 50, "must have at most 50 bytes");

/** The name in PostgreSQL's catalogue. It can be put between single or double quotes as it is. */
export function storedName(option: string): string {
  return QUOTED.exec(option)?.[1] ?? option.toLowerCase();
}

/** Without quotes that make no difference. */
export function shortestSpelling(option: string): string {
  return option.replace(/^"([a-z_][a-z0-9_]*)"$/, "$1");
}

/** With quotes wherever they make no other difference, since a name such as `order` is a keyword. */
export function safestSpelling(option: string): string {
  return option.replace(/^[a-z_][a-z0-9_]*$/, '"$&"');
}

/** The setting that selects the schema of this stored name, as it is typed in a shell. */
export function schemaSetting(name: string): string {
  const option = shortestSpelling(`"${name}"`);
  return `PGBOSS_SCHEMA=${option === name ? name : `'${option}'`}`;
}
