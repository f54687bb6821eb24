import type { Job } from "@/lib/server/app";

export const DATA_JOBS: readonly Job[] = [];
