import * as z from 'zod';

const Records = z.record(z.string(), z.record(z.string(), z.unknown()));

/** W3C PROV-JSON. Each kind of record is an object keyed by id. */
export const Prov = z
  .object({
    prefix: z.record(z.string(), z.string()),
    entity: Records,
    activity: Records,
    agent: Records,
    used: Records,
    wasGeneratedBy: Records,
    wasInvalidatedBy: Records,
    wasDerivedFrom: Records,
    wasAttributedTo: Records,
    wasAssociatedWith: Records,
    wasInformedBy: Records,
    wasStartedBy: Records,
    wasInfluencedBy: Records,
    actedOnBehalfOf: Records,
  })
  .meta({ id: 'Prov' });
export type Prov = z.infer<typeof Prov>;
