-- CreateEnum
CREATE TYPE "TroubleKind" AS ENUM ('rate_limit', 'quota', 'overload', 'key');

-- AlterTable
ALTER TABLE "model_call" ADD COLUMN     "leads" BOOLEAN NOT NULL DEFAULT false,
ADD COLUMN     "wantedAt" TIMESTAMPTZ(3);

-- CreateTable
CREATE TABLE "text_piece" (
    "taskId" TEXT NOT NULL,
    "hash" TEXT NOT NULL,
    "text" TEXT NOT NULL,

    CONSTRAINT "text_piece_pkey" PRIMARY KEY ("taskId","hash")
);

-- CreateTable
CREATE TABLE "provider_refusal" (
    "taskId" TEXT NOT NULL,
    "attemptId" TEXT NOT NULL,
    "queue" TEXT NOT NULL,
    "upstream" TEXT NOT NULL,
    "model" TEXT,
    "kind" "TroubleKind" NOT NULL,
    "error" TEXT NOT NULL,
    "reported" BOOLEAN NOT NULL,
    "since" TIMESTAMPTZ(3) NOT NULL,
    "refusedAt" TIMESTAMPTZ(3) NOT NULL,
    "stated" BOOLEAN NOT NULL,
    "retryAt" TIMESTAMPTZ(3) NOT NULL,
    "holdsUntil" TIMESTAMPTZ(3) NOT NULL,
    "shownUntil" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "provider_refusal_pkey" PRIMARY KEY ("taskId")
);

-- CreateIndex
CREATE UNIQUE INDEX "model_call_thread_attemptId_key" ON "model_call"("thread", "attemptId") WHERE (leads);

-- AddForeignKey
ALTER TABLE "text_piece" ADD CONSTRAINT "text_piece_taskId_fkey" FOREIGN KEY ("taskId") REFERENCES "task"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "provider_refusal" ADD CONSTRAINT "provider_refusal_taskId_fkey" FOREIGN KEY ("taskId") REFERENCES "task"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- The calls of attempts that are still running keep their retries.
UPDATE "model_call" SET "leads" = true
WHERE id IN (SELECT DISTINCT ON ("attemptId", "thread") id FROM "model_call" ORDER BY "attemptId", "thread", "startedAt");
