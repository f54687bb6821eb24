ALTER TABLE "Channel" ADD COLUMN "restsUntil" DATETIME;
ALTER TABLE "Channel" ADD COLUMN "fault" TEXT;

ALTER TABLE "Delivery" ADD COLUMN "triedAt" DATETIME;
CREATE INDEX "Delivery_channelId_triedAt_idx" ON "Delivery" ("channelId", "triedAt");
CREATE INDEX "Delivery_createdAt_idx" ON "Delivery" ("createdAt");

ALTER TABLE "Alert" DROP COLUMN "missingSince";
ALTER TABLE "Alert" ADD COLUMN "watch" TEXT;
