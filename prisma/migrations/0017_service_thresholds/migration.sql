CREATE TABLE "ServiceThreshold" (
  "service" TEXT NOT NULL,
  "name" TEXT NOT NULL,
  "value" REAL NOT NULL,
  PRIMARY KEY ("service", "name")
);
