-- AlterTable
ALTER TABLE "action" ADD COLUMN     "leaseExpiresAt" TIMESTAMPTZ(3);
