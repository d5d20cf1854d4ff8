/** @type {import('next').NextConfig} */
export default {
  poweredByHeader: false,
  // `npm run typecheck` covers the console together with the rest of the source.
  typescript: { ignoreBuildErrors: true },
  images: { unoptimized: true },
  devIndicators: false,
  // Pages render in the browser, so the server need not keep their code in memory.
  experimental: { preloadEntriesOnStart: false },
};
