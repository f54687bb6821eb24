CREATE TABLE "Incident" (
  "id" TEXT NOT NULL PRIMARY KEY,
  "title" TEXT NOT NULL,
  "summary" TEXT NOT NULL,
  "from" DATETIME NOT NULL,
  "to" DATETIME,
  "fixedAt" DATETIME,
  "filters" TEXT NOT NULL,
  "tz" TEXT NOT NULL,
  "by" TEXT NOT NULL,
  "createdAt" DATETIME NOT NULL DEFAULT CURRENT_TIMESTAMP,
  "editedAt" DATETIME NOT NULL DEFAULT CURRENT_TIMESTAMP
);

CREATE TABLE "IncidentNote" (
  "id" TEXT NOT NULL PRIMARY KEY,
  "incidentId" TEXT NOT NULL REFERENCES "Incident" ("id") ON DELETE CASCADE ON UPDATE CASCADE,
  "at" DATETIME NOT NULL,
  "by" TEXT NOT NULL,
  "text" TEXT NOT NULL
);
CREATE INDEX "IncidentNote_incidentId_idx" ON "IncidentNote" ("incidentId");

CREATE TABLE "IncidentRevision" (
  "id" TEXT NOT NULL PRIMARY KEY,
  "incidentId" TEXT NOT NULL REFERENCES "Incident" ("id") ON DELETE CASCADE ON UPDATE CASCADE,
  "number" INTEGER NOT NULL,
  "frozenAt" DATETIME NOT NULL,
  "by" TEXT NOT NULL,
  "turnList" TEXT NOT NULL,
  "verdict" TEXT NOT NULL,
  "report" TEXT NOT NULL,
  "figures" TEXT NOT NULL
);
CREATE UNIQUE INDEX "IncidentRevision_incidentId_number_key" ON "IncidentRevision" ("incidentId", "number");

CREATE TABLE "ShareLink" (
  "id" TEXT NOT NULL PRIMARY KEY,
  "hash" TEXT NOT NULL,
  "revisionId" TEXT NOT NULL REFERENCES "IncidentRevision" ("id") ON DELETE CASCADE ON UPDATE CASCADE,
  "label" TEXT NOT NULL,
  "by" TEXT NOT NULL,
  "createdAt" DATETIME NOT NULL DEFAULT CURRENT_TIMESTAMP,
  "expiresAt" DATETIME NOT NULL
);
CREATE UNIQUE INDEX "ShareLink_hash_key" ON "ShareLink" ("hash");
CREATE INDEX "ShareLink_revisionId_idx" ON "ShareLink" ("revisionId");
