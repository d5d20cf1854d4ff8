-- AlterEnum
ALTER TYPE "FeedbackKind" ADD VALUE 'wake';
ALTER TYPE "FeedbackKind" ADD VALUE 'rerun';

-- CreateTable
CREATE TABLE "finding" (
    "id" TEXT NOT NULL,
    "key" TEXT NOT NULL,
    "cause" TEXT NOT NULL,
    "severity" "Severity" NOT NULL,
    "contents" JSONB NOT NULL,
    "storedAt" TIMESTAMPTZ(3),
    "stopped" INTEGER NOT NULL,
    "peak" INTEGER NOT NULL,
    "memberIds" TEXT[],
    "openedAt" TIMESTAMPTZ(3) NOT NULL,
    "clearedAt" TIMESTAMPTZ(3),
    "sightings" INTEGER NOT NULL,
    "criticalSightings" INTEGER NOT NULL,
    "missingSince" TIMESTAMPTZ(3),
    "fixedById" TEXT,
    "continuesAs" JSONB,

    CONSTRAINT "finding_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "finding_pass" (
    "id" INTEGER NOT NULL,
    "startedAt" TIMESTAMPTZ(3) NOT NULL,
    "storedAt" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "finding_pass_pkey" PRIMARY KEY ("id")
);

-- CreateIndex
CREATE UNIQUE INDEX "finding_open" ON "finding"("key") WHERE ("clearedAt" IS NULL);

-- CreateIndex
CREATE INDEX "finding_key_id_idx" ON "finding"("key", "id");

-- CreateIndex
CREATE INDEX "finding_clearedAt_idx" ON "finding"("clearedAt");

-- What a destination has been told is open begins the history, so that it is not announced again, and its end is. Each
-- gets an id that sorts before all later ones. A notice with no finding was a first sighting, which the next pass repeats.
DELETE FROM alert_notice WHERE finding IS NULL;

INSERT INTO finding (id, key, cause, severity, contents, stopped, peak, "memberIds", "openedAt", sightings, "criticalSightings")
SELECT 'fnd_' || lpad((row_number() OVER (ORDER BY since, key))::text, 26, '0'), key, finding ->> 'cause',
  (finding ->> 'severity')::"Severity", finding, stopped, stopped, ARRAY(SELECT jsonb_array_elements_text(finding -> 'taskIds')), since, 0, 0
FROM (
  SELECT DISTINCT ON ("findingKey") "findingKey" AS key, '{"tried": []}' || finding AS finding, (finding ->> 'since')::timestamptz AS since,
    (finding ->> 'taskCount')::int + (finding ->> 'heldUpCount')::int AS stopped
  FROM alert_notice ORDER BY "findingKey", "alertId") told;

-- AlterTable
ALTER TABLE "alert" DROP COLUMN "comparedAt";

-- AlterTable
ALTER TABLE "alert_notice" DROP COLUMN "missing",
ALTER COLUMN "finding" SET NOT NULL;
