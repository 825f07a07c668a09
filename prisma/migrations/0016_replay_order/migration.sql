ALTER TABLE "spillway"."replay" ADD COLUMN     "include_worked_copies" BOOLEAN NOT NULL DEFAULT false,
ADD COLUMN     "stepped_at" TIMESTAMPTZ(3);

ALTER TABLE "spillway"."replay_member" ADD COLUMN     "fifo_key" TEXT;

CREATE TABLE "spillway"."completed_copy" (
    "id" UUID NOT NULL,
    "queue" TEXT NOT NULL,
    "made_at" TIMESTAMPTZ(6) NOT NULL,
    "source_queue" TEXT,
    "source_id" UUID,
    "digest" TEXT,

    CONSTRAINT "completed_copy_pkey" PRIMARY KEY ("id")
);

CREATE INDEX "completed_copy_made_at_idx" ON "spillway"."completed_copy"("made_at");

CREATE TABLE "spillway"."laned_queue" (
    "id" BIGSERIAL NOT NULL,
    "queue" TEXT NOT NULL,

    CONSTRAINT "laned_queue_pkey" PRIMARY KEY ("id")
);
