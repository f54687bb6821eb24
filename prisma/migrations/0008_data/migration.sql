CREATE TABLE "Retention" (
  "id" INTEGER NOT NULL PRIMARY KEY,
  "days" INTEGER,
  "changedBy" TEXT NOT NULL,
  "changedAt" DATETIME NOT NULL,
  "removedBefore" DATETIME
);

CREATE TABLE "Erasure" (
  "id" TEXT NOT NULL PRIMARY KEY,
  "digest" TEXT,
  "service" TEXT,
  "turns" REAL NOT NULL,
  "by" TEXT NOT NULL,
  "requestedAt" DATETIME NOT NULL,
  "finishedAt" DATETIME
);

CREATE TABLE "Milestone" (
  "name" TEXT NOT NULL PRIMARY KEY,
  "at" DATETIME NOT NULL
);
