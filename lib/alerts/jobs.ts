import type { Job } from "@/lib/server/app";

export const ALERT_JOBS: readonly Job[] = [];
