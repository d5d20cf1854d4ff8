-- AlterTable
ALTER TABLE "source" ADD COLUMN     "foundIn" TEXT,
ADD COLUMN     "leftOut" TEXT[] DEFAULT ARRAY[]::TEXT[];
