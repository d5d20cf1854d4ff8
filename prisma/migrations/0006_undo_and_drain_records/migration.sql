-- AlterTable
ALTER TABLE "action" ADD COLUMN     "partial" BOOLEAN NOT NULL DEFAULT false;

-- AlterTable
ALTER TABLE "daemon" ADD COLUMN     "drainAtStop" JSONB;

UPDATE action SET partial = true WHERE type = 'undo' AND (counts ->> 'skipped')::int > 0;

UPDATE daemon SET "drainAtStop" = jsonb_build_object('reason', coalesce("drainReason", ''), 'restart', "drainRestart")
WHERE "drainingSince" <= "stoppedAt";
