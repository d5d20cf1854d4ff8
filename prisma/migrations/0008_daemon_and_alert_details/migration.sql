ALTER TABLE "daemon" ADD COLUMN "signalsWaitForTask" BOOLEAN NOT NULL DEFAULT false;

CREATE INDEX "daemon_expected" ON "daemon"("id") WHERE (("lostAt" IS NULL) AND ("stoppedAt" IS NULL) AND ("sourceId" IS NULL));

ALTER TABLE "alert" ADD COLUMN "name" TEXT;
