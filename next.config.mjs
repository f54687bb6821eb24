// Plain JavaScript, so that an installed Turnlog needs no compiler to read it.
/** @type {import("next").NextConfig} */
export default {
  poweredByHeader: false,
  turbopack: { root: import.meta.dirname },
  // `npm run typecheck` does this, so that a first start need not wait for it.
  typescript: { ignoreBuildErrors: true },
  experimental: { authInterrupts: true },
};
