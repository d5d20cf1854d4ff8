-- AlterEnum
ALTER TYPE "TargetKind" ADD VALUE 'brief';

-- CreateIndex
CREATE INDEX "spend_total_day_idx" ON "spend_total"("day") WHERE (day <> ''::text);
