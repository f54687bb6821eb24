import type { App } from "@/lib/server/app";
export async function fillDemo(_app: App): Promise<void> {}
