/**
 * The attributes of a function that runs inside the user's own statements.
 *
 * It runs with Spillway's privileges, so that it works for producers on any role, and it waits at
 * most 100 ms for a lock, so that nothing of ours can hang the queue.
 */
export const IN_USERS_STATEMENT = `
  LANGUAGE plpgsql SECURITY DEFINER
  SET search_path = pg_catalog, pg_temp
  SET lock_timeout = '100ms'`;

export function triggerFunction(name: string, block: string): string {
  return `
    CREATE OR REPLACE FUNCTION spillway.${name}() RETURNS trigger ${IN_USERS_STATEMENT}
    AS $$ ${block} $$`;
}
