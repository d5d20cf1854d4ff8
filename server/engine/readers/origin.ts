interface Mirrored {
  sourceId: string | null;
  externalId: string | null;
  externalStatus?: string | null;
}

export const originOf = ({ sourceId, externalId, externalStatus = null }: Mirrored) =>
  sourceId === null ? null : { sourceId, id: externalId ?? '', status: externalStatus };
