CREATE TABLE "Channel" (
  "id" TEXT NOT NULL PRIMARY KEY,
  "name" TEXT NOT NULL,
  "type" TEXT NOT NULL,
  "url" TEXT NOT NULL,
  "secret" TEXT,
  "filter" JSONB NOT NULL,
  "createdAt" DATETIME NOT NULL DEFAULT CURRENT_TIMESTAMP,
  "revision" INTEGER NOT NULL DEFAULT 0,
  "busyUntil" DATETIME NOT NULL DEFAULT CURRENT_TIMESTAMP,
  "remindedAt" DATETIME NOT NULL DEFAULT CURRENT_TIMESTAMP
);

CREATE TABLE "Alert" (
  "id" TEXT NOT NULL PRIMARY KEY,
  "channelId" TEXT NOT NULL REFERENCES "Channel" ("id") ON DELETE CASCADE ON UPDATE CASCADE,
  "findingIds" JSONB NOT NULL,
  "muted" BOOLEAN NOT NULL,
  "notice" TEXT NOT NULL,
  "missingSince" DATETIME
);
CREATE INDEX "Alert_channelId_idx" ON "Alert" ("channelId");

CREATE TABLE "Delivery" (
  "id" INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
  "alertId" TEXT NOT NULL,
  "channelId" TEXT NOT NULL,
  "channelName" TEXT NOT NULL,
  "channelType" TEXT NOT NULL,
  "notice" TEXT NOT NULL,
  "status" TEXT NOT NULL,
  "attempts" INTEGER NOT NULL DEFAULT 0,
  "result" TEXT,
  "createdAt" DATETIME NOT NULL,
  "dueAt" DATETIME NOT NULL,
  "deliveredAt" DATETIME
);
CREATE INDEX "Delivery_status_channelId_idx" ON "Delivery" ("status", "channelId");
CREATE INDEX "Delivery_alertId_idx" ON "Delivery" ("alertId");
CREATE INDEX "Delivery_deliveredAt_idx" ON "Delivery" ("deliveredAt");
