import { readFileSync } from 'node:fs';
import { PHASE_PRODUCTION_SERVER } from 'next/constants.js';

/** @type {(phase: string) => import('next').NextConfig} */
export default (phase) => ({
  poweredByHeader: false,
  // Or Next looks for lock files in the folders above, and may put a warning among the server's JSON lines.
  outputFileTracingRoot: import.meta.dirname,
  // `npm run typecheck` covers the console together with the rest of the source.
  typescript: { ignoreBuildErrors: true },
  images: { unoptimized: true },
  devIndicators: false,
  // Pages render in the browser, so the server need not keep their code in memory.
  experimental: { preloadEntriesOnStart: false },
  // Built into the Triage page, so that a server needs no docs beside it.
  env: phase === PHASE_PRODUCTION_SERVER ? {} : { RUNBOOK: readFileSync('docs/runbook.md', 'utf8') },
});
