ALTER TABLE "Credential" ADD COLUMN "madeBy" TEXT;
ALTER TABLE "Invitation" ADD COLUMN "madeBy" TEXT;
ALTER TABLE "ShareLink" ADD COLUMN "report" TEXT;

CREATE TABLE "RemovedPerson" (
  "email" TEXT NOT NULL PRIMARY KEY,
  "subject" TEXT
);

CREATE TABLE "ShownRetention" (
  "viewer" TEXT NOT NULL,
  "days" INTEGER NOT NULL,
  "records" REAL NOT NULL,
  PRIMARY KEY ("viewer", "days")
);

-- Until now, only the log of changes said who made what and who was removed.
UPDATE "Credential" SET "madeBy" = (
  SELECT "who" FROM "Change"
  WHERE "what" = 'Created the ' || "role" || ' key "' || "name" || '"' || COALESCE(' for ' || "service", '')
    AND "at" >= "createdAt"
  ORDER BY "at" LIMIT 1
) WHERE "kind" = 'key';

UPDATE "Invitation" SET "madeBy" = (
  SELECT "who" FROM "Change"
  WHERE "what" IN ('Invited ' || "email" || ' as ' || "role", 'Made a new-password link for ' || "email")
  ORDER BY "at" DESC LIMIT 1
);

INSERT INTO "RemovedPerson" ("email")
SELECT DISTINCT substr("what", 9) FROM "Change"
WHERE "what" LIKE 'Removed %@%' AND "what" NOT LIKE 'Removed % %' AND substr("what", 9) NOT IN (SELECT "email" FROM "User");

DELETE FROM "Invitation" WHERE "madeBy" IN (SELECT "email" FROM "RemovedPerson");
