import type { Dimension, Filters } from "@/lib/records/dimensions";
import { modelKey } from "@/lib/records/model-name";
import { fold } from "@/lib/records/spelling";
import type { BillItem } from "./bill-items";

/** A provider and a model as the logs name them. Either may be "". */
export interface Names {
  provider: string;
  model: string;
}

/** Says on whose bill, and under which of its models, logged turns belong. */
export interface Matcher {
  /** The provider as its items name it, or undefined if no bill covers such turns. */
  findProvider(logged: Names): string | undefined;
  /** The same for every spelling of one model on a provider's bill. */
  findModel(provider: string, model: string): string;
}

const pair = (provider: string, model: string): string => JSON.stringify([provider, model]);

export function matchNames(items: readonly BillItem[], logged: readonly Names[]): Matcher {
  const providers = new Map(items.map(({ provider }) => [fold(provider), provider]));
  const models = new Map<string, string>();
  for (const { provider, model, aliases } of items) {
    for (const alias of aliases) models.set(pair(provider, modelKey(alias)), modelKey(model));
  }
  for (const { provider, model, day } of items) {
    const key = pair(provider, modelKey(model));
    // An amount may have been typed in under the other name.
    if (day !== undefined || !models.has(key)) models.set(key, modelKey(model));
  }

  const findModel = (provider: string, model: string): string =>
    models.get(pair(provider, modelKey(model))) ?? modelKey(model);
  // The AI SDK adds the API to a provider's name, as in `openai.chat`.
  const findNamed = (provider: string): string | undefined =>
    providers.get(fold(provider)) ?? providers.get(fold(provider.split(".")[0] ?? ""));
  const underOpenRouter = new Set(
    logged.filter(({ provider }) => findNamed(provider) === "openrouter").map(({ model }) => modelKey(model)),
  );

  return {
    findModel,
    findProvider({ provider, model }) {
      const named = findNamed(provider);
      const billing = [...providers.values()].filter((each) => model && models.has(pair(each, modelKey(model))));
      // OpenRouter's responses name the upstream that served them, and only `maker/model` shows who billed the call.
      const isRouted = model.includes("/") && billing.includes("openrouter") && !underOpenRouter.has(modelKey(model));
      if (isRouted) return "openrouter";
      return named ?? (provider === "" && billing.length === 1 ? billing[0] : undefined);
    },
  };
}

/** The items that a filter leaves whole, and the filters that would have cut through others. */
export interface Filtered {
  items: BillItem[];
  cutBy: Dimension[];
}

/** The filters that say whose turns a bill is for. Any other but `provider` and `model` cuts through every bill. */
export const SCOPES = ["service", "env"] as const;
const NAMES = ["provider", "model"] as const;

export function passes(filters: Filters, names: Names): boolean {
  return NAMES.every((field) => filters[field]?.includes(names[field]) ?? true);
}

export function filterByScope(items: readonly BillItem[], filters: Filters): Filtered {
  const within = items.filter((item) =>
    SCOPES.every((field) => item[field] === "" || (filters[field]?.includes(item[field]) ?? true)),
  );
  const cuts = (field: Dimension, item: BillItem): boolean =>
    field === "service" || field === "env" ? item[field] === "" : field !== "provider" && field !== "model";
  const cutBy = (Object.keys(filters) as Dimension[]).filter((field) => within.some((item) => cuts(field, item)));
  return { items: within.filter((item) => !cutBy.some((field) => cuts(field, item))), cutBy };
}

/** An item stays if all the turns that it is for pass the filters on provider and model, however those spell them. */
export function filterByName(
  items: readonly BillItem[],
  filters: Filters,
  logged: readonly Names[],
  matcher: Matcher,
): Filtered {
  const byProvider = Map.groupBy(logged, (names) => matcher.findProvider(names));
  const byModel = Map.groupBy(logged, (names) => {
    const provider = matcher.findProvider(names) ?? "";
    return pair(provider, matcher.findModel(provider, names.model));
  });
  const cutBy = new Set<Dimension>();
  const kept = items.filter((item) => {
    const { provider, model } = item;
    const turns = model ? byModel.get(pair(provider, matcher.findModel(provider, model))) : byProvider.get(provider);
    const covered = turns ?? [item];
    const cutting = NAMES.filter(
      (field) =>
        filters[field] &&
        ((field === "model" && model === "") || covered.some((names) => !filters[field]?.includes(names[field]))),
    );
    if (cutting.length > 0 && [item, ...covered].some((names) => passes(filters, names))) {
      for (const field of cutting) cutBy.add(field);
    }
    return cutting.length === 0;
  });
  return { items: kept, cutBy: [...cutBy] };
}
