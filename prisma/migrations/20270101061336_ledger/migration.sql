-- DropIndex
DROP INDEX "PlacementRequest_placementId_createdAt_idx";

-- DropIndex
DROP INDEX "PlacementRequest_userId_idx";

-- AlterTable
ALTER TABLE "Event" ADD COLUMN     "isLocal" BOOLEAN;

-- AlterTable
ALTER TABLE "PlacementRequest" ADD COLUMN     "clicks" INTEGER NOT NULL DEFAULT 0,
ADD COLUMN     "conversions" INTEGER NOT NULL DEFAULT 0,
ADD COLUMN     "day" INTEGER,
ADD COLUMN     "isCounted" BOOLEAN NOT NULL DEFAULT false,
ADD COLUMN     "items" INTEGER[],
ADD COLUMN     "offset" INTEGER NOT NULL DEFAULT 0,
ADD COLUMN     "phaseId" INTEGER,
ADD COLUMN     "sources" TEXT,
ALTER COLUMN "placementId" DROP NOT NULL;

-- CreateTable
CREATE TABLE "Phase" (
    "id" SERIAL NOT NULL,
    "placementId" TEXT NOT NULL,
    "version" INTEGER NOT NULL,
    "arms" JSONB NOT NULL,
    "startedAt" TIMESTAMPTZ(3) NOT NULL,
    "endedAt" TIMESTAMPTZ(3),
    "kept" TEXT,

    CONSTRAINT "Phase_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Ledger" (
    "id" INTEGER NOT NULL,
    "attributionDays" INTEGER NOT NULL DEFAULT 7,
    "timeZone" TEXT NOT NULL DEFAULT 'UTC',
    "rules" TEXT NOT NULL DEFAULT '',
    "since" TIMESTAMPTZ(3),
    "expiredBefore" TIMESTAMPTZ(3),

    CONSTRAINT "Ledger_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Unbooked" (
    "number" BIGSERIAL NOT NULL,
    "userId" TEXT,
    "orderId" TEXT,
    "since" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "Unbooked_pkey" PRIMARY KEY ("number")
);

-- CreateTable
CREATE TABLE "EarlyEvent" (
    "number" BIGINT NOT NULL,
    "requestId" TEXT NOT NULL,
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "EarlyEvent_pkey" PRIMARY KEY ("number")
);

-- CreateTable
CREATE TABLE "Credit" (
    "number" BIGINT NOT NULL,
    "userId" TEXT,
    "at" TIMESTAMPTZ(3) NOT NULL,
    "day" INTEGER NOT NULL,
    "item" INTEGER,
    "outcome" TEXT NOT NULL,
    "isPurchase" BOOLEAN NOT NULL,
    "revenue" DOUBLE PRECISION NOT NULL,
    "requestId" TEXT,
    "placementId" TEXT,
    "phaseId" INTEGER,
    "arm" TEXT,
    "position" INTEGER,
    "source" TEXT,
    "clickedAt" TIMESTAMPTZ(3),

    CONSTRAINT "Credit_pkey" PRIMARY KEY ("number")
);

-- CreateTable
CREATE TABLE "Earning" (
    "scope" TEXT NOT NULL,
    "table" TEXT NOT NULL,
    "day" INTEGER NOT NULL,
    "key" TEXT NOT NULL,
    "lists" BIGINT NOT NULL,
    "clicks" BIGINT NOT NULL,
    "conversions" BIGINT NOT NULL,
    "revenueMicros" DECIMAL(40,0) NOT NULL,

    CONSTRAINT "Earning_pkey" PRIMARY KEY ("scope","table","day","key")
);

-- CreateTable
CREATE TABLE "Participant" (
    "userId" TEXT NOT NULL,
    "phaseId" INTEGER NOT NULL,
    "arm" TEXT,
    "firstAt" TIMESTAMPTZ(3) NOT NULL,
    "lastDay" INTEGER NOT NULL,
    "days" JSON NOT NULL,

    CONSTRAINT "Participant_pkey" PRIMARY KEY ("userId","phaseId")
);

-- CreateTable
CREATE TABLE "ArmSum" (
    "phaseId" INTEGER NOT NULL,
    "arm" TEXT NOT NULL,
    "day" INTEGER NOT NULL,
    "band" INTEGER NOT NULL,
    "users" DOUBLE PRECISION NOT NULL,
    "units" DOUBLE PRECISION NOT NULL,
    "mixed" DOUBLE PRECISION NOT NULL,
    "weight" DOUBLE PRECISION NOT NULL,
    "weightSquared" DOUBLE PRECISION NOT NULL,
    "clicked" DOUBLE PRECISION NOT NULL,
    "clickedSquared" DOUBLE PRECISION NOT NULL,
    "clickedWeight" DOUBLE PRECISION NOT NULL,
    "converted" DOUBLE PRECISION NOT NULL,
    "convertedSquared" DOUBLE PRECISION NOT NULL,
    "convertedWeight" DOUBLE PRECISION NOT NULL,
    "spent" DOUBLE PRECISION NOT NULL,
    "spentSquared" DOUBLE PRECISION NOT NULL,

    CONSTRAINT "ArmSum_pkey" PRIMARY KEY ("phaseId","arm","day","band")
);

-- CreateIndex
CREATE INDEX "Phase_placementId_id_idx" ON "Phase"("placementId", "id");

-- CreateIndex
CREATE INDEX "EarlyEvent_requestId_idx" ON "EarlyEvent"("requestId");

-- CreateIndex
CREATE INDEX "Credit_userId_at_idx" ON "Credit"("userId", "at");

-- CreateIndex
CREATE INDEX "Credit_requestId_idx" ON "Credit"("requestId") WHERE ("requestId" IS NOT NULL);

-- CreateIndex
CREATE INDEX "Participant_lastDay_idx" ON "Participant"("lastDay");

-- CreateIndex
CREATE INDEX "PlacementRequest_userId_idx" ON "PlacementRequest"("userId") WHERE ("userId" IS NOT NULL);

-- CreateIndex
CREATE INDEX "PlacementRequest_uncounted_idx" ON "PlacementRequest"("createdAt", "id") WHERE (NOT "isCounted");

INSERT INTO "Ledger" (id) VALUES (1);
