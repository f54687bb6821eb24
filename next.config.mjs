var next_config_default = {
  poweredByHeader: false,
  turbopack: { root: import.meta.dirname },
  // `npm run typecheck` does this, so that a first start need not wait for it.
  typescript: { ignoreBuildErrors: true },
  experimental: { authInterrupts: true }
};
export {
  next_config_default as default
};
