import { CAP, MODELS } from "../calls";
import type { Client } from "../clients/client";
import { CONTENT, COUNTS, FAILURES } from "../gaps";
import type { Channel } from "../sender";

/** As loggers write an error: its own fields, its name and its message. */
const serialise = (error: Error) => ({ ...error, name: error.name, message: error.message });

/** The app posts what the client gave it, untouched, beside the cap. For a call that throws, it posts the error. */
export function logged(client: Client): Channel {
  return {
    title: "Every logged response",
    gaps: [
      { unknown: ["duration_ms", "ttft_ms"] },
      // The app has only an error to log.
      { kinds: [...FAILURES, "aborted"], unknown: ["id", "provider", "model", "tools_offered", ...COUNTS, ...CONTENT] },
    ],
    start: async ({ providerUrl, turnlogUrl, key, service }) => ({
      async send(call, options) {
        const labels = { request_id: call.name };
        const ending = await client(providerUrl, call, options)
          .then((response) => {
            // Some clients end an aborted stream quietly.
            options.signal.throwIfAborted();
            return { response };
          })
          .catch((error) => ({ model: MODELS[call.api].asked, error: serialise(error) }));
        const answer = await fetch(`${turnlogUrl}/api/v1/turns`, {
          method: "POST",
          headers: { authorization: `Bearer ${key}` },
          body: JSON.stringify({ service, ...labels, max_output_tokens: CAP, ...ending }),
        });
        const report = await answer.json();
        if (report.accepted !== 1 || report.warnings.length > 0) console.error(call.name, report);
        return labels;
      },
    }),
  };
}
