-- Its rows are rewritten every few seconds and can be read again, so they need no write-ahead log.
CREATE UNLOGGED TABLE "spillway"."queue_reading" (
    "queue" TEXT NOT NULL,
    "read_at" TIMESTAMPTZ(3) NOT NULL,
    "stored_at" TIMESTAMPTZ(3) NOT NULL,
    "conditions" JSONB NOT NULL,
    "marks" JSONB NOT NULL,
    "line" UUID[],

    CONSTRAINT "queue_reading_pkey" PRIMARY KEY ("queue")
);

-- Random ids do not compress.
ALTER TABLE "spillway"."queue_reading" ALTER COLUMN "line" SET STORAGE EXTERNAL;
