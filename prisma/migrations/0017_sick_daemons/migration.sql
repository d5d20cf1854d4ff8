-- AlterTable
ALTER TABLE "attempt" ADD COLUMN     "excused" BOOLEAN NOT NULL DEFAULT false,
ADD COLUMN     "fault" TEXT,
ADD COLUMN     "lateAt" TIMESTAMPTZ(3);

-- AlterTable
ALTER TABLE "daemon" ADD COLUMN     "askedAt" TIMESTAMPTZ(3),
ADD COLUMN     "capacity" INTEGER;

-- AlterTable
ALTER TABLE "task" ADD COLUMN     "deaths" INTEGER NOT NULL DEFAULT 0;

-- CreateTable
CREATE TABLE "sickness" (
    "name" TEXT NOT NULL,
    "queue" TEXT NOT NULL,
    "fault" TEXT NOT NULL,
    "error" TEXT NOT NULL,
    "taskCount" INTEGER NOT NULL,
    "since" TIMESTAMPTZ(3) NOT NULL,
    "probeAt" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "sickness_pkey" PRIMARY KEY ("name","queue")
);

-- CreateIndex
CREATE INDEX "attempt_completed" ON "attempt"("queue", "endedAt") WHERE (outcome = 'completed'::"Outcome");

-- CreateIndex
CREATE INDEX "attempt_lateAt_idx" ON "attempt"("lateAt") WHERE ("lateAt" IS NOT NULL);
