import type { Draft } from "@/lib/records/fields";
import { countRetries } from "@/lib/tap/request-facts";
import { MINUTE } from "@/lib/time/units";
import type { WatchedCall } from "./watch";

/** The SDKs wait for at most a minute before they try again. */
const LONGEST_BACK_OFF = 1.5 * MINUTE;
const MOST_REMEMBERED = 1000;

/** One try at a request. */
export interface Try {
  /** How many came before it. */
  retries: number;
  /** Shared by all of them. */
  requestId: string;
  /** It was aborted by its SDK's time-out, which looks like the app's own abort. */
  isTimedOut: boolean;
  /** As they were sent. */
  turns: Draft[];
}

interface FailedTry {
  tried: Try;
  scope: object;
  size: number;
  digest: number;
  wasAborted: boolean;
  endedAt: number;
}

/** FNV-1a. It is only compared, and never leaves the process. */
function digestOf({ address, body = "" }: WatchedCall): number {
  const text = address.href + (typeof body === "string" ? body : new TextDecoder().decode(body));
  let digest = 0x811c9dc5;
  for (let index = 0; index < text.length; index++) digest = Math.imul(digest ^ text.charCodeAt(index), 0x01000193);
  return digest;
}

/** LangChain turns the SDK's retries off and makes its own, so the SDK numbers each as a first try. */
function readStatedRetries({ header }: WatchedCall): number | undefined {
  return String(header("user-agent")).includes("langchain") && !countRetries(header) ? undefined : countRetries(header);
}

function mayBeRetried({ status = 0, reply }: WatchedCall, { error, stop_reason }: Draft): boolean {
  if (status >= 300) return status >= 500 || [408, 409, 429].includes(status);
  return Boolean(error) || (stop_reason === "cancelled" && !reply?.streamed);
}

/** Ties a retry to the try before it: the same request, soon after a failure, within the same `with`. */
export class Retries {
  #failed: FailedTry[] = [];

  /** Gives this try, and the one before it if that turns out to have been a time-out. */
  place(call: WatchedCall, turn: Draft, scope: object): { tried: Try; timedOutBefore?: Try } {
    const { startedAt, endedAt } = call;
    const stated = readStatedRetries(call);
    const size = call.body?.length ?? 0;
    const wasAborted = turn.stop_reason === "cancelled";
    let digest: number | undefined;
    const getDigest = (): number => {
      digest ??= digestOf(call);
      return digest;
    };
    const index = this.#failed.findIndex(
      (failed) =>
        failed.scope === scope &&
        failed.size === size &&
        failed.endedAt <= startedAt &&
        startedAt - failed.endedAt < LONGEST_BACK_OFF &&
        (stated === undefined ? !failed.wasAborted : stated === failed.tried.retries + 1) &&
        failed.digest === getDigest(),
    );
    const [before] = index === -1 ? [] : this.#failed.splice(index, 1);

    // No SDK retries what the app aborted. So that was its time-out, and an abort of the retry is taken for one too.
    const followsTimeout = before && (before.wasAborted || before.tried.isTimedOut);
    const tried: Try = {
      retries: stated ?? (before ? before.tried.retries + 1 : 0),
      requestId: before?.tried.requestId ?? crypto.randomUUID(),
      isTimedOut: Boolean(wasAborted && !call.reply?.streamed && followsTimeout),
      turns: [],
    };
    if (call.body !== undefined && mayBeRetried(call, turn)) {
      this.#failed.push({
        tried,
        scope,
        size,
        digest: getDigest(),
        endedAt,
        wasAborted: wasAborted && !tried.isTimedOut,
      });
      if (this.#failed.length > MOST_REMEMBERED) this.#failed.shift();
    }
    return { tried, timedOutBefore: before?.wasAborted ? before.tried : undefined };
  }
}
