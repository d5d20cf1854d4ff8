-- AlterTable
ALTER TABLE "model_call" ADD COLUMN     "abandoned" BOOLEAN NOT NULL DEFAULT false;
