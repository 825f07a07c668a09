import type { NextConfig } from "next";

const config: NextConfig = {
  poweredByHeader: false,
  // `npm run check:types` does this. Doing it again would double the time of a first start.
  typescript: { ignoreBuildErrors: true },
  // Preloading every route blocks the process after Next says that it is ready. On a busy machine
  // that outlasts the database's connection timeout, and the start fails.
  experimental: { preloadEntriesOnStart: false },
  headers: () => [
    {
      source: "/:path*",
      headers: [
        { key: "X-Content-Type-Options", value: "nosniff" },
        // A status link's address is its secret.
        { key: "Referrer-Policy", value: "same-origin" },
        { key: "X-Robots-Tag", value: "noindex" },
      ],
    },
  ],
};

export default config;
