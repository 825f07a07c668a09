CREATE TYPE "spillway"."cost_part" AS ENUM ('first_attempt', 'retry', 'replay', 'fallback', 'manual', 'never_completed');

CREATE TABLE "spillway"."price" (
    "id" BIGSERIAL NOT NULL,
    "model" TEXT NOT NULL,
    "since" TIMESTAMPTZ(3) NOT NULL,
    "until" TIMESTAMPTZ(3),
    "author" TEXT NOT NULL,
    "input" DECIMAL(12,6) NOT NULL,
    "cached_input" DECIMAL(12,6) NOT NULL,
    "cache_write" DECIMAL(12,6) NOT NULL,
    "output" DECIMAL(12,6) NOT NULL,

    CONSTRAINT "price_pkey" PRIMARY KEY ("id")
);

CREATE INDEX "price_until_idx" ON "spillway"."price"("until");

-- Workers price their own calls, with roles that were granted their rights before this table was
-- there. Only a role that may use the schema can reach it.
GRANT SELECT ON "spillway"."price" TO PUBLIC;

CREATE TABLE "spillway"."cost_rollup" (
    "step" INTEGER NOT NULL,
    "dimension" TEXT NOT NULL,
    "queue" TEXT NOT NULL,
    "bucket" TIMESTAMPTZ(3) NOT NULL,
    "value" TEXT NOT NULL,
    "completed" INTEGER NOT NULL,
    "calls" INTEGER NOT NULL,
    "unpriced_calls" INTEGER NOT NULL,
    "input_tokens" BIGINT NOT NULL,
    "cached_tokens" BIGINT NOT NULL,
    "output_tokens" BIGINT NOT NULL,
    "first_attempt_usd" DECIMAL(24,12) NOT NULL,
    "retry_usd" DECIMAL(24,12) NOT NULL,
    "replay_usd" DECIMAL(24,12) NOT NULL,
    "fallback_usd" DECIMAL(24,12) NOT NULL,
    "manual_usd" DECIMAL(24,12) NOT NULL,
    "never_completed_usd" DECIMAL(24,12) NOT NULL
);

CREATE TABLE "spillway"."version_rollup" (
    "step" INTEGER NOT NULL,
    "dimension" TEXT NOT NULL,
    "queue" TEXT NOT NULL,
    "bucket" TIMESTAMPTZ(3) NOT NULL,
    "value" TEXT NOT NULL,
    "attempts" INTEGER NOT NULL,
    "failures" INTEGER NOT NULL,
    "wait" JSONB NOT NULL,
    "run" JSONB NOT NULL,

    CONSTRAINT "version_rollup_pkey" PRIMARY KEY ("step","dimension","queue","bucket","value")
);

CREATE TABLE "spillway"."task_cost" (
    "task_id" UUID NOT NULL,
    "queue" TEXT NOT NULL,
    "at" TIMESTAMPTZ(3) NOT NULL,
    "bucket" TIMESTAMPTZ(3) NOT NULL,
    "cost_usd" DECIMAL(24,12),
    "attempts" INTEGER NOT NULL
);

-- The rest counts what is already stored, as lib/cost/rollups would have. No collector may add to it meanwhile.
SELECT FROM spillway.ledger FOR UPDATE;

SET LOCAL work_mem = '128MB';
SET LOCAL jit = off;

-- Each window's step, and the times of which it is the shortest that is still kept.
CREATE TABLE spillway.tier AS
SELECT step, since, lag(since, 1, 'infinity') OVER (ORDER BY step) AS until
FROM (VALUES (15, 3), (60, 48), (300, 168), (900, 336), (3600, 2160), (21600, 9600)) AS kept (step, hours),
  LATERAL (SELECT now() - hours * interval '1 hour' AS since) oldest;

CREATE TABLE spillway.other_part AS
SELECT * FROM (
  SELECT usage.id, CASE
    WHEN manual THEN 'manual'
    WHEN task.state > 'completed' THEN 'never_completed'
    WHEN coalesce(own.replay, task.replays) > 0 THEN 'replay'
    WHEN intake.relation = 'fallback' THEN 'fallback'
    WHEN coalesce(own.number, task.attempts + 1) > 1 THEN 'retry'
  END::spillway.cost_part AS part
  FROM spillway.usage
  LEFT JOIN spillway.task ON task.id = usage.task_id
  LEFT JOIN spillway.intake ON intake.task_id = usage.task_id
  LEFT JOIN LATERAL (
    SELECT number, replay FROM spillway.attempt
    WHERE attempt.task_id = usage.task_id AND attempt.started_at >= usage.started_at
    ORDER BY number LIMIT 1
  ) own ON true
) judged
WHERE part IS NOT NULL;

ANALYZE spillway.tier, spillway.other_part;

WITH entry AS (
  SELECT task_id, queue, at, ARRAY[model] AS models, coalesce(part, 'first_attempt') AS part, cost_usd AS usd,
    0 AS completed, (NOT manual)::int AS calls, (cost_usd IS NULL)::int AS unpriced_calls,
    input_tokens, cached_tokens, output_tokens
  FROM spillway.usage LEFT JOIN spillway.other_part USING (id)
  UNION ALL
  SELECT id, queue, at, coalesce(models, '{""}'), NULL, 0, 1, 0, 0, 0, 0, 0
  FROM spillway.task LEFT JOIN (
    SELECT task_id AS id, array_agg(DISTINCT model) AS models FROM (
      SELECT task_id, model FROM spillway.usage WHERE NOT manual
      UNION ALL
      SELECT task_id, model FROM spillway.usage_report
    ) calls GROUP BY task_id
  ) called USING (id)
  WHERE state = 'completed'
),
finest AS (
  SELECT step, dimension, entry.queue, floor(date_part('epoch', entry.at) / step) * step AS epoch, value, part,
    sum(completed) AS completed, sum(calls) AS calls, sum(unpriced_calls) AS unpriced_calls,
    sum(input_tokens) AS input_tokens, sum(cached_tokens) AS cached_tokens, sum(output_tokens) AS output_tokens,
    sum(usd) AS usd
  FROM entry JOIN spillway.tier ON entry.at >= since AND entry.at < until
  LEFT JOIN spillway.intake USING (task_id), LATERAL (
    VALUES ('queue', NULL), ('owner', owner), ('promptVersion', prompt_version), ('modelVersion', model_version)
    UNION ALL
    SELECT 'model', unnest(models)
  ) AS label (dimension, value)
  GROUP BY 1, 2, 3, 4, 5, 6
)
INSERT INTO spillway.cost_rollup
SELECT tier.step, dimension, queue, to_timestamp(floor(epoch / tier.step) * tier.step), left(coalesce(value, ''), 200),
  sum(completed), sum(calls), sum(unpriced_calls), sum(input_tokens), sum(cached_tokens), sum(output_tokens),
  coalesce(sum(usd) FILTER (WHERE part = 'first_attempt'), 0),
  coalesce(sum(usd) FILTER (WHERE part = 'retry'), 0),
  coalesce(sum(usd) FILTER (WHERE part = 'replay'), 0),
  coalesce(sum(usd) FILTER (WHERE part = 'fallback'), 0),
  coalesce(sum(usd) FILTER (WHERE part = 'manual'), 0),
  coalesce(sum(usd) FILTER (WHERE part = 'never_completed'), 0)
FROM finest JOIN spillway.tier ON tier.step >= finest.step
GROUP BY 1, 2, 3, 4, 5;

-- The bins are those of lib/metrics/histogram.ts.
WITH measured AS (
  SELECT queue, prompt_version, model_version, floor(date_part('epoch', ended) / step) * step AS epoch, measure,
    CASE WHEN seconds < 0.001 THEN 0 ELSE 1 + floor(ln(seconds / 0.001) / ln(1.08::float8))::int END AS bin,
    step, count(*) AS attempts, count(*) FILTER (WHERE outcome = 'failed') AS failures
  FROM spillway.attempt JOIN spillway.intake USING (task_id), coalesce(ended_at, started_at) AS ended
  JOIN spillway.tier ON ended >= since AND ended < until, LATERAL (
    VALUES ('wait', carried_wait + date_part('epoch', started_at - ready_at)),
      ('run', carried_run + date_part('epoch', ended_at - started_at))
  ) AS timed (measure, seconds)
  WHERE outcome <> 'running' AND coalesce(prompt_version, model_version) IS NOT NULL
  GROUP BY 1, 2, 3, 4, 5, 6, 7
),
binned AS (
  SELECT tier.step, dimension, queue, to_timestamp(floor(epoch / tier.step) * tier.step) AS bucket,
    value, measure, bin, sum(attempts) AS attempts, sum(failures) AS failures
  FROM measured JOIN spillway.tier ON tier.step >= measured.step,
    LATERAL (VALUES ('promptVersion', prompt_version), ('modelVersion', model_version)) AS label (dimension, value)
  WHERE value IS NOT NULL
  GROUP BY 1, 2, 3, 4, 5, 6, 7
)
INSERT INTO spillway.version_rollup
SELECT step, dimension, queue, bucket, value,
  sum(attempts) FILTER (WHERE measure = 'run'),
  sum(failures) FILTER (WHERE measure = 'run'),
  coalesce(jsonb_object_agg(bin, attempts) FILTER (WHERE measure = 'wait' AND bin IS NOT NULL), '{}'),
  coalesce(jsonb_object_agg(bin, attempts) FILTER (WHERE measure = 'run' AND bin IS NOT NULL), '{}')
FROM binned GROUP BY 1, 2, 3, 4, 5;

INSERT INTO spillway.task_cost
SELECT id, queue, latest, to_timestamp(floor(date_part('epoch', latest) / 21600) * 21600), usd, ended
FROM spillway.task LEFT JOIN (
  SELECT task_id AS id, sum(cost_usd) AS usd, max(at) AS at FROM spillway.usage GROUP BY task_id
) spent USING (id), coalesce(greatest(spent.at, started_at), task.at) AS latest,
  LATERAL (SELECT attempts - (state = 'running')::int AS ended) counted
WHERE spent.at IS NOT NULL OR ended > 1;

ALTER TABLE "spillway"."cost_rollup" ADD CONSTRAINT "cost_rollup_pkey" PRIMARY KEY ("step","dimension","queue","bucket","value");

ALTER TABLE "spillway"."task_cost" ADD CONSTRAINT "task_cost_pkey" PRIMARY KEY ("task_id");

CREATE INDEX "task_cost_queue_bucket_cost_usd_idx" ON "spillway"."task_cost"("queue", "bucket", "cost_usd");

CREATE INDEX "task_cost_queue_bucket_attempts_idx" ON "spillway"."task_cost"("queue", "bucket", "attempts");

-- Last, because it locks a table that workers read. The default spares most rows a rewrite.
ALTER TABLE "spillway"."usage" ADD COLUMN "part" "spillway"."cost_part" DEFAULT 'first_attempt';

ALTER TABLE "spillway"."usage" ALTER COLUMN "part" DROP DEFAULT;

UPDATE spillway.usage SET part = other_part.part FROM spillway.other_part WHERE usage.id = other_part.id;

DROP TABLE spillway.tier, spillway.other_part;
