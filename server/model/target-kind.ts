import { z } from 'zod';

/** What an action can act on. */
export const TargetKind = z.enum(['task', 'daemon', 'signal', 'queue', 'brief']);
export type TargetKind = z.infer<typeof TargetKind>;
