-- CreateTable
CREATE TABLE "CountsCheckpoint" (
    "id" SERIAL NOT NULL,
    "layout" TEXT NOT NULL,
    "lastEventNumber" BIGINT,
    "lastEventChange" BIGINT,
    "outline" TEXT,
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "CountsCheckpoint_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "CountsCheckpointChunk" (
    "checkpointId" INTEGER NOT NULL,
    "position" INTEGER NOT NULL,
    "bytes" BYTEA NOT NULL,

    CONSTRAINT "CountsCheckpointChunk_pkey" PRIMARY KEY ("checkpointId","position")
);

-- AddForeignKey
ALTER TABLE "CountsCheckpointChunk" ADD CONSTRAINT "CountsCheckpointChunk_checkpointId_fkey" FOREIGN KEY ("checkpointId") REFERENCES "CountsCheckpoint"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- Compressing these would take longer than sending them.
ALTER TABLE "CountsCheckpointChunk" ALTER bytes SET STORAGE EXTERNAL;
