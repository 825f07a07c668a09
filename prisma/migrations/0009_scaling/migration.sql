CREATE TABLE "spillway"."scaling" (
    "queue" TEXT NOT NULL,
    "decided_at" TIMESTAMPTZ(3) NOT NULL,
    "decision" JSONB NOT NULL,

    CONSTRAINT "scaling_pkey" PRIMARY KEY ("queue")
);
