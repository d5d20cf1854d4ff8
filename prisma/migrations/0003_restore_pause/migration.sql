-- CreateTable
CREATE TABLE "restore_pause" (
    "id" INTEGER NOT NULL,
    "backupTakenAt" TIMESTAMPTZ(3) NOT NULL,
    "restoredAt" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "restore_pause_pkey" PRIMARY KEY ("id")
);
