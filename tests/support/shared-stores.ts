import type { TestProject } from "vitest/node";
import { type StoreAddresses, startStores } from "./stores";

declare module "vitest" {
  interface ProvidedContext {
    stores: StoreAddresses | undefined;
  }
}

/** One set of servers for all the files of a test project. */
export default async function setup(project: TestProject) {
  const { addresses, close } = await startStores();
  project.provide("stores", addresses);
  return close;
}
