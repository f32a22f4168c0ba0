-- AlterTable
ALTER TABLE "Model" ADD COLUMN     "report" JSONB;
