CREATE TABLE "spillway"."cause_member" (
    "task_id" UUID NOT NULL,
    "cause_id" UUID NOT NULL,
    "queue" TEXT NOT NULL,
    "at" TIMESTAMPTZ(3) NOT NULL,
    "versions" TEXT[],
    "cost_usd" DECIMAL(24,12),

    CONSTRAINT "cause_member_pkey" PRIMARY KEY ("task_id")
);

CREATE TABLE "spillway"."cause_tally" (
    "facet" TEXT NOT NULL,
    "cause_id" UUID NOT NULL,
    "value" TEXT NOT NULL,
    "queue" TEXT NOT NULL,
    "count" INTEGER NOT NULL,
    "priced" INTEGER NOT NULL,
    "cost_usd" DECIMAL(24,12) NOT NULL,

    CONSTRAINT "cause_tally_pkey" PRIMARY KEY ("facet","cause_id","value")
);

CREATE INDEX "cause_member_cause_id_at_task_id_idx" ON "spillway"."cause_member"("cause_id", "at", "task_id");

-- Dead letters that have no cause yet are counted when they are given one.
INSERT INTO spillway.cause_member (task_id, cause_id, queue, at, versions, cost_usd)
SELECT task.id, cause_id, task.queue, task.at,
  array_remove(ARRAY['source ' || source_version, 'prompt ' || prompt_version, 'model ' || model_version], NULL),
  (SELECT sum(cost_usd) FROM spillway.usage WHERE task_id = task.id)
FROM spillway.dead_letter
JOIN spillway.task ON task.id = dead_letter.task_id AND task.state = 'dead'
LEFT JOIN spillway.intake ON intake.task_id = task.id
WHERE cause_id IS NOT NULL;

INSERT INTO spillway.cause_tally (facet, cause_id, value, queue, count, priced, cost_usd)
SELECT facet, cause_id, value, min(queue), count(*), count(cost_usd), coalesce(sum(cost_usd), 0)
FROM spillway.cause_member, LATERAL (
  VALUES ('all', ''), ('hour', floor(date_part('epoch', at) / 3600)::bigint::text)
  UNION ALL
  SELECT 'version', unnest(versions)
) AS label (facet, value)
GROUP BY 1, 2, 3;
