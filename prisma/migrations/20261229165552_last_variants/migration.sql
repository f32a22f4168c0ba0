-- AlterTable
ALTER TABLE "Item" ADD COLUMN     "lastVariants" INTEGER[] DEFAULT ARRAY[]::INTEGER[];
