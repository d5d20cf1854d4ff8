-- AlterTable
ALTER TABLE "task" ADD COLUMN     "chainLength" INTEGER NOT NULL DEFAULT 0,
ADD COLUMN     "questionedBy" TEXT;

-- CreateIndex
CREATE INDEX "task_tried" ON "task"("id") WHERE ((state = 'ready'::"TaskState") AND (("budgetUsed" > 0) OR ("fruitlessAttempts" > 0)));

-- CreateIndex
CREATE INDEX "task_pinned_waiting" ON "task"("daemonName") WHERE ((state = 'waiting'::"TaskState") AND ("daemonName" IS NOT NULL));

-- CreateIndex
CREATE INDEX "task_spawned" ON "task"("createdByAttemptId") WHERE ("createdByAttemptId" IS NOT NULL);

-- CreateIndex
CREATE INDEX "task_chained" ON "task"("chainLength") WHERE (("chainLength" > 0) AND (state <> 'done'::"TaskState") AND (state <> 'cancelled'::"TaskState"));

-- CreateIndex
CREATE INDEX "task_mirrored_open" ON "task"("sourceId") WHERE (("sourceId" IS NOT NULL) AND (state <> 'done'::"TaskState") AND (state <> 'cancelled'::"TaskState"));

-- Findings read the first ready task of each address from this, however many are queued behind it.
CREATE INDEX "task_due" ON "task"("queue", coalesce("daemonName", ''), greatest("stateSince", "notBefore"))
  WHERE state = 'ready' AND "sourceId" IS NULL;

-- Until now only the direct users of a rejected result were questioned.
WITH RECURSIVE rests (id, "rejectedId") AS (
  SELECT t.id, coalesce(
    (SELECT min(p.id) FROM dependency d JOIN task p ON p.id = d."dependsOnId" WHERE d."taskId" = t.id AND p.review = 'request_changes'),
    (SELECT data ->> 'dependencyId' FROM event WHERE "taskId" = t.id AND kind = 'task.questioned' ORDER BY id DESC LIMIT 1))
  FROM task t WHERE t.questioned
  UNION
  SELECT t.id, rests."rejectedId" FROM rests JOIN dependency d ON d."dependsOnId" = rests.id JOIN task t ON t.id = d."taskId"
  WHERE t.state = 'done' AND t.review IS DISTINCT FROM 'approve'
)
UPDATE task SET questioned = true, "questionedBy" = found."rejectedId"
FROM (SELECT id, min("rejectedId") AS "rejectedId" FROM rests GROUP BY id) found WHERE task.id = found.id;
