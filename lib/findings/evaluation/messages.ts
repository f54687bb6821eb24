import type { MessagePort, Worker } from "node:worker_threads";
import { Failure, messageOf } from "@/lib/failure";

type Message = { id: number } & ({ question: unknown } | { answer: unknown } | { error: string });

/** Lets two threads each ask the other. `answer` serves the other side's questions. */
export class Conversation<Question, Answer, OtherQuestion> {
  readonly #waiting = new Map<number, { resolve(answer: Answer): void; reject(error: Error): void }>();
  #asked = 0;

  constructor(
    private readonly port: Worker | MessagePort,
    answer: (question: OtherQuestion) => Promise<unknown>,
  ) {
    port.on("message", (message: Message) => {
      const { id } = message;
      if ("question" in message) {
        answer(message.question as OtherQuestion).then(
          (answer) => port.postMessage({ id, answer }, []),
          (error) => port.postMessage({ id, error: messageOf(error) }, []),
        );
        return;
      }
      if ("error" in message) this.#waiting.get(id)?.reject(new Failure(503, message.error));
      else this.#waiting.get(id)?.resolve(message.answer as Answer);
      this.#waiting.delete(id);
    });
  }

  ask(question: Question): Promise<Answer> {
    const id = this.#asked++;
    return new Promise((resolve, reject) => {
      this.#waiting.set(id, { resolve, reject });
      this.port.postMessage({ id, question }, []);
    });
  }

  /** The other side is gone. */
  end(reason: Error): void {
    for (const { reject } of this.#waiting.values()) reject(reason);
    this.#waiting.clear();
  }
}
