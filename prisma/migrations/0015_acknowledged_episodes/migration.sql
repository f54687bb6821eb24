ALTER TABLE "FindingAction" ADD COLUMN "episodeAt" DATETIME;
