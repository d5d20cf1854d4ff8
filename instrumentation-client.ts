import { config } from 'zod/v4/core';

// Next runs this file first. Zod would otherwise try `eval`, which the content security policy reports.
config({ jitless: true });
