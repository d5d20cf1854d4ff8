ALTER TABLE "attempt" ADD COLUMN "abortSent" BOOLEAN NOT NULL DEFAULT false;

ALTER TABLE "task" ADD COLUMN "stoppingAttemptId" TEXT, ADD COLUMN "stoppingUntil" TIMESTAMPTZ(3);
CREATE INDEX "task_stopping" ON "task"("stoppingAttemptId") WHERE ("stoppingAttemptId" IS NOT NULL);
ALTER TABLE task ADD CONSTRAINT task_stopping_is_whole CHECK (("stoppingAttemptId" IS NULL) = ("stoppingUntil" IS NULL));

ALTER TABLE "feedback" ADD COLUMN "question" TEXT;

-- An answer that is already stored gets the question on which its task was last blocked before it.
UPDATE feedback f SET question = (
  SELECT CASE WHEN data ->> 'cause' = 'question' THEN data ->> 'reason' END FROM event
  WHERE "taskId" = f."taskId" AND kind = 'task.blocked' AND at <= f."createdAt" ORDER BY id DESC LIMIT 1
) WHERE kind = 'unblock';
