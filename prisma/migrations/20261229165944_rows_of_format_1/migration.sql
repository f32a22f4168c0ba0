-- Brings the rows of format 1 to format 2. Restoring an export of format 1 runs this too.

-- An event dated far ahead takes the time of the one that its user sent before it.
UPDATE "Event" ahead SET "occurredAt" = coalesce(
    (SELECT max("occurredAt") FROM "Event"
     WHERE "userId" = ahead."userId" AND "occurredAt" <= now() AND number < ahead.number),
    (SELECT min("occurredAt") FROM "Event" WHERE "userId" = ahead."userId" AND "occurredAt" <= now()),
    now())
WHERE "occurredAt" > now() + interval '15 hours';

-- No user has a summary yet. A server makes those that are needed when it starts.
UPDATE "User" SET pending = ARRAY(SELECT number FROM "Event" WHERE "userId" = "User".id ORDER BY number);

INSERT INTO "OtherEventType" (name)
SELECT DISTINCT type FROM "Event" WHERE type NOT IN
  ('view', 'impression', 'add_to_cart', 'remove_from_cart', 'wishlist', 'purchase', 'refund', 'dislike');

-- A return is neither a click nor a conversion.
UPDATE "Response" SET count = greatest(0, "Response".count - returns.count)
FROM (
  SELECT "requestId", type, count(*) FROM "Event" WHERE "requestId" IS NOT NULL AND value < 0 GROUP BY 1, 2
) returns
WHERE "Response"."requestId" = returns."requestId" AND "Response".type = returns.type;

-- A guest's ID stands for the account that has their history. Not so if it went to several, or if
-- the guest has been a user of their own again since.
WITH RECURSIVE gone AS (
  SELECT "guestId", "userId" FROM "MergedUser"
  WHERE NOT EXISTS (SELECT FROM "User" WHERE id = "guestId")
), reached AS (
  SELECT * FROM gone
  UNION SELECT reached."guestId", gone."userId" FROM reached JOIN gone ON gone."guestId" = reached."userId"
)
INSERT INTO "MergedUser" ("guestId", "userId", forwards)
SELECT "guestId", min("userId"), true FROM reached
WHERE EXISTS (SELECT FROM "User" WHERE id = "userId") GROUP BY 1 HAVING count(*) = 1
ON CONFLICT ("userId", "guestId") DO UPDATE SET forwards = true;

ALTER TABLE "Event" ALTER COLUMN "format" DROP DEFAULT;
UPDATE "Store" SET "formatVersion" = 2;
