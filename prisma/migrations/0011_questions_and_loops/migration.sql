-- AlterEnum
ALTER TYPE "BlockCause" ADD VALUE 'tool_loop';

-- AlterEnum
ALTER TYPE "FeedbackKind" ADD VALUE 'answer';

-- AlterTable
ALTER TABLE "attempt" ADD COLUMN     "askedMs" DOUBLE PRECISION NOT NULL DEFAULT 0,
ADD COLUMN     "askingSince" TIMESTAMPTZ(3),
ADD COLUMN     "loop" JSONB,
ADD COLUMN     "ownsSignals" BOOLEAN NOT NULL DEFAULT false,
ADD COLUMN     "recentCalls" JSONB,
ADD COLUMN     "repeatedAt" TIMESTAMPTZ(3),
ADD COLUMN     "spanRevision" INTEGER NOT NULL DEFAULT 0;

-- AlterTable
ALTER TABLE "feedback" ADD COLUMN     "answer" JSONB;

-- AlterTable
ALTER TABLE "signal" ADD COLUMN     "attemptId" TEXT,
ADD COLUMN     "toPeople" BOOLEAN NOT NULL DEFAULT false;

-- AlterTable
ALTER TABLE "span" ADD COLUMN     "revision" INTEGER NOT NULL DEFAULT 0,
ADD COLUMN     "running" BOOLEAN NOT NULL DEFAULT false,
ADD COLUMN     "senderId" TEXT;

-- AlterTable
ALTER TABLE "task" ADD COLUMN     "loopLimit" INTEGER NOT NULL DEFAULT 30;

-- CreateIndex
CREATE INDEX "signal_attemptId_idx" ON "signal"("attemptId") WHERE ("attemptId" IS NOT NULL);

-- CreateIndex
CREATE INDEX "signal_question" ON "signal"("fromTaskId") WHERE ("toPeople" AND ("endedAt" IS NULL));

ALTER TABLE signal DROP CONSTRAINT signal_has_one_address, ADD CONSTRAINT signal_has_one_address CHECK (
  num_nonnulls("toDaemonName", "toDaemonId", "toQueue", "toTaskId", nullif("toPeople", false)) = 1
);
