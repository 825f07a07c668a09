ALTER TABLE "spillway"."api_token" ADD COLUMN "classes" TEXT[] DEFAULT ARRAY[]::TEXT[];

ALTER TABLE "spillway"."user" ADD COLUMN "classes" TEXT[] DEFAULT ARRAY[]::TEXT[],
ADD COLUMN "issuer" TEXT,
ADD COLUMN "subject" TEXT,
ADD COLUMN "kept_session" TEXT,
ALTER COLUMN "password_hash" DROP NOT NULL;

UPDATE "spillway"."user" SET "issuer" = 'spillway', "subject" = "email";

ALTER TABLE "spillway"."user" ALTER COLUMN "issuer" SET NOT NULL,
ALTER COLUMN "subject" SET NOT NULL;

DROP INDEX "spillway"."user_email_key";

CREATE UNIQUE INDEX "user_issuer_subject_key" ON "spillway"."user"("issuer", "subject");
