CREATE TABLE "spillway"."plan" (
    "id" UUID NOT NULL DEFAULT gen_random_uuid(),
    "name" TEXT NOT NULL,
    "queue" TEXT,
    "workers" INTEGER NOT NULL,
    "basis" JSONB NOT NULL,
    "question" JSONB NOT NULL,
    "owner" TEXT NOT NULL,
    "review_on" DATE NOT NULL,
    "note" TEXT,
    "author" TEXT NOT NULL,
    "saved_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "plan_pkey" PRIMARY KEY ("id")
);

CREATE UNIQUE INDEX "plan_name_key" ON "spillway"."plan"("name");
