CREATE TABLE "spillway"."region" (
    "name" TEXT NOT NULL,
    "database_id" UUID NOT NULL,
    "asked_at" TIMESTAMPTZ(3) NOT NULL,
    "seen_at" TIMESTAMPTZ(3) NOT NULL,
    "removed" BOOLEAN NOT NULL DEFAULT false,
    "report" JSONB NOT NULL,

    CONSTRAINT "region_pkey" PRIMARY KEY ("name")
);

CREATE TABLE "spillway"."region_link" (
    "id" INTEGER NOT NULL DEFAULT 1,
    "database_id" UUID NOT NULL,
    "name" TEXT,
    "asked_at" TIMESTAMPTZ(3) NOT NULL,
    "busy_until" TIMESTAMPTZ(3),
    "answered_at" TIMESTAMPTZ(3),
    "trouble" TEXT,
    "standing" JSONB,
    "neighbours" JSONB NOT NULL DEFAULT '[]',
    "budgets" JSONB NOT NULL DEFAULT '{}',

    CONSTRAINT "region_link_pkey" PRIMARY KEY ("id")
);
