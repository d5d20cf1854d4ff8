-- CreateEnum
CREATE TYPE "StoreKind" AS ENUM ('checkout', 'bare', 'folder');

-- AlterEnum
ALTER TYPE "FeedbackKind" ADD VALUE 'start_over';

-- AlterEnum
ALTER TYPE "RollbackKind" ADD VALUE 'start_over';

-- AlterTable
ALTER TABLE "daemon" ADD COLUMN     "storeId" TEXT;

-- AlterTable
ALTER TABLE "feedback" ADD COLUMN     "line" JSONB;

-- CreateTable
CREATE TABLE "store" (
    "id" TEXT NOT NULL,
    "kind" "StoreKind" NOT NULL,
    "host" TEXT,
    "path" TEXT NOT NULL,
    "project" TEXT,
    "queues" TEXT[],

    CONSTRAINT "store_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "workspace" (
    "taskId" TEXT NOT NULL,
    "storeId" TEXT,
    "branch" TEXT,
    "base" TEXT,
    "commit" TEXT,
    "attemptId" TEXT,
    "startOvers" INTEGER NOT NULL DEFAULT 0,
    "isFresh" BOOLEAN NOT NULL DEFAULT false,

    CONSTRAINT "workspace_pkey" PRIMARY KEY ("taskId")
);

-- CreateTable
CREATE TABLE "diff" (
    "attemptId" TEXT NOT NULL,
    "branch" TEXT NOT NULL,
    "base" TEXT NOT NULL,
    "commit" TEXT NOT NULL,
    "fileCount" INTEGER NOT NULL,
    "additions" INTEGER NOT NULL,
    "deletions" INTEGER NOT NULL,
    "files" JSONB NOT NULL,

    CONSTRAINT "diff_pkey" PRIMARY KEY ("attemptId")
);

-- AddForeignKey
ALTER TABLE "daemon" ADD CONSTRAINT "daemon_storeId_fkey" FOREIGN KEY ("storeId") REFERENCES "store"("id") ON DELETE SET NULL ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "workspace" ADD CONSTRAINT "workspace_taskId_fkey" FOREIGN KEY ("taskId") REFERENCES "task"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "workspace" ADD CONSTRAINT "workspace_storeId_fkey" FOREIGN KEY ("storeId") REFERENCES "store"("id") ON DELETE SET NULL ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "diff" ADD CONSTRAINT "diff_attemptId_fkey" FOREIGN KEY ("attemptId") REFERENCES "attempt"("id") ON DELETE CASCADE ON UPDATE CASCADE;
