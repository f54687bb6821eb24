import type { Job } from "@/lib/server/app";

export const SOURCE_JOBS: readonly Job[] = [];
