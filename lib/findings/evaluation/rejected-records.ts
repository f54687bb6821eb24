import type { Settings } from "@/lib/settings/settings";

/** What Sources has counted for a service, some of whose records were rejected. */
export interface RejectedRecords {
  service: string;
  /** By time of arrival, oldest first. */
  minutes: { minute: number; accepted: number; rejected: number }[];
  /** Why the latest was rejected. */
  reason: string | undefined;
}

export async function readRejectedRecords(settings: Settings): Promise<RejectedRecords[]> {
  const services = await settings.sourceMinute.groupBy({
    by: ["service"],
    where: { rejected: { gt: 0 } },
    orderBy: { service: "asc" },
  });
  const read = services.map(async ({ service }) => {
    const [minutes, sample] = await Promise.all([
      settings.sourceMinute.findMany({ where: { service }, orderBy: [{ minute: "asc" }, { format: "asc" }] }),
      settings.sourceSample.findFirst({ where: { service, verdict: "rejected" }, orderBy: { seen: "desc" } }),
    ]);
    return {
      service,
      minutes: minutes.map(({ minute, accepted, rejected }) => ({ minute: minute.getTime(), accepted, rejected })),
      reason: sample ? [sample.field, sample.reason].filter(Boolean).join(": ") : undefined,
    };
  });
  return Promise.all(read);
}
