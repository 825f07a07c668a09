CREATE TYPE "spillway"."shed_rule" AS ENUM ('ladder', 'admission');

ALTER TABLE "spillway"."control" ADD COLUMN     "lifted_by" TEXT,
ADD COLUMN     "rule" "spillway"."shed_rule";

CREATE TABLE "spillway"."hold" (
    "stamp" TIMESTAMPTZ(6) NOT NULL,
    "control_id" UUID NOT NULL,

    CONSTRAINT "hold_pkey" PRIMARY KEY ("stamp")
);

CREATE TABLE "spillway"."release" (
    "queue" TEXT NOT NULL,
    "used_until" DOUBLE PRECISION NOT NULL,

    CONSTRAINT "release_pkey" PRIMARY KEY ("queue")
);

CREATE TABLE "spillway"."ladder_clock" (
    "id" INTEGER NOT NULL DEFAULT 1,
    "standing" TEXT,
    "since" TIMESTAMPTZ(3),
    "checked_at" TIMESTAMPTZ(3),

    CONSTRAINT "ladder_clock_pkey" PRIMARY KEY ("id")
);

CREATE INDEX "hold_control_id_idx" ON "spillway"."hold"("control_id");

ALTER TABLE "spillway"."hold" ADD CONSTRAINT "hold_control_id_fkey" FOREIGN KEY ("control_id") REFERENCES "spillway"."control"("id") ON DELETE CASCADE ON UPDATE CASCADE;

INSERT INTO "spillway"."ladder_clock" DEFAULT VALUES;
