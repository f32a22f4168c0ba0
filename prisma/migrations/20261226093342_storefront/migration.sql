-- AlterTable
ALTER TABLE "Change" ADD COLUMN     "touchesConfig" BOOLEAN NOT NULL DEFAULT false;

-- AlterTable
ALTER TABLE "Event" ADD COLUMN     "requestId" TEXT;

-- AlterTable
ALTER TABLE "SetRevision" ADD COLUMN     "author" TEXT,
ADD COLUMN     "authorKeyId" TEXT;

-- CreateTable
CREATE TABLE "EventType" (
    "name" TEXT NOT NULL,
    "weight" DOUBLE PRECISION NOT NULL,
    "hides" BOOLEAN NOT NULL,
    "lowestLiking" DOUBLE PRECISION NOT NULL,
    "countsAs" TEXT NOT NULL,

    CONSTRAINT "EventType_pkey" PRIMARY KEY ("name")
);

-- CreateTable
CREATE TABLE "Erasure" (
    "userHash" TEXT NOT NULL,
    "number" INTEGER NOT NULL,
    "erasedAt" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "Erasure_pkey" PRIMARY KEY ("userHash")
);

-- CreateTable
CREATE TABLE "MergedUser" (
    "guestId" TEXT NOT NULL,
    "userId" TEXT NOT NULL,

    CONSTRAINT "MergedUser_pkey" PRIMARY KEY ("userId","guestId")
);

-- CreateTable
CREATE TABLE "ApiKey" (
    "id" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "scopes" TEXT[],
    "hash" TEXT NOT NULL,
    "requestsPerMinute" INTEGER,
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "revokedAt" TIMESTAMPTZ(3),

    CONSTRAINT "ApiKey_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "PrivateAttribute" (
    "name" TEXT NOT NULL,

    CONSTRAINT "PrivateAttribute_pkey" PRIMARY KEY ("name")
);

-- CreateTable
CREATE TABLE "Placement" (
    "id" TEXT NOT NULL,
    "version" INTEGER NOT NULL,
    "definition" JSONB NOT NULL,
    "setIds" TEXT[],
    "modelIds" TEXT[],
    "armsSince" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "Placement_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "PlacementRevision" (
    "placementId" TEXT NOT NULL,
    "version" INTEGER NOT NULL,
    "definition" JSONB NOT NULL,
    "author" TEXT,
    "authorKeyId" TEXT,
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "PlacementRevision_pkey" PRIMARY KEY ("placementId","version")
);

-- CreateTable
CREATE TABLE "PlacementRequest" (
    "id" TEXT NOT NULL,
    "placementId" TEXT NOT NULL,
    "arm" TEXT,
    "userId" TEXT,
    "createdAt" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "PlacementRequest_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Response" (
    "requestId" TEXT NOT NULL,
    "type" TEXT NOT NULL,
    "count" INTEGER NOT NULL,
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "Response_pkey" PRIMARY KEY ("requestId","type")
);

-- CreateTable
CREATE TABLE "Traffic" (
    "minute" TIMESTAMPTZ(3) NOT NULL,
    "ms" DOUBLE PRECISION NOT NULL,
    "lists" INTEGER NOT NULL,
    "asked" INTEGER NOT NULL,
    "filled" INTEGER NOT NULL,
    "popular" INTEGER NOT NULL,

    CONSTRAINT "Traffic_pkey" PRIMARY KEY ("minute","ms")
);

-- CreateIndex
CREATE UNIQUE INDEX "ApiKey_hash_key" ON "ApiKey"("hash");

-- CreateIndex
CREATE INDEX "PlacementRequest_placementId_createdAt_idx" ON "PlacementRequest"("placementId", "createdAt");

-- CreateIndex
CREATE INDEX "PlacementRequest_createdAt_idx" ON "PlacementRequest"("createdAt");

-- CreateIndex
CREATE INDEX "PlacementRequest_userId_idx" ON "PlacementRequest"("userId");

-- CreateIndex
CREATE INDEX "Response_createdAt_idx" ON "Response"("createdAt");

-- AddForeignKey
ALTER TABLE "PlacementRevision" ADD CONSTRAINT "PlacementRevision_placementId_fkey" FOREIGN KEY ("placementId") REFERENCES "Placement"("id") ON DELETE CASCADE ON UPDATE CASCADE;
