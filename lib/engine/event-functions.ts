import { engineName } from "./schema";

/**
 * The functions that `job-rows.ts` calls. Their work is rare or heavy; as functions it costs
 * nothing to the many statements that do not need it.
 */
export function eventFunctions(): string[] {
  return [holdsCopies(), RESULT_OF, snapshotOf()];
}

function holdsCopies() {
  return `
    CREATE OR REPLACE FUNCTION spillway.holds_copies(queue_name text) RETURNS boolean
    LANGUAGE plpgsql STABLE AS $$
    BEGIN
      RETURN EXISTS (SELECT FROM ${engineName("queue")} WHERE dead_letter = queue_name);
    END $$`;
}

/** Keeps an event small however large the handler's output is. */
const RESULT_OF = `
  CREATE OR REPLACE FUNCTION spillway.result_of(output jsonb, failed boolean) RETURNS jsonb
  LANGUAGE plpgsql IMMUTABLE STRICT AS $$
  DECLARE
    usage jsonb := coalesce(output -> 'usage', output -> 'usageMetadata');
    result jsonb := '{}';
  BEGIN
    IF length(usage::text) <= 4000 THEN
      result := jsonb_build_object(
        'model', left(coalesce(output ->> 'model', output ->> 'modelVersion'), 200),
        'usage', usage);
    END IF;
    IF failed THEN
      result := result || jsonb_build_object(
        'message', left(coalesce(
          output ->> 'message', output #>> '{value,message}', output #>> '{error,message}',
          output ->> 'value', output ->> 'error', output #>> '{}'), 2000),
        'kind', left(output ->> 'errorKind', 20),
        'name', left(output ->> 'name', 100),
        'status', left(coalesce(output ->> 'status', output ->> 'statusCode'), 20));
    END IF;
    RETURN result;
  END $$`;

/** All that a replay needs once pg-boss has deleted the job: its row and its place in a flow. */
function snapshotOf() {
  return `
    CREATE OR REPLACE FUNCTION spillway.snapshot_of(job jsonb) RETURNS jsonb
    LANGUAGE plpgsql STABLE AS $$
    DECLARE
      edges jsonb;
    BEGIN
      IF job ? 'blocking' THEN
        SELECT jsonb_agg(edge) INTO edges
        FROM ${engineName("job_dependency")} edge
        WHERE parent_name = job ->> 'name' AND parent_id = (job ->> 'id')::uuid;
      END IF;
      RETURN jsonb_build_object('job', job, 'edges', coalesce(edges, '[]'));
    END $$`;
}
