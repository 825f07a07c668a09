ALTER TABLE "spillway"."ledger"
  ADD COLUMN "collected_at" TIMESTAMPTZ(3),
  ADD COLUMN "collector_fault" TEXT,
  ADD COLUMN "reconciler_fault" TEXT;
UPDATE "spillway"."ledger" SET "collected_at" = "as_of";

CREATE TABLE "spillway"."set_aside" (
  "kind" TEXT NOT NULL,
  "source_id" UUID NOT NULL,
  "state" TEXT NOT NULL,
  "queue" TEXT NOT NULL,
  "task_id" UUID NOT NULL,
  "detail" JSONB NOT NULL,
  "reason" TEXT NOT NULL,
  "at" TIMESTAMPTZ(3) NOT NULL,
  "tried_at" TIMESTAMPTZ(3) NOT NULL,
  CONSTRAINT "set_aside_pkey" PRIMARY KEY ("source_id", "kind", "state")
);
CREATE INDEX "set_aside_at_idx" ON "spillway"."set_aside" ("at");

-- A sum needs more digits than its parts. Adding them rewrites no table.
ALTER TABLE "spillway"."rollup"
  ALTER COLUMN "cost_usd" TYPE DECIMAL(38,12),
  ALTER COLUMN "wasted_usd" TYPE DECIMAL(38,12),
  ALTER COLUMN "manual_usd" TYPE DECIMAL(38,12);
ALTER TABLE "spillway"."cost_rollup"
  ALTER COLUMN "first_attempt_usd" TYPE DECIMAL(38,12),
  ALTER COLUMN "retry_usd" TYPE DECIMAL(38,12),
  ALTER COLUMN "replay_usd" TYPE DECIMAL(38,12),
  ALTER COLUMN "fallback_usd" TYPE DECIMAL(38,12),
  ALTER COLUMN "manual_usd" TYPE DECIMAL(38,12),
  ALTER COLUMN "never_completed_usd" TYPE DECIMAL(38,12);
ALTER TABLE "spillway"."task_cost"
  ALTER COLUMN "cost_usd" TYPE DECIMAL(38,12);
ALTER TABLE "spillway"."cause_member"
  ALTER COLUMN "cost_usd" TYPE DECIMAL(38,12);
ALTER TABLE "spillway"."cause_tally"
  ALTER COLUMN "cost_usd" TYPE DECIMAL(38,12);
