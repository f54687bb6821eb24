import type { NextConfig } from "next";

// The build writes this again without its types, so that an installed Turnlog needs no compiler to read it.
export default {
  poweredByHeader: false,
  turbopack: { root: import.meta.dirname },
  // `npm run typecheck` does this, so that a first start need not wait for it.
  typescript: { ignoreBuildErrors: true },
  experimental: { authInterrupts: true },
} satisfies NextConfig;
