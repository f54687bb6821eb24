CREATE TABLE "Threshold" (
  "name" TEXT NOT NULL PRIMARY KEY,
  "value" REAL NOT NULL
);

CREATE TABLE "FindingAction" (
  "id" TEXT NOT NULL PRIMARY KEY,
  "findingId" TEXT NOT NULL,
  "action" TEXT NOT NULL,
  "kind" TEXT NOT NULL,
  "title" TEXT NOT NULL,
  "place" TEXT NOT NULL,
  "by" TEXT NOT NULL,
  "note" TEXT,
  "at" DATETIME NOT NULL,
  "until" DATETIME
);
CREATE INDEX "FindingAction_findingId_idx" ON "FindingAction" ("findingId");
CREATE INDEX "FindingAction_until_idx" ON "FindingAction" ("until");
