-- AlterTable
ALTER TABLE "Item" ADD COLUMN     "vectorHash" TEXT;

-- CreateTable
CREATE TABLE "ItemVector" (
    "number" INTEGER NOT NULL,
    "vector" REAL[],

    CONSTRAINT "ItemVector_pkey" PRIMARY KEY ("number")
);
