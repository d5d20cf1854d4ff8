-- AlterTable
ALTER TABLE "span_trace" ADD COLUMN     "fileName" TEXT;

-- CreateIndex
CREATE INDEX "span_trace_receivedAt_fileName_idx" ON "span_trace"("receivedAt", "fileName") WHERE ("fileName" IS NOT NULL);

-- CreateIndex
CREATE INDEX "signal_endedAt_id_idx" ON "signal"("endedAt", "id") WHERE ("endedAt" IS NOT NULL);

-- CreateIndex
CREATE INDEX "task_to_review" ON "task"("stateSince", "id") WHERE ((state = 'done'::"TaskState") AND (review IS NULL) AND ("sourceId" IS NULL));
