-- AlterEnum
ALTER TYPE "TargetKind" ADD VALUE 'brief';

-- CreateIndex
CREATE INDEX "spend_total_day_idx" ON "spend_total"("day") WHERE (day <> ''::text);

-- The caps over a task's calls in a queue on one day, with what has been used of each: the task's own, its ancestors',
-- their brief's and the queue's. The gateway reads them before every call. As a query they took several times longer to
-- plan than to run, and a function keeps its plan. The setting stops a plan made for empty tables from being kept.
CREATE FUNCTION caps_over(task_id text, queue_name text, today text)
RETURNS TABLE (kind text, id text, title text, day text, "maxCostUsd" float8, "maxTokens" float8, "costUsd" numeric, tokens bigint)
LANGUAGE plpgsql STABLE ROWS 2 SET enable_seqscan = off AS $$
#variable_conflict use_column
BEGIN
  RETURN QUERY
  WITH RECURSIVE line AS (
    SELECT id, title, "briefId", "maxCostUsd", "maxTokens", "createdByAttemptId" FROM task WHERE id = task_id
    UNION ALL
    SELECT parent.* FROM line, LATERAL (
      SELECT id, title, "briefId", "maxCostUsd", "maxTokens", "createdByAttemptId" FROM task
      WHERE id = (SELECT "taskId" FROM attempt WHERE id = line."createdByAttemptId") OFFSET 0) parent)
  SELECT c.*, coalesce(used."costUsd", 0), coalesce(used.tokens, 0) FROM (
    SELECT 'task' AS kind, id, title, '' AS day, "maxCostUsd", "maxTokens" FROM line
    -- An attempt can spawn a task outside its brief, so the brief is looked for in the whole line.
    UNION ALL SELECT 'brief', id, title, '', "maxCostUsd", "maxTokens" FROM brief WHERE id = (SELECT max("briefId") FROM line)
    UNION ALL SELECT 'queue', name, name, today, "maxDailyCostUsd", "maxDailyTokens" FROM queue WHERE name = queue_name
  ) c LEFT JOIN LATERAL (
    SELECT "costUsd", "inputTokens" + "outputTokens" AS tokens FROM spend_total WHERE owner = c.id AND day = c.day OFFSET 0
  ) used ON true
  WHERE coalesce(c."maxCostUsd", c."maxTokens") IS NOT NULL;
END $$;

-- The queues that have a daily cap. Where the latest day with any spend reached it, `until` is the end of that day. A
-- daily cap is never 0, so a day without spend cannot reach it. Every claim reads this, and would plan it five times.
CREATE FUNCTION capped_queues() RETURNS TABLE (name text, until timestamptz) LANGUAGE plpgsql STABLE ROWS 1 AS $$
BEGIN
  RETURN QUERY
  SELECT q.name, (
    SELECT CASE WHEN "costUsd" >= q."maxDailyCostUsd"::numeric OR "inputTokens" + "outputTokens" >= q."maxDailyTokens"
      THEN (nullif(day, '')::date + 1)::timestamp AT TIME ZONE 'UTC' END
    FROM spend_total WHERE owner = q.name ORDER BY day DESC LIMIT 1)
  FROM queue q WHERE coalesce(q."maxDailyCostUsd", q."maxDailyTokens") IS NOT NULL;
END $$;
