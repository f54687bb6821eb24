CREATE TABLE "BilledAmount" (
  "month" TEXT NOT NULL,
  "provider" TEXT NOT NULL,
  "model" TEXT NOT NULL,
  "service" TEXT NOT NULL,
  "usd" REAL NOT NULL,
  PRIMARY KEY ("month", "provider", "model", "service")
);
