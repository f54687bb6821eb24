import type { NextConfig } from "next";

const config: NextConfig = {
  poweredByHeader: false,
  serverExternalPackages: ["@pydantic/genai-prices"],
  turbopack: { root: import.meta.dirname },
  // `npm run typecheck` does this, so that a first start need not wait for it.
  typescript: { ignoreBuildErrors: true },
  experimental: { authInterrupts: true },
};

export default config;
