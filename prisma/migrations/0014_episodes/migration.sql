CREATE TABLE "EvaluatedWeek" (
  "start" DATETIME NOT NULL PRIMARY KEY,
  "inputs" TEXT NOT NULL,
  "evaluatedAt" DATETIME NOT NULL,
  "episodes" TEXT NOT NULL,
  "runs" TEXT NOT NULL
);
