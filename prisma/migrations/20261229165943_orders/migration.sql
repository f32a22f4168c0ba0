-- DropForeignKey
ALTER TABLE "Event" DROP CONSTRAINT "Event_userId_fkey";

-- AlterTable
ALTER TABLE "Event" ADD COLUMN     "byToken" BOOLEAN NOT NULL DEFAULT false,
ADD COLUMN     "format" SMALLINT NOT NULL DEFAULT 1,
ADD COLUMN     "market" TEXT,
ADD COLUMN     "orderId" TEXT COLLATE "C",
ADD COLUMN     "quantity" DOUBLE PRECISION,
ALTER COLUMN "userId" DROP NOT NULL;

-- AlterTable
ALTER TABLE "MergedUser" ADD COLUMN     "forwards" BOOLEAN NOT NULL DEFAULT false;

-- AlterTable
ALTER TABLE "User" ADD COLUMN     "pending" BIGINT[] DEFAULT ARRAY[]::BIGINT[],
ADD COLUMN     "remembered" JSON,
ADD COLUMN     "summary" JSON;

-- CreateTable
CREATE TABLE "EventChange" (
    "version" INTEGER NOT NULL,
    "numbers" BIGINT[],

    CONSTRAINT "EventChange_pkey" PRIMARY KEY ("version")
);

-- CreateTable
CREATE TABLE "OtherEventType" (
    "name" TEXT NOT NULL,
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "OtherEventType_pkey" PRIMARY KEY ("name")
);

-- CreateTable
CREATE TABLE "ErasedEvent" (
    "hash" TEXT NOT NULL,

    CONSTRAINT "ErasedEvent_pkey" PRIMARY KEY ("hash")
);

-- CreateIndex
CREATE INDEX "Event_occurredAt_number_idx" ON "Event"("occurredAt", "number");

-- CreateIndex
CREATE UNIQUE INDEX "Event_orderId_itemId_type_userId_key" ON "Event"("orderId", "itemId", "type", "userId") NULLS NOT DISTINCT WHERE ("orderId" IS NOT NULL);

-- CreateIndex
CREATE INDEX "MergedUser_guestId_idx" ON "MergedUser"("guestId");
