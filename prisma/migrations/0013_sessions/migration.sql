CREATE TABLE "spillway"."session" (
    "id" UUID NOT NULL DEFAULT gen_random_uuid(),
    "user_id" UUID NOT NULL,
    "token_hash" TEXT NOT NULL,
    "expires_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "session_pkey" PRIMARY KEY ("id")
);

CREATE UNIQUE INDEX "session_token_hash_key" ON "spillway"."session"("token_hash");

CREATE INDEX "session_user_id_idx" ON "spillway"."session"("user_id");

ALTER TABLE "spillway"."session" ADD CONSTRAINT "session_user_id_fkey" FOREIGN KEY ("user_id") REFERENCES "spillway"."user"("id") ON DELETE CASCADE ON UPDATE CASCADE;

ALTER TABLE "spillway"."user" ADD COLUMN "suspended" BOOLEAN NOT NULL DEFAULT false;

ALTER TABLE "spillway"."api_token" ADD COLUMN "expires_at" TIMESTAMPTZ(3),
ADD COLUMN "maker_id" UUID,
ADD COLUMN "parent_id" UUID;

ALTER TABLE "spillway"."api_token" ADD CONSTRAINT "api_token_parent_id_fkey" FOREIGN KEY ("parent_id") REFERENCES "spillway"."api_token"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- An existing token has only its author's name, which is followed back through tokens and renames.
-- Names are not unique. Of several possible makers, the one with the least access is taken.
WITH RECURSIVE admin_token AS (
  SELECT name, author, created_at, false AS is_from_audit FROM spillway.api_token WHERE role = 'admin'
  UNION ALL
  SELECT target, actor, at, true FROM spillway.audit
  WHERE action = 'token.create' AND summary = 'Created with the role admin'
),
renaming AS (
  SELECT target, summary, at FROM spillway.audit WHERE action = 'user.rename'
),
authored AS (
  SELECT id, author, created_at FROM spillway.api_token
  UNION
  SELECT authored.id, parent.author, parent.created_at FROM authored, LATERAL (
    SELECT author, created_at FROM admin_token
    WHERE 'token:' || name = authored.author AND created_at < authored.created_at
    ORDER BY is_from_audit FETCH FIRST ROW WITH TIES
  ) parent
),
named AS (
  SELECT id, created_at, author AS name, created_at AS since FROM authored WHERE author NOT LIKE 'token:%'
  UNION
  SELECT named.id, named.created_at, renaming.target, renaming.at FROM named
  JOIN renaming ON renaming.at > named.since
    AND renaming.summary = 'Renamed from ' || named.name || ' by the identity provider'
),
candidate AS (
  SELECT DISTINCT ON (named.id, named.created_at) named.id, account.id AS maker_id, account.role
  FROM named
  -- An account that is newer than the token only reuses the email.
  LEFT JOIN spillway."user" account ON account.email = named.name AND account.created_at <= named.created_at
  WHERE named.name <> 'cli'
  ORDER BY named.id, named.created_at, account.role DESC NULLS LAST, account.created_at
),
maker AS (
  SELECT DISTINCT ON (id) id, maker_id FROM candidate ORDER BY id, role NULLS FIRST, maker_id
)
UPDATE spillway.api_token token SET maker_id = maker.maker_id,
  expires_at = CASE WHEN maker.maker_id IS NULL AND token.role NOT IN ('producer', 'worker')
    THEN date_trunc('second', now()) END
FROM maker WHERE maker.id = token.id;

UPDATE spillway.api_token token SET parent_id = (
  SELECT (array_agg(parent.id))[1] FROM spillway.api_token parent
  WHERE 'token:' || parent.name = token.author AND parent.role = 'admin' AND parent.created_at < token.created_at
  HAVING count(*) = 1
)
WHERE token.role NOT IN ('producer', 'worker');
