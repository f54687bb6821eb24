CREATE TABLE "Credential" (
  "id" TEXT NOT NULL PRIMARY KEY,
  "hash" TEXT NOT NULL,
  "kind" TEXT NOT NULL,
  "role" TEXT NOT NULL,
  "name" TEXT NOT NULL,
  "createdAt" DATETIME NOT NULL DEFAULT CURRENT_TIMESTAMP,
  "expiresAt" DATETIME,
  "openedBy" TEXT
);
CREATE UNIQUE INDEX "Credential_hash_key" ON "Credential" ("hash");

CREATE TABLE "Price" (
  "model" TEXT NOT NULL,
  "from" TEXT NOT NULL,
  "input" REAL NOT NULL,
  "output" REAL NOT NULL,
  "cacheRead" REAL,
  "cacheWrite" REAL,
  PRIMARY KEY ("model", "from")
);
