import { format, stripVTControlCharacters } from "node:util";
import { type Logger, pino } from "pino";
import { isClientLeft } from "@/lib/store/lanes";

/** One JSON object per line, on standard output. */
export function createLog(): Logger {
  return pino({ base: null, timestamp: pino.stdTimeFunctions.isoTime, formatters: { level: (level) => ({ level }) } });
}

/** Next reports only through the console, which would break up the structured log. */
export function routeConsoleTo(log: Logger): void {
  const at =
    (level: "debug" | "warn" | "error") =>
    (...parts: unknown[]): void => {
      if (!parts.some(isClientLeft)) log[level](stripVTControlCharacters(format(...parts)).trim());
    };
  Object.assign(console, { log: at("debug"), warn: at("warn"), error: at("error") });
}
