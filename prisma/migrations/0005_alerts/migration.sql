CREATE TYPE "spillway"."alert_state" AS ENUM ('pending', 'firing', 'resolved');

CREATE TYPE "spillway"."severity" AS ENUM ('critical', 'warning');

CREATE TYPE "spillway"."delivery_state" AS ENUM ('pending', 'delivered', 'failed');

CREATE TABLE "spillway"."alert_clock" (
    "id" INTEGER NOT NULL DEFAULT 1,
    "judged_at" TIMESTAMPTZ(3),

    CONSTRAINT "alert_clock_pkey" PRIMARY KEY ("id")
);

CREATE TABLE "spillway"."rule_tuning" (
    "id" UUID NOT NULL,
    "rule" TEXT NOT NULL,
    "queue" TEXT,
    "class" TEXT,
    "enabled" BOOLEAN,
    "threshold" DOUBLE PRECISION,
    "for_seconds" INTEGER,

    CONSTRAINT "rule_tuning_pkey" PRIMARY KEY ("id")
);

CREATE TABLE "spillway"."alert" (
    "id" UUID NOT NULL,
    "open_key" UUID,
    "rule" TEXT NOT NULL,
    "queue" TEXT,
    "class" TEXT,
    "state" "spillway"."alert_state" NOT NULL,
    "summary" TEXT NOT NULL,
    "cause" TEXT NOT NULL,
    "since" TIMESTAMPTZ(3) NOT NULL,
    "fired_at" TIMESTAMPTZ(3),
    "fired_with" TEXT,
    "clear_since" TIMESTAMPTZ(3),
    "resolved_at" TIMESTAMPTZ(3),
    "acknowledged_by" TEXT,
    "acknowledged_at" TIMESTAMPTZ(3),

    CONSTRAINT "alert_pkey" PRIMARY KEY ("id")
);

CREATE TABLE "spillway"."incident" (
    "thread" UUID NOT NULL,
    "id" UUID NOT NULL,
    "severity" "spillway"."severity" NOT NULL,
    "since" TIMESTAMPTZ(3) NOT NULL,
    "told_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "incident_pkey" PRIMARY KEY ("thread")
);

CREATE TABLE "spillway"."silence" (
    "id" UUID NOT NULL DEFAULT gen_random_uuid(),
    "rule" TEXT,
    "queue" TEXT,
    "class" TEXT,
    "author" TEXT NOT NULL,
    "reason" TEXT NOT NULL,
    "created_at" TIMESTAMPTZ(3) NOT NULL,
    "ends_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "silence_pkey" PRIMARY KEY ("id")
);

CREATE TABLE "spillway"."destination" (
    "id" UUID NOT NULL DEFAULT gen_random_uuid(),
    "name" TEXT NOT NULL,
    "channel" JSONB NOT NULL,
    "critical_only" BOOLEAN NOT NULL,
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT clock_timestamp(),
    "tried_at" TIMESTAMPTZ(3),
    "problem" TEXT,

    CONSTRAINT "destination_pkey" PRIMARY KEY ("id")
);

CREATE TABLE "spillway"."delivery" (
    "id" UUID NOT NULL DEFAULT gen_random_uuid(),
    "position" BIGSERIAL NOT NULL,
    "destination_id" UUID NOT NULL,
    "thread" UUID NOT NULL,
    "message" JSONB NOT NULL,
    "state" "spillway"."delivery_state" NOT NULL DEFAULT 'pending',
    "tries" INTEGER NOT NULL DEFAULT 0,
    "due_at" TIMESTAMPTZ(3) NOT NULL,
    "problem" TEXT,
    "created_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "delivery_pkey" PRIMARY KEY ("id")
);

CREATE UNIQUE INDEX "alert_open_key_key" ON "spillway"."alert"("open_key");

CREATE INDEX "alert_fired_at_idx" ON "spillway"."alert"("fired_at");

CREATE INDEX "alert_resolved_at_idx" ON "spillway"."alert"("resolved_at");

CREATE INDEX "silence_ends_at_idx" ON "spillway"."silence"("ends_at");

CREATE UNIQUE INDEX "destination_name_key" ON "spillway"."destination"("name");

CREATE UNIQUE INDEX "delivery_position_key" ON "spillway"."delivery"("position");

CREATE INDEX "delivery_state_destination_id_thread_position_idx" ON "spillway"."delivery"("state", "destination_id", "thread", "position");

CREATE INDEX "delivery_created_at_idx" ON "spillway"."delivery"("created_at");

ALTER TABLE "spillway"."delivery" ADD CONSTRAINT "delivery_destination_id_fkey" FOREIGN KEY ("destination_id") REFERENCES "spillway"."destination"("id") ON DELETE CASCADE ON UPDATE CASCADE;

INSERT INTO "spillway"."alert_clock" DEFAULT VALUES;
