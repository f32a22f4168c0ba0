-- CreateTable
CREATE TABLE "Store" (
    "id" INTEGER NOT NULL,
    "formatVersion" INTEGER NOT NULL,
    "catalogVersion" BIGINT NOT NULL DEFAULT 0,
    "itemCount" INTEGER NOT NULL DEFAULT 0,
    "activeModelId" TEXT,
    "erasures" INTEGER NOT NULL DEFAULT 0,
    "adminKeyHash" TEXT,
    "signingSecret" TEXT NOT NULL,

    CONSTRAINT "Store_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Change" (
    "version" BIGINT NOT NULL,
    "itemNumbers" INTEGER[],
    "setIds" TEXT[],
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "Change_pkey" PRIMARY KEY ("version")
);

-- CreateTable
CREATE TABLE "Item" (
    "number" INTEGER NOT NULL,
    "id" TEXT NOT NULL,
    "title" TEXT,
    "description" TEXT,
    "parentNumber" INTEGER,
    "attributes" JSONB NOT NULL,
    "deleted" BOOLEAN NOT NULL DEFAULT false,
    "contentVersion" BIGINT NOT NULL,
    "createdAt" TIMESTAMPTZ(3) NOT NULL,
    "updatedAt" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "Item_pkey" PRIMARY KEY ("number")
);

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
    "parentId" TEXT,
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "Block_pkey" PRIMARY KEY ("itemId")
);

-- CreateTable
CREATE TABLE "User" (
    -- Byte order on every server, so that the same events train the same model.
    "id" TEXT COLLATE "C" NOT NULL,
    "attributes" JSONB NOT NULL DEFAULT '{}',

    CONSTRAINT "User_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Event" (
    "number" BIGSERIAL NOT NULL,
    "id" TEXT,
    "userId" TEXT COLLATE "C" NOT NULL,
    "itemId" TEXT NOT NULL,
    "type" TEXT NOT NULL,
    "rating" DOUBLE PRECISION,
    "value" DOUBLE PRECISION,
    "occurredAt" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "Event_pkey" PRIMARY KEY ("number")
);

-- CreateTable
CREATE TABLE "ConstraintSet" (
    "id" TEXT NOT NULL,
    "description" TEXT,
    "rule" TEXT,
    "uses" TEXT[],
    "enforced" BOOLEAN NOT NULL DEFAULT false,
    "version" INTEGER NOT NULL,
    "createdIn" BIGINT NOT NULL,

    CONSTRAINT "ConstraintSet_pkey" PRIMARY KEY ("id")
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

-- CreateTable
CREATE TABLE "SetEntry" (
    "number" BIGSERIAL NOT NULL,
    "setId" TEXT NOT NULL,
    "itemId" TEXT NOT NULL,
    "included" BOOLEAN NOT NULL,
    "addedIn" BIGINT NOT NULL,
    "removedIn" BIGINT,

    CONSTRAINT "SetEntry_pkey" PRIMARY KEY ("number")
);

-- CreateTable
CREATE TABLE "Model" (
    "id" TEXT NOT NULL,
    "kind" TEXT NOT NULL,
    "formatVersion" INTEGER NOT NULL,
    "settings" JSONB NOT NULL,
    "catalogVersion" BIGINT NOT NULL,
    "complete" BOOLEAN NOT NULL DEFAULT false,
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "Model_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "ModelChunk" (
    "modelId" TEXT NOT NULL,
    "position" INTEGER NOT NULL,
    "bytes" BYTEA NOT NULL,

    CONSTRAINT "ModelChunk_pkey" PRIMARY KEY ("modelId","position")
);

-- CreateIndex
CREATE UNIQUE INDEX "Store_activeModelId_key" ON "Store"("activeModelId");

-- CreateIndex
CREATE UNIQUE INDEX "Item_id_key" ON "Item"("id");

-- CreateIndex
CREATE INDEX "Item_parentNumber_idx" ON "Item"("parentNumber");

-- CreateIndex
CREATE INDEX "Item_contentVersion_number_idx" ON "Item"("contentVersion", "number");

-- CreateIndex
CREATE INDEX "HeldType_addedIn_idx" ON "HeldType"("addedIn");

-- CreateIndex
CREATE UNIQUE INDEX "Event_id_key" ON "Event"("id");

-- CreateIndex
CREATE INDEX "Event_userId_occurredAt_number_idx" ON "Event"("userId", "occurredAt", "number");

-- CreateIndex
CREATE INDEX "SetEntry_setId_itemId_idx" ON "SetEntry"("setId", "itemId");

-- CreateIndex
CREATE INDEX "SetEntry_setId_addedIn_idx" ON "SetEntry"("setId", "addedIn");

-- CreateIndex
CREATE INDEX "SetEntry_setId_removedIn_idx" ON "SetEntry"("setId", "removedIn");

-- AddForeignKey
ALTER TABLE "Store" ADD CONSTRAINT "Store_activeModelId_fkey" FOREIGN KEY ("activeModelId") REFERENCES "Model"("id") ON DELETE RESTRICT ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Event" ADD CONSTRAINT "Event_userId_fkey" FOREIGN KEY ("userId") REFERENCES "User"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "SetRevision" ADD CONSTRAINT "SetRevision_setId_fkey" FOREIGN KEY ("setId") REFERENCES "ConstraintSet"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "SetEntry" ADD CONSTRAINT "SetEntry_setId_fkey" FOREIGN KEY ("setId") REFERENCES "ConstraintSet"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "ModelChunk" ADD CONSTRAINT "ModelChunk_modelId_fkey" FOREIGN KEY ("modelId") REFERENCES "Model"("id") ON DELETE CASCADE ON UPDATE CASCADE;

INSERT INTO "Store" ("id", "formatVersion", "signingSecret")
VALUES (1, 1, gen_random_uuid()::text || gen_random_uuid()::text);
