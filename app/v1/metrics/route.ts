import { refuseMetrics } from "@/lib/http/post-otlp";
import { openRoute } from "@/lib/http/route";

// It authorises by itself, since OTLP has its own form for errors.
export const POST = openRoute(refuseMetrics);
