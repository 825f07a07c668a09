ALTER TYPE "spillway"."control_kind" ADD VALUE 'override';

ALTER TABLE "spillway"."class" ADD COLUMN     "limits" JSONB NOT NULL DEFAULT '{}';

ALTER TABLE "spillway"."control" ADD COLUMN     "limit_name" TEXT,
ADD COLUMN     "pool" TEXT,
ADD COLUMN     "resource" TEXT,
ADD COLUMN     "value" DOUBLE PRECISION;

ALTER TABLE "spillway"."intake" ADD COLUMN     "urgent_at" TIMESTAMPTZ(3);

ALTER TABLE "spillway"."queue" ADD COLUMN     "limits" JSONB NOT NULL DEFAULT '{}';

CREATE TABLE "spillway"."pool" (
    "name" TEXT NOT NULL,
    "limits" JSONB NOT NULL,

    CONSTRAINT "pool_pkey" PRIMARY KEY ("name")
);

CREATE TABLE "spillway"."resource" (
    "name" TEXT NOT NULL,
    "limits" JSONB NOT NULL,

    CONSTRAINT "resource_pkey" PRIMARY KEY ("name")
);

CREATE TABLE "spillway"."policy" (
    "id" INTEGER NOT NULL DEFAULT 1,
    "version" INTEGER NOT NULL DEFAULT 1,
    "ladder" JSONB,
    "release_per_minute" INTEGER,

    CONSTRAINT "policy_pkey" PRIMARY KEY ("id")
);

CREATE TABLE "spillway"."dispatch" (
    "id" INTEGER NOT NULL DEFAULT 1,
    "state" JSONB,

    CONSTRAINT "dispatch_pkey" PRIMARY KEY ("id")
);

CREATE TABLE "spillway"."resource_use" (
    "name" TEXT NOT NULL,
    "state" JSONB,

    CONSTRAINT "resource_use_pkey" PRIMARY KEY ("name")
);

CREATE TABLE "spillway"."reservation" (
    "id" UUID NOT NULL,
    "resource" TEXT NOT NULL,
    "queue" TEXT NOT NULL,
    "class" TEXT NOT NULL,
    "engine_id" UUID NOT NULL,
    "run_started_at" TIMESTAMPTZ(3) NOT NULL,
    "reserved_at" DOUBLE PRECISION NOT NULL,
    "input_tokens" INTEGER NOT NULL,
    "output_tokens" INTEGER NOT NULL,

    CONSTRAINT "reservation_pkey" PRIMARY KEY ("id","resource")
);

CREATE INDEX "reservation_resource_idx" ON "spillway"."reservation"("resource");

CREATE INDEX "intake_urgent_at_idx" ON "spillway"."intake"("urgent_at");

INSERT INTO "spillway"."policy" DEFAULT VALUES;

INSERT INTO "spillway"."dispatch" DEFAULT VALUES;
