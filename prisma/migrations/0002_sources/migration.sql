CREATE TABLE "Source" (
    "service" TEXT NOT NULL PRIMARY KEY,
    "lastSeen" DATETIME NOT NULL,
    "newestTurn" DATETIME
);

CREATE TABLE "SourceMinute" (
    "service" TEXT NOT NULL,
    "minute" DATETIME NOT NULL,
    "format" TEXT NOT NULL,
    "accepted" INTEGER NOT NULL,
    "skipped" INTEGER NOT NULL,
    "rejected" INTEGER NOT NULL,
    PRIMARY KEY ("service", "minute", "format")
);

CREATE TABLE "SourceSample" (
    "service" TEXT NOT NULL,
    "kind" TEXT NOT NULL,
    "seen" DATETIME NOT NULL,
    "verdict" TEXT NOT NULL,
    "format" TEXT NOT NULL,
    "reason" TEXT NOT NULL,
    "field" TEXT,
    "keys" TEXT NOT NULL,
    PRIMARY KEY ("service", "kind")
);

CREATE TABLE "Mapping" (
    "service" TEXT NOT NULL PRIMARY KEY,
    "rules" TEXT NOT NULL
);

CREATE TABLE "FormatState" (
    "key" TEXT NOT NULL PRIMARY KEY,
    "state" TEXT NOT NULL,
    "savedAt" DATETIME NOT NULL
);
