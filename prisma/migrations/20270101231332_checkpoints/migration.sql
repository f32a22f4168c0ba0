-- CreateTable
CREATE TABLE "Checkpoint" (
    "id" SERIAL NOT NULL,
    "layout" TEXT NOT NULL,
    "version" BIGINT,
    "stamp" TEXT,
    "rewordedVersion" BIGINT,
    "outline" TEXT,
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "Checkpoint_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "CheckpointChunk" (
    "checkpointId" INTEGER NOT NULL,
    "position" INTEGER NOT NULL,
    "bytes" BYTEA NOT NULL,

    CONSTRAINT "CheckpointChunk_pkey" PRIMARY KEY ("checkpointId","position")
);

-- AddForeignKey
ALTER TABLE "CheckpointChunk" ADD CONSTRAINT "CheckpointChunk_checkpointId_fkey" FOREIGN KEY ("checkpointId") REFERENCES "Checkpoint"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- Compressing these would take longer than sending them.
ALTER TABLE "CheckpointChunk" ALTER bytes SET STORAGE EXTERNAL;
ALTER TABLE "ModelChunk" ALTER bytes SET STORAGE EXTERNAL;
