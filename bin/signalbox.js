#!/usr/bin/env node
import { existsSync } from 'node:fs';

const program = new URL('../dist/cli.js', import.meta.url);
if (!existsSync(program)) {
  console.error('signalbox: This checkout is not built yet. Run "npm run build" in it.');
  process.exit(1);
}
await import(program.href);
