CREATE TYPE "spillway"."packed_event" AS (
    "id" BIGINT,
    "queue" TEXT,
    "engine_id" UUID,
    "root_id" UUID,
    "state" "spillway"."task_state",
    "created_at" TIMESTAMPTZ,
    "start_after" TIMESTAMPTZ,
    "started_at" TIMESTAMPTZ,
    "keep_until" TIMESTAMPTZ,
    "retry_count" INTEGER,
    "result" JSONB
);

-- Someone may have dropped the table, which Spillway makes again when it starts.
ALTER TABLE IF EXISTS "spillway"."event" ADD COLUMN "packed" "spillway"."packed_event"[];

-- Compressing would cost the user's statement more than packing saves.
ALTER TABLE IF EXISTS "spillway"."event" ALTER COLUMN "packed" SET STORAGE EXTERNAL;

-- The collector rounds these times, which spares the user's statement that work.
ALTER TABLE IF EXISTS "spillway"."event"
    ALTER COLUMN "at" TYPE TIMESTAMPTZ,
    ALTER COLUMN "created_at" TYPE TIMESTAMPTZ,
    ALTER COLUMN "start_after" TYPE TIMESTAMPTZ,
    ALTER COLUMN "started_at" TYPE TIMESTAMPTZ,
    ALTER COLUMN "keep_until" TYPE TIMESTAMPTZ;
