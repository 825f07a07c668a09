CREATE TABLE "spillway"."held_period" (
    "queue" TEXT NOT NULL,
    "id" UUID NOT NULL DEFAULT gen_random_uuid(),
    "starts_at" TIMESTAMPTZ(6) NOT NULL,
    "ends_at" TIMESTAMPTZ(6) NOT NULL,

    CONSTRAINT "held_period_pkey" PRIMARY KEY ("id")
);

CREATE INDEX "held_period_queue_ends_at_idx" ON "spillway"."held_period"("queue", "ends_at");

CREATE TABLE "spillway"."cap_place" (
    "scope" TEXT NOT NULL,
    "number" INTEGER NOT NULL,
    "engine_id" UUID,
    "started_at" TIMESTAMPTZ(6),
    "application_name" TEXT,
    "backend_pid" INTEGER,

    CONSTRAINT "cap_place_pkey" PRIMARY KEY ("scope","number")
);

CREATE TABLE "spillway"."uncounted_run" (
    "queue" TEXT NOT NULL,
    "engine_id" UUID NOT NULL,
    "started_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "uncounted_run_pkey" PRIMARY KEY ("engine_id","started_at")
);

-- The SDK's workers count running tasks, with roles that were granted their rights before this
-- table was there. Only a role that may use the schema can reach it.
GRANT SELECT ON "spillway"."uncounted_run" TO PUBLIC;
