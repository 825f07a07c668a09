ALTER TABLE "spillway"."dead_letter" ADD COLUMN "masked" JSONB,
ADD COLUMN "is_masked" BOOLEAN NOT NULL DEFAULT false;

CREATE INDEX "dead_letter_is_masked_idx" ON "spillway"."dead_letter"("is_masked");

ALTER TABLE "spillway"."progress" ADD COLUMN "erased_at" TIMESTAMPTZ(3);
