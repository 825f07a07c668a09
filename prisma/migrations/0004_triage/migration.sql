CREATE TYPE "spillway"."note_kind" AS ENUM ('note', 'discard', 'manual', 'correction');

CREATE TYPE "spillway"."replay_state" AS ENUM ('preview', 'canary', 'running', 'halted', 'stopped', 'done');

CREATE TYPE "spillway"."member_state" AS ENUM ('pending', 'started', 'completed', 'failed', 'diverted', 'skipped');

ALTER TABLE "spillway"."dead_letter" ADD COLUMN "cause_id" UUID;

ALTER TABLE "spillway"."progress" ADD COLUMN "is_canary" BOOLEAN NOT NULL DEFAULT false;

ALTER TABLE "spillway"."replay" ADD COLUMN "canary" INTEGER NOT NULL DEFAULT 0,
    ADD COLUMN "cause_id" UUID,
    ADD COLUMN "ended_because" TEXT,
    ADD COLUMN "halt_after" INTEGER NOT NULL DEFAULT 5,
    ADD COLUMN "include_unknown" BOOLEAN NOT NULL DEFAULT false,
    ADD COLUMN "is_capped" BOOLEAN NOT NULL DEFAULT false,
    ADD COLUMN "moved_at" TIMESTAMPTZ(3) NOT NULL DEFAULT clock_timestamp(),
    ADD COLUMN "per_minute" INTEGER,
    ADD COLUMN "queues" TEXT[],
    ADD COLUMN "round" INTEGER NOT NULL DEFAULT 1,
    ADD COLUMN "state" "spillway"."replay_state" NOT NULL DEFAULT 'preview',
    ADD COLUMN "used_until" DOUBLE PRECISION NOT NULL DEFAULT 0;

ALTER TABLE "spillway"."replay_member" ADD COLUMN "ended_at" TIMESTAMPTZ(3),
    ADD COLUMN "is_canary" BOOLEAN NOT NULL DEFAULT false,
    ADD COLUMN "position" INTEGER,
    ADD COLUMN "queue" TEXT,
    ADD COLUMN "replays" INTEGER,
    ADD COLUMN "round" INTEGER,
    ADD COLUMN "started_at" TIMESTAMPTZ(3),
    ADD COLUMN "state" "spillway"."member_state";

ALTER TABLE "spillway"."rollup" ADD COLUMN "manual_usd" DECIMAL(24,12) NOT NULL DEFAULT 0;

ALTER TABLE "spillway"."usage" ADD COLUMN "manual" BOOLEAN NOT NULL DEFAULT false;

CREATE TABLE "spillway"."triage" (
    "subject_id" UUID NOT NULL,
    "owner" TEXT,
    "review_on" DATE,
    "changed_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "triage_pkey" PRIMARY KEY ("subject_id")
);

CREATE TABLE "spillway"."note" (
    "id" BIGSERIAL NOT NULL,
    "subject_id" UUID NOT NULL,
    "kind" "spillway"."note_kind" NOT NULL,
    "author" TEXT NOT NULL,
    "text" TEXT NOT NULL,
    "at" TIMESTAMPTZ(3) NOT NULL DEFAULT clock_timestamp(),
    "cost_usd" DECIMAL(24,12),
    "payload" JSONB,

    CONSTRAINT "note_pkey" PRIMARY KEY ("id")
);

CREATE INDEX "note_subject_id_id_idx" ON "spillway"."note"("subject_id", "id");

CREATE INDEX "note_at_idx" ON "spillway"."note"("at");

CREATE INDEX "dead_letter_cause_id_idx" ON "spillway"."dead_letter"("cause_id");

CREATE INDEX "replay_state_idx" ON "spillway"."replay"("state");

CREATE INDEX "replay_created_at_id_idx" ON "spillway"."replay"("created_at", "id");

CREATE INDEX "replay_member_state_replay_id_position_idx" ON "spillway"."replay_member"("state", "replay_id", "position");

-- An earlier replay started all of its members at once. Their attempts say how each went.
WITH found AS (
    SELECT member.replay_id, member.task_id, replay.created_at, task.queue, task.state, task.replays,
        dead_letter.replay_id IS NOT DISTINCT FROM member.replay_id AS is_held,
        coalesce(
            (SELECT min(attempt.replay) - 1 FROM spillway.attempt
             WHERE attempt.task_id = task.id AND attempt.replay > 0 AND attempt.started_at >= replay.created_at),
            CASE WHEN task.state = 'dead' THEN task.replays ELSE task.replays - 1 END,
            0) AS earlier_replays,
        row_number() OVER (PARTITION BY member.replay_id ORDER BY task.accepted_at, member.task_id) AS position
    FROM spillway.replay_member member
    JOIN spillway.replay ON replay.id = member.replay_id
    LEFT JOIN spillway.task ON task.id = member.task_id
    LEFT JOIN spillway.dead_letter ON dead_letter.task_id = member.task_id
)
UPDATE spillway.replay_member member SET
    queue = coalesce(found.queue, ''),
    position = found.position,
    replays = earlier_replays,
    round = CASE WHEN skipped IS NULL THEN 1 END,
    started_at = CASE WHEN skipped IS NULL THEN created_at END,
    ended_at = CASE WHEN skipped IS NULL AND NOT is_held THEN coalesce(
        (SELECT max(attempt.ended_at) FROM spillway.attempt
         WHERE attempt.task_id = member.task_id AND attempt.replay = earlier_replays + 1),
        created_at) END,
    state = CASE
        WHEN skipped IS NOT NULL THEN 'skipped'
        WHEN is_held THEN 'started'
        WHEN found.replays > earlier_replays + 1 OR found.state IN ('dead', 'discarded') THEN 'failed'
        WHEN found.state = 'completed' THEN 'completed'
        ELSE 'diverted'
    END::spillway.member_state
FROM found WHERE found.replay_id = member.replay_id AND found.task_id = member.task_id;

UPDATE spillway.replay SET
    queues = ARRAY(SELECT DISTINCT queue FROM spillway.replay_member WHERE replay_id = replay.id AND queue <> ''),
    moved_at = created_at,
    state = CASE
        WHEN EXISTS (SELECT FROM spillway.dead_letter WHERE replay_id = replay.id) THEN 'running'
        ELSE 'done'
    END::spillway.replay_state;

ALTER TABLE "spillway"."replay_member" ALTER COLUMN "position" SET NOT NULL,
    ALTER COLUMN "queue" SET NOT NULL,
    ALTER COLUMN "replays" SET NOT NULL,
    ALTER COLUMN "state" SET NOT NULL;
