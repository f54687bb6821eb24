import type { Job } from "@/lib/server/app";

export const FINDING_JOBS: readonly Job[] = [];
