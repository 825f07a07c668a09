CREATE TYPE "spillway"."packed_event" AS (
    "id" BIGINT,
    "queue" TEXT,
    "engine_id" UUID,
    "root_id" UUID,
    "state" "spillway"."task_state",
    "created_at" TIMESTAMPTZ(3),
    "start_after" TIMESTAMPTZ(3),
    "started_at" TIMESTAMPTZ(3),
    "keep_until" TIMESTAMPTZ(3),
    "retry_count" INTEGER,
    "result" JSONB
);

-- Someone may have dropped the table, which Spillway makes again when it starts.
ALTER TABLE IF EXISTS "spillway"."event" ADD COLUMN "packed" "spillway"."packed_event"[];

-- Compressing would cost the user's statement more than packing saves.
ALTER TABLE IF EXISTS "spillway"."event" ALTER COLUMN "packed" SET STORAGE EXTERNAL;
