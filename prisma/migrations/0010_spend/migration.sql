-- AlterEnum
ALTER TYPE "BlockCause" ADD VALUE 'spend_cap';

-- AlterTable
ALTER TABLE "brief" ADD COLUMN     "maxCostUsd" DOUBLE PRECISION,
ADD COLUMN     "maxTokens" DOUBLE PRECISION;

-- AlterTable
ALTER TABLE "queue" ADD COLUMN     "maxDailyCostUsd" DOUBLE PRECISION,
ADD COLUMN     "maxDailyTokens" DOUBLE PRECISION;

-- AlterTable
ALTER TABLE "task" ADD COLUMN     "maxCostUsd" DOUBLE PRECISION,
ADD COLUMN     "maxTokens" DOUBLE PRECISION;

-- CreateTable
CREATE TABLE "spend" (
    "id" TEXT NOT NULL,
    "at" TIMESTAMPTZ(3) NOT NULL,
    "attemptId" TEXT NOT NULL,
    "taskId" TEXT NOT NULL,
    "briefId" TEXT,
    "queue" TEXT NOT NULL,
    "turnId" TEXT,
    "upstream" TEXT,
    "model" TEXT,
    "reported" BOOLEAN NOT NULL,
    "reused" BOOLEAN NOT NULL,
    "uncounted" BOOLEAN NOT NULL,
    "failed" BOOLEAN NOT NULL,
    "inputTokens" BIGINT NOT NULL,
    "outputTokens" BIGINT NOT NULL,
    "cacheReadTokens" BIGINT,
    "cacheWriteTokens" BIGINT,
    "cacheWrite1hTokens" BIGINT,
    "otherModels" JSONB,
    "costUsd" DECIMAL(24,12),
    "unpriced" BOOLEAN NOT NULL,

    CONSTRAINT "spend_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "spend_total" (
    "owner" TEXT NOT NULL,
    "day" TEXT NOT NULL,
    "calls" INTEGER NOT NULL,
    "reusedCalls" INTEGER NOT NULL,
    "reportedCalls" INTEGER NOT NULL,
    "uncountedCalls" INTEGER NOT NULL,
    "unpricedCalls" INTEGER NOT NULL,
    "inputTokens" BIGINT NOT NULL,
    "outputTokens" BIGINT NOT NULL,
    "costUsd" DECIMAL(24,12) NOT NULL,

    CONSTRAINT "spend_total_pkey" PRIMARY KEY ("owner","day")
);

-- CreateTable
CREATE TABLE "price" (
    "model" TEXT NOT NULL,
    "input" DOUBLE PRECISION NOT NULL,
    "output" DOUBLE PRECISION NOT NULL,
    "cacheRead" DOUBLE PRECISION,
    "cacheWrite" DOUBLE PRECISION,
    "setBy" TEXT NOT NULL,
    "setAt" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "price_pkey" PRIMARY KEY ("model")
);

-- CreateIndex
CREATE INDEX "spend_attemptId_at_idx" ON "spend"("attemptId", "at");

-- CreateIndex
CREATE INDEX "spend_at_idx" ON "spend"("at");

-- CreateIndex
CREATE INDEX "spend_uncounted" ON "spend"("attemptId") WHERE (uncounted AND (NOT failed));

-- CreateIndex
CREATE INDEX "spend_unpriced" ON "spend"("model", "upstream") WHERE (unpriced AND ("cacheReadTokens" IS NOT NULL));

-- AddForeignKey
ALTER TABLE "spend" ADD CONSTRAINT "spend_attemptId_fkey" FOREIGN KEY ("attemptId") REFERENCES "attempt"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- Earlier calls through the gateway keep their tokens. How many were cached was not kept, so their cost is unknown.
INSERT INTO spend (id, at, "attemptId", "taskId", "briefId", queue, "turnId", upstream, model,
  reported, reused, uncounted, failed, "inputTokens", "outputTokens", "costUsd", unpriced)
SELECT c."spanId", c."startedAt", a.id, t.id, root."briefId", a.queue,
  (SELECT max(id) FROM turn
    WHERE "attemptId" = a.id AND "startedAt" <= c."startedAt" AND ("endedAt" <= c."startedAt") IS NOT TRUE),
  c.upstream, c.model, false, c."originalSpanId" IS NOT NULL, billed AND c."inputTokens" IS NULL, c.error IS NOT NULL,
  coalesce(c."inputTokens", 0), coalesce(c."outputTokens", 0),
  CASE WHEN NOT billed THEN 0 END, billed AND c."inputTokens" IS NOT NULL
FROM event e
  CROSS JOIN jsonb_to_record(e.data) c ("spanId" text, "attemptId" text, "originalSpanId" text, "startedAt" timestamptz,
    upstream text, path text, model text, status int, error text, "inputTokens" bigint, "outputTokens" bigint)
  CROSS JOIN LATERAL (SELECT c."originalSpanId" IS NULL AND coalesce(c.status, 0) < 400 AS billed) facts
  JOIN attempt a ON a.id = c."attemptId"
  JOIN task t ON t.id = a."taskId"
  JOIN task root ON root.id = coalesce(t."rootId", t.id)
WHERE e.kind = 'model.called' AND c.path !~ '/(models|count_tokens|input_tokens)$';

WITH RECURSIVE line ("taskId", owner) AS (
  SELECT DISTINCT "taskId", "taskId" FROM spend
  UNION ALL
  SELECT line."taskId", a."taskId" FROM line JOIN task t ON t.id = line.owner JOIN attempt a ON a.id = t."createdByAttemptId")
INSERT INTO spend_total
SELECT owner, day, count(*), count(*) FILTER (WHERE reused), 0, count(*) FILTER (WHERE uncounted),
  count(*) FILTER (WHERE unpriced), sum("inputTokens"), sum("outputTokens"), 0
FROM (
  SELECT line.owner, '' AS day, s.* FROM spend s JOIN line USING ("taskId")
  UNION ALL SELECT "briefId", '', * FROM spend WHERE "briefId" IS NOT NULL
  UNION ALL SELECT queue, to_char(at AT TIME ZONE 'UTC', 'YYYY-MM-DD'), * FROM spend
) owned GROUP BY owner, day;
