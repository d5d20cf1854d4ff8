import * as z from 'zod';

/** What an action can act on. */
export const TargetKind = z.enum(['task', 'daemon', 'signal', 'queue', 'brief', 'finding']);
export type TargetKind = z.infer<typeof TargetKind>;

/** What a finding can have as members, and a filter can match. */
export type MemberKind = Exclude<TargetKind, 'finding'>;
