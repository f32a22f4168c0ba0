-- AlterTable
ALTER TABLE "ConstraintSet" ADD COLUMN     "rule" TEXT,
ADD COLUMN     "uses" TEXT[];

-- CreateTable
CREATE TABLE "HeldType" (
    "name" TEXT NOT NULL,
    "keyed" BOOLEAN NOT NULL,
    "type" TEXT NOT NULL,
    "addedIn" BIGINT NOT NULL,

    CONSTRAINT "HeldType_pkey" PRIMARY KEY ("name","keyed","type")
);

-- CreateTable
CREATE TABLE "Block" (
    "itemId" TEXT NOT NULL,
    "reason" TEXT NOT NULL,
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "Block_pkey" PRIMARY KEY ("itemId")
);

-- CreateTable
CREATE TABLE "SetRevision" (
    "setId" TEXT NOT NULL,
    "version" INTEGER NOT NULL,
    "catalogVersion" BIGINT NOT NULL,
    "description" TEXT,
    "rule" TEXT,
    "uses" TEXT[],
    "enforced" BOOLEAN NOT NULL,
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "SetRevision_pkey" PRIMARY KEY ("setId","version")
);

-- CreateIndex
CREATE INDEX "HeldType_addedIn_idx" ON "HeldType"("addedIn");

-- AddForeignKey
ALTER TABLE "SetRevision" ADD CONSTRAINT "SetRevision_setId_fkey" FOREIGN KEY ("setId") REFERENCES "ConstraintSet"("id") ON DELETE CASCADE ON UPDATE CASCADE;
