CREATE TYPE "spillway"."task_state" AS ENUM ('scheduled', 'ready', 'deferred', 'blocked', 'retrying', 'running', 'needs_action', 'completed', 'dead', 'discarded', 'cancelled', 'expired', 'deleted');

CREATE TYPE "spillway"."attempt_outcome" AS ENUM ('running', 'completed', 'failed', 'cancelled', 'unknown');

CREATE TYPE "spillway"."control_kind" AS ENUM ('pause', 'shed');

CREATE TYPE "spillway"."shed_mode" AS ENUM ('defer', 'refuse');

CREATE TYPE "spillway"."role" AS ENUM ('viewer', 'operator', 'admin', 'producer', 'worker');

CREATE TYPE "spillway"."source" AS ENUM ('user', 'cron', 'import', 'replay');

CREATE TYPE "spillway"."relation" AS ENUM ('follow_up', 'child', 'join', 'fallback');

CREATE TYPE "spillway"."effect_state" AS ENUM ('intended', 'done', 'verified');

CREATE TYPE "spillway"."action_kind" AS ENUM ('approval', 'reconciliation', 'review');

CREATE TYPE "spillway"."action_state" AS ENUM ('pending', 'approved', 'rejected', 'withdrawn');

CREATE TABLE "spillway"."ledger" (
    "id" INTEGER NOT NULL DEFAULT 1,
    "engine_schema" TEXT,
    "attached" BOOLEAN NOT NULL DEFAULT false,
    "as_of" TIMESTAMPTZ(3),
    "watched_since" TIMESTAMPTZ(3),
    "sampled_at" TIMESTAMPTZ(3),
    "event_ceiling" BIGINT NOT NULL DEFAULT 0,
    "problem" TEXT,
    "checked_at" TIMESTAMPTZ(3),
    "fault_seen_at" TIMESTAMPTZ(3),
    "sweep" JSONB,
    "sweep_signal" BIGINT NOT NULL DEFAULT 0,
    "next_sweep_at" TIMESTAMPTZ(3),
    "backfilled_at" TIMESTAMPTZ(3),
    "retained_since" TIMESTAMPTZ(3),

    CONSTRAINT "ledger_pkey" PRIMARY KEY ("id")
);

CREATE TABLE "spillway"."event" (
    "id" BIGSERIAL NOT NULL,
    "at" TIMESTAMPTZ(3) NOT NULL,
    "found" BOOLEAN NOT NULL DEFAULT false,
    "queue" TEXT NOT NULL,
    "engine_id" UUID NOT NULL,
    "root_id" UUID,
    "state" "spillway"."task_state" NOT NULL,
    "created_at" TIMESTAMPTZ(3) NOT NULL,
    "start_after" TIMESTAMPTZ(3) NOT NULL,
    "started_at" TIMESTAMPTZ(3),
    "keep_until" TIMESTAMPTZ(3) NOT NULL,
    "retry_count" INTEGER NOT NULL,
    "result" JSONB,
    "snapshot" JSONB,
    "note" TEXT,

    CONSTRAINT "event_pkey" PRIMARY KEY ("id")
);

CREATE TABLE "spillway"."new_partition" (
    "table_name" TEXT NOT NULL,

    CONSTRAINT "new_partition_pkey" PRIMARY KEY ("table_name")
);

CREATE TABLE "spillway"."class" (
    "name" TEXT NOT NULL,
    "rank" INTEGER NOT NULL,
    "wait_target_seconds" INTEGER NOT NULL,

    CONSTRAINT "class_pkey" PRIMARY KEY ("name")
);

CREATE TABLE "spillway"."queue" (
    "name" TEXT NOT NULL,
    "class" TEXT NOT NULL DEFAULT 'operational',
    "wait_target_seconds" INTEGER,
    "in_engine" BOOLEAN NOT NULL DEFAULT true,
    "holds_copies" BOOLEAN NOT NULL DEFAULT false,
    "paused_in_engine" BOOLEAN NOT NULL DEFAULT false,

    CONSTRAINT "queue_pkey" PRIMARY KEY ("name")
);

CREATE TABLE "spillway"."task" (
    "id" UUID NOT NULL,
    "queue" TEXT NOT NULL,
    "state" "spillway"."task_state" NOT NULL,
    "at" TIMESTAMPTZ(3) NOT NULL,
    "accepted_at" TIMESTAMPTZ(3) NOT NULL,
    "due_at" TIMESTAMPTZ(3) NOT NULL,
    "ready_at" TIMESTAMPTZ(3),
    "attempts" INTEGER NOT NULL,
    "tries" INTEGER NOT NULL,
    "replays" INTEGER NOT NULL,
    "late" BOOLEAN,
    "carried_wait" DOUBLE PRECISION NOT NULL,
    "carried_run" DOUBLE PRECISION NOT NULL,
    "engine_id" UUID NOT NULL,
    "engine_created_at" TIMESTAMPTZ(3) NOT NULL,
    "start_after" TIMESTAMPTZ(3) NOT NULL,
    "started_at" TIMESTAMPTZ(3),
    "keep_until" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "task_pkey" PRIMARY KEY ("id")
);

CREATE TABLE "spillway"."task_count" (
    "queue" TEXT NOT NULL,
    "state" "spillway"."task_state" NOT NULL,
    "count" INTEGER NOT NULL,

    CONSTRAINT "task_count_pkey" PRIMARY KEY ("queue","state")
);

CREATE TABLE "spillway"."attempt" (
    "task_id" UUID NOT NULL,
    "number" INTEGER NOT NULL,
    "replay" INTEGER NOT NULL,
    "outcome" "spillway"."attempt_outcome" NOT NULL,
    "ready_at" TIMESTAMPTZ(3),
    "started_at" TIMESTAMPTZ(3) NOT NULL,
    "ended_at" TIMESTAMPTZ(3),
    "carried_wait" DOUBLE PRECISION NOT NULL,
    "carried_run" DOUBLE PRECISION NOT NULL,
    "error_kind" TEXT,
    "error_message" TEXT,

    CONSTRAINT "attempt_pkey" PRIMARY KEY ("task_id","number")
);

CREATE TABLE "spillway"."usage" (
    "id" BIGSERIAL NOT NULL,
    "report_id" UUID,
    "task_id" UUID NOT NULL,
    "started_at" TIMESTAMPTZ(3) NOT NULL,
    "queue" TEXT NOT NULL,
    "at" TIMESTAMPTZ(3) NOT NULL,
    "model" TEXT NOT NULL,
    "input_tokens" INTEGER NOT NULL,
    "cached_tokens" INTEGER NOT NULL,
    "output_tokens" INTEGER NOT NULL,
    "cost_usd" DECIMAL(24,12),
    "settled" BOOLEAN NOT NULL,

    CONSTRAINT "usage_pkey" PRIMARY KEY ("id")
);

CREATE TABLE "spillway"."usage_report" (
    "id" UUID NOT NULL,
    "task_id" UUID NOT NULL,
    "started_at" TIMESTAMPTZ(3) NOT NULL,
    "queue" TEXT NOT NULL,
    "at" TIMESTAMPTZ(3) NOT NULL DEFAULT clock_timestamp(),
    "model" TEXT NOT NULL,
    "input_tokens" INTEGER NOT NULL,
    "cached_tokens" INTEGER NOT NULL,
    "output_tokens" INTEGER NOT NULL,
    "cost_usd" DECIMAL(24,12),

    CONSTRAINT "usage_report_pkey" PRIMARY KEY ("id")
);

CREATE TABLE "spillway"."definition" (
    "queue" TEXT NOT NULL,
    "policy" JSONB NOT NULL,

    CONSTRAINT "definition_pkey" PRIMARY KEY ("queue")
);

CREATE TABLE "spillway"."intake" (
    "task_id" UUID NOT NULL,
    "queue" TEXT NOT NULL,
    "at" TIMESTAMPTZ(3) NOT NULL DEFAULT clock_timestamp(),
    "owner" TEXT,
    "source" "spillway"."source" NOT NULL,
    "operation_key" TEXT,
    "source_version" TEXT,
    "prompt_version" TEXT,
    "model_version" TEXT,
    "priority" INTEGER NOT NULL DEFAULT 0,
    "resource_key" TEXT,
    "deadline" TIMESTAMPTZ(3),
    "open_deadline" TIMESTAMPTZ(3),
    "parent_id" UUID,
    "relation" "spillway"."relation",
    "join_id" UUID,

    CONSTRAINT "intake_pkey" PRIMARY KEY ("task_id")
);

CREATE TABLE "spillway"."operation_key" (
    "queue" TEXT NOT NULL,
    "key" TEXT NOT NULL,
    "task_id" UUID NOT NULL,
    "payload_hash" BYTEA NOT NULL,
    "expires_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "operation_key_pkey" PRIMARY KEY ("queue","key")
);

CREATE TABLE "spillway"."progress" (
    "task_id" UUID NOT NULL,
    "share" DOUBLE PRECISION,
    "label" TEXT,
    "failing_since" TIMESTAMPTZ(3),
    "output" TEXT,

    CONSTRAINT "progress_pkey" PRIMARY KEY ("task_id")
);

CREATE TABLE "spillway"."step" (
    "id" BIGSERIAL NOT NULL,
    "task_id" UUID NOT NULL,
    "run_started_at" TIMESTAMPTZ(3) NOT NULL,
    "name" TEXT NOT NULL,
    "kind" TEXT NOT NULL,
    "ended_at" TIMESTAMPTZ(3) NOT NULL DEFAULT clock_timestamp(),
    "seconds" DOUBLE PRECISION NOT NULL,
    "completed" BOOLEAN NOT NULL,
    "result" TEXT,

    CONSTRAINT "step_pkey" PRIMARY KEY ("id")
);

CREATE TABLE "spillway"."effect" (
    "task_id" UUID NOT NULL,
    "name" TEXT NOT NULL,
    "key" TEXT NOT NULL,
    "state" "spillway"."effect_state" NOT NULL,
    "run_started_at" TIMESTAMPTZ(3) NOT NULL,
    "intended_at" TIMESTAMPTZ(3) NOT NULL DEFAULT clock_timestamp(),
    "result" TEXT,

    CONSTRAINT "effect_pkey" PRIMARY KEY ("task_id","name")
);

CREATE TABLE "spillway"."action" (
    "id" UUID NOT NULL DEFAULT gen_random_uuid(),
    "task_id" UUID NOT NULL,
    "queue" TEXT NOT NULL,
    "engine_id" UUID NOT NULL,
    "kind" "spillway"."action_kind" NOT NULL,
    "name" TEXT NOT NULL,
    "details" TEXT,
    "asked_at" TIMESTAMPTZ(3) NOT NULL DEFAULT clock_timestamp(),
    "state" "spillway"."action_state" NOT NULL DEFAULT 'pending',
    "decided_at" TIMESTAMPTZ(3),
    "decided_by" TEXT,
    "note" TEXT,

    CONSTRAINT "action_pkey" PRIMARY KEY ("id")
);

CREATE TABLE "spillway"."worker" (
    "id" TEXT NOT NULL,
    "queue" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "kind" TEXT NOT NULL,
    "version" TEXT,
    "slots" INTEGER NOT NULL,
    "busy" INTEGER NOT NULL,
    "utilisation" DOUBLE PRECISION NOT NULL,
    "held" UUID[],
    "started_at" TIMESTAMPTZ(3) NOT NULL DEFAULT clock_timestamp(),
    "seen_at" TIMESTAMPTZ(3) NOT NULL DEFAULT clock_timestamp(),
    "alive_until" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "worker_pkey" PRIMARY KEY ("id","queue")
);

CREATE TABLE "spillway"."dead_letter" (
    "task_id" UUID NOT NULL,
    "error_kind" TEXT NOT NULL,
    "error_message" TEXT,
    "snapshot" JSONB NOT NULL,
    "retry_limit" INTEGER NOT NULL,
    "replay_id" UUID,

    CONSTRAINT "dead_letter_pkey" PRIMARY KEY ("task_id")
);

CREATE TABLE "spillway"."replay" (
    "id" UUID NOT NULL DEFAULT gen_random_uuid(),
    "author" TEXT NOT NULL,
    "reason" TEXT NOT NULL,
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT clock_timestamp(),

    CONSTRAINT "replay_pkey" PRIMARY KEY ("id")
);

CREATE TABLE "spillway"."replay_member" (
    "replay_id" UUID NOT NULL,
    "task_id" UUID NOT NULL,
    "skipped" TEXT,

    CONSTRAINT "replay_member_pkey" PRIMARY KEY ("replay_id","task_id")
);

CREATE TABLE "spillway"."rollup" (
    "step" INTEGER NOT NULL,
    "queue" TEXT NOT NULL,
    "bucket" TIMESTAMPTZ(3) NOT NULL,
    "accepted" INTEGER NOT NULL,
    "replayed" INTEGER NOT NULL,
    "completed" INTEGER NOT NULL,
    "dead" INTEGER NOT NULL,
    "cancelled" INTEGER NOT NULL,
    "expired" INTEGER NOT NULL,
    "first_starts" INTEGER NOT NULL,
    "late_starts" INTEGER NOT NULL,
    "attempts" INTEGER NOT NULL,
    "retries" INTEGER NOT NULL,
    "failures" INTEGER NOT NULL,
    "priced" INTEGER NOT NULL,
    "cost_usd" DECIMAL(24,12) NOT NULL,
    "wasted_usd" DECIMAL(24,12) NOT NULL,
    "wait" JSONB NOT NULL,
    "run" JSONB NOT NULL,
    "end_to_end" JSONB NOT NULL,
    "depth_sum" DOUBLE PRECISION NOT NULL,
    "oldest_seconds" DOUBLE PRECISION NOT NULL,

    CONSTRAINT "rollup_pkey" PRIMARY KEY ("step","queue","bucket")
);

CREATE TABLE "spillway"."sample_count" (
    "step" INTEGER NOT NULL,
    "bucket" TIMESTAMPTZ(3) NOT NULL,
    "count" INTEGER NOT NULL,

    CONSTRAINT "sample_count_pkey" PRIMARY KEY ("step","bucket")
);

CREATE TABLE "spillway"."gap" (
    "starts_at" TIMESTAMPTZ(3) NOT NULL,
    "ends_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "gap_pkey" PRIMARY KEY ("starts_at")
);

CREATE TABLE "spillway"."control" (
    "id" UUID NOT NULL DEFAULT gen_random_uuid(),
    "kind" "spillway"."control_kind" NOT NULL,
    "mode" "spillway"."shed_mode",
    "queue" TEXT,
    "class" TEXT,
    "author" TEXT NOT NULL,
    "reason" TEXT NOT NULL,
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT clock_timestamp(),
    "expires_at" TIMESTAMPTZ(3),
    "ended_at" TIMESTAMPTZ(3),
    "stamp" TIMESTAMPTZ(6),

    CONSTRAINT "control_pkey" PRIMARY KEY ("id")
);

CREATE TABLE "spillway"."status_link" (
    "token_hash" TEXT NOT NULL,
    "task_id" UUID NOT NULL,
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT clock_timestamp(),
    "expires_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "status_link_pkey" PRIMARY KEY ("token_hash")
);

CREATE TABLE "spillway"."audit" (
    "id" BIGSERIAL NOT NULL,
    "at" TIMESTAMPTZ(3) NOT NULL DEFAULT clock_timestamp(),
    "actor" TEXT NOT NULL,
    "action" TEXT NOT NULL,
    "target_kind" TEXT NOT NULL,
    "target" TEXT NOT NULL,
    "reason" TEXT,
    "summary" TEXT NOT NULL,

    CONSTRAINT "audit_pkey" PRIMARY KEY ("id")
);

CREATE TABLE "spillway"."user" (
    "id" UUID NOT NULL DEFAULT gen_random_uuid(),
    "email" TEXT NOT NULL,
    "role" "spillway"."role" NOT NULL,
    "password_hash" TEXT NOT NULL,
    "session_version" INTEGER NOT NULL DEFAULT 1,
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT clock_timestamp(),

    CONSTRAINT "user_pkey" PRIMARY KEY ("id")
);

CREATE TABLE "spillway"."api_token" (
    "id" UUID NOT NULL DEFAULT gen_random_uuid(),
    "name" TEXT NOT NULL,
    "role" "spillway"."role" NOT NULL,
    "queues" TEXT[],
    "token_hash" TEXT NOT NULL,
    "author" TEXT NOT NULL,
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT clock_timestamp(),

    CONSTRAINT "api_token_pkey" PRIMARY KEY ("id")
);

CREATE TABLE "spillway"."throttle" (
    "key" TEXT NOT NULL,
    "points" INTEGER NOT NULL,
    "expire" TIMESTAMPTZ(3),

    CONSTRAINT "throttle_pkey" PRIMARY KEY ("key")
);

CREATE TABLE "spillway"."secret" (
    "name" TEXT NOT NULL,
    "value" TEXT NOT NULL,

    CONSTRAINT "secret_pkey" PRIMARY KEY ("name")
);

CREATE INDEX "task_state_queue_at_id_idx" ON "spillway"."task"("state", "queue", "at", "id");

CREATE INDEX "task_queue_accepted_at_id_idx" ON "spillway"."task"("queue", "accepted_at", "id");

CREATE UNIQUE INDEX "usage_report_id_key" ON "spillway"."usage"("report_id");

CREATE INDEX "usage_task_id_idx" ON "spillway"."usage"("task_id");

CREATE INDEX "usage_report_task_id_idx" ON "spillway"."usage_report"("task_id");

CREATE INDEX "usage_report_at_idx" ON "spillway"."usage_report"("at");

CREATE INDEX "intake_parent_id_task_id_idx" ON "spillway"."intake"("parent_id", "task_id");

CREATE INDEX "intake_join_id_task_id_idx" ON "spillway"."intake"("join_id", "task_id");

CREATE INDEX "intake_open_deadline_idx" ON "spillway"."intake"("open_deadline");

CREATE INDEX "operation_key_expires_at_idx" ON "spillway"."operation_key"("expires_at");

CREATE INDEX "step_task_id_idx" ON "spillway"."step"("task_id");

CREATE INDEX "action_task_id_idx" ON "spillway"."action"("task_id");

CREATE INDEX "action_state_asked_at_id_idx" ON "spillway"."action"("state", "asked_at", "id");

CREATE INDEX "action_state_queue_kind_idx" ON "spillway"."action"("state", "queue", "kind");

CREATE INDEX "dead_letter_replay_id_idx" ON "spillway"."dead_letter"("replay_id");

CREATE UNIQUE INDEX "control_stamp_key" ON "spillway"."control"("stamp");

CREATE INDEX "control_ended_at_idx" ON "spillway"."control"("ended_at");

CREATE INDEX "status_link_task_id_idx" ON "spillway"."status_link"("task_id");

CREATE INDEX "status_link_expires_at_idx" ON "spillway"."status_link"("expires_at");

CREATE INDEX "audit_at_idx" ON "spillway"."audit"("at");

CREATE INDEX "audit_target_id_idx" ON "spillway"."audit"("target", "id");

CREATE UNIQUE INDEX "user_email_key" ON "spillway"."user"("email");

CREATE UNIQUE INDEX "api_token_token_hash_key" ON "spillway"."api_token"("token_hash");

ALTER TABLE "spillway"."queue" ADD CONSTRAINT "queue_class_fkey" FOREIGN KEY ("class") REFERENCES "spillway"."class"("name") ON DELETE RESTRICT ON UPDATE CASCADE;

ALTER TABLE "spillway"."replay_member" ADD CONSTRAINT "replay_member_replay_id_fkey" FOREIGN KEY ("replay_id") REFERENCES "spillway"."replay"("id") ON DELETE CASCADE ON UPDATE CASCADE;

INSERT INTO "spillway"."ledger" DEFAULT VALUES;

INSERT INTO "spillway"."class" ("name", "rank", "wait_target_seconds")
VALUES ('interactive', 1, 30), ('operational', 2, 300), ('batch', 3, 3600), ('experimental', 4, 14400);
