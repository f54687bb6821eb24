import { remembered } from "./spelling";

const DATE_SUFFIX = /[-@_](?:20\d\d-?[01]\d-?[0-3]\d)$/;

/** A model's name without letter case, `vendor/` prefix or date suffix: equal keys mean the same model. */
export const modelKey: (model: string) => string = remembered((model) =>
  model
    .slice(model.lastIndexOf("/") + 1)
    .toLowerCase()
    .replace(DATE_SUFFIX, ""),
);
