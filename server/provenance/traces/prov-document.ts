import type { Prov } from '../../model/prov';

type Fields = Record<string, unknown>;

/** What PROV-JSON calls the two ends of each relation. */
const ends = {
  used: ['activity', 'entity'],
  wasGeneratedBy: ['entity', 'activity'],
  wasInvalidatedBy: ['entity', 'activity'],
  wasDerivedFrom: ['generatedEntity', 'usedEntity'],
  wasAttributedTo: ['entity', 'agent'],
  wasAssociatedWith: ['activity', 'agent'],
  wasInformedBy: ['informed', 'informant'],
  wasStartedBy: ['activity', 'starter'],
  wasInfluencedBy: ['influencee', 'influencer'],
  actedOnBehalfOf: ['delegate', 'responsible'],
} as const;

const qualified = (name: string) => ({ $: name, type: 'prov:QUALIFIED_NAME' });
const ownFields = new Set(['label', 'value', 'startTime', 'endTime']);

/** PROV-JSON has no null, and reads an object as a typed literal and an array as several values. */
function attributesOf(fields: Fields): Fields {
  const given = Object.entries(fields).filter(([, value]) => value != null);
  return Object.fromEntries(
    given.map(([name, value]) => [
      `${ownFields.has(name) ? 'prov' : 'sb'}:${name}`,
      typeof value === 'object' ? JSON.stringify(value) : value,
    ]),
  );
}

/** Builds a PROV-JSON document. Declaring a record again adds to it. */
export class ProvDocument {
  readonly json = {
    prefix: { sb: 'urn:signalbox:' },
    ...Object.fromEntries(['entity', 'activity', 'agent', ...Object.keys(ends)].map((kind) => [kind, {}])),
  } as unknown as Prov;
  private readonly related = new Set<string>();

  /** Returns the record's qualified name. */
  declare(kind: 'entity' | 'activity' | 'agent', type: string, id: string, fields: Fields = {}): string {
    const name = `sb:${id}`;
    const typed = { 'prov:type': qualified(`sb:${type}`) };
    this.json[kind][name] = { ...typed, ...this.json[kind][name], ...attributesOf(fields) };
    return name;
  }

  relate(from: string, relation: keyof typeof ends, to: string): void {
    const statement = `${from} ${relation} ${to}`;
    if (this.related.has(statement)) return;
    this.related.add(statement);
    const [first, second] = ends[relation];
    this.json[relation][`_:r${this.related.size}`] = { [`prov:${first}`]: from, [`prov:${second}`]: to };
  }
}
