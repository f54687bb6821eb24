// Bundles client/src, with the code that it shares with the tap, into one file that depends on nothing.
import { readFileSync, writeFileSync } from "node:fs";
import { waitForUpdate } from "@pydantic/genai-prices";
import { build } from "esbuild";

const CATALOGUE = "@pydantic/genai-prices";
const PARSER = "eventsource-parser";

// The catalogue is megabytes of prices, and the client needs only its providers' addresses.
const addresses = (await waitForUpdate()).map(({ id, api_pattern }) => [id, `^(?:${api_pattern})`]);
const SMALL_CATALOGUE = `
  const PROVIDERS = ${JSON.stringify(addresses)}.map(([id, pattern]) => ({ id, pattern: new RegExp(pattern) }));
  export const findProvider = ({ providerApiUrl }) => PROVIDERS.find(({ pattern }) => pattern.test(providerApiUrl));`;

/** Fails the build if shared code comes to need Node's own modules or another package. */
const onlyWebStandards = {
  name: "only-web-standards",
  setup(bundler) {
    bundler.onResolve({ filter: /^([^.@]|@[^/])/ }, ({ path, kind }) => {
      if (kind === "entry-point" || path === PARSER) return undefined;
      if (path === "node:async_hooks") return { external: true };
      if (path === CATALOGUE) return { path, namespace: "addresses" };
      return { errors: [{ text: `The client cannot depend on ${path}.` }] };
    });
    bundler.onLoad({ filter: /./, namespace: "addresses" }, () => ({ contents: SMALL_CATALOGUE }));
  },
};

await build({
  entryPoints: ["client/src/index.ts"],
  outfile: "client/dist/index.js",
  bundle: true,
  format: "esm",
  platform: "neutral",
  plugins: [onlyWebStandards],
});

const bundled = [PARSER, CATALOGUE].map(
  (name) => `\nIt includes parts of ${name}:\n\n${readFileSync(`node_modules/${name}/LICENSE`, "utf8")}`,
);
writeFileSync("client/dist/LICENSE", readFileSync("LICENSE", "utf8") + bundled.join(""));
