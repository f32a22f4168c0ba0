-- Brings the rows of format 3 to format 4. Restoring an older export runs this too. The sums are
-- made afterwards, by the ledger, from the pages that are not counted yet.

-- Each change to a placement's arms began a phase.
INSERT INTO "Phase" ("placementId", version, arms, "startedAt", "endedAt")
SELECT "placementId", version, arms, "startedAt", lead("startedAt") OVER (PARTITION BY "placementId" ORDER BY version)
FROM (
  SELECT "placementId", changes.version,
    to_jsonb(ARRAY(
      SELECT jsonb_build_object('name', arm->'name', 'weight', arm->'weight')
      FROM jsonb_array_elements(arms) arm WHERE (arm->>'weight')::float8 > 0)) AS arms,
    CASE WHEN changes.version = max(changes.version) OVER (PARTITION BY "placementId") THEN "armsSince"
      ELSE least("createdAt", "armsSince") END AS "startedAt"
  FROM (
    SELECT *, definition->'arms' AS arms,
      lag(definition->'arms', 1, 'false') OVER (PARTITION BY "placementId" ORDER BY version) AS "armsBefore"
    FROM "PlacementRevision") changes
  JOIN "Placement" ON id = "placementId"
  WHERE arms IS DISTINCT FROM "armsBefore") phases
ORDER BY "placementId", version;

UPDATE "PlacementRequest" request SET "phaseId" = (
  SELECT coalesce(max(id) FILTER (WHERE "startedAt" <= request."createdAt"), min(id))
  FROM "Phase" WHERE "placementId" = request."placementId");

-- The ledger credits a page with its stored events. Of those that have expired, only these counts are left.
UPDATE "PlacementRequest" SET clicks = gone.clicks, conversions = gone.conversions
FROM (
  SELECT "requestId", coalesce(sum(count) FILTER (WHERE outcome = 'CLICK'), 0) AS clicks,
    coalesce(sum(count) FILTER (WHERE outcome = 'CONVERSION'), 0) AS conversions
  FROM (
    SELECT "requestId", "Response".count - coalesce(stored.count, 0) AS count,
      coalesce("countsAs", CASE WHEN lower(type) = 'purchase' THEN 'CONVERSION'
        WHEN lower(type) IN ('dislike', 'impression', 'remove_from_cart', 'refund') THEN 'NOTHING' ELSE 'CLICK' END) AS outcome
    FROM "Response" LEFT JOIN "EventType" ON name = type
    LEFT JOIN (SELECT "requestId", type, count(*) FROM "Event" WHERE "requestId" IS NOT NULL GROUP BY 1, 2) stored
      USING ("requestId", type)) responses
  WHERE count > 0 GROUP BY 1) gone
WHERE id = gone."requestId";

INSERT INTO "Unbooked" ("userId", "orderId", since)
SELECT "userId", CASE WHEN "userId" IS NULL THEN "orderId" END, min("occurredAt") FROM "Event"
WHERE "requestId" IN (SELECT id FROM "PlacementRequest") GROUP BY 1, 2;

DROP TABLE "Response";
ALTER TABLE "Placement" DROP COLUMN "armsSince";
UPDATE "Store" SET "formatVersion" = 4;
