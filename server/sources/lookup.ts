import type { SystemLabel } from '../model/source';
import type { Advisor, LiveSystem } from './adapter';
import type { Format, MirrorFormat } from './format';
import { adapters } from './registry';

export const formats: (Format & { kind: string })[] = adapters.flatMap(({ kind, format }) =>
  format ? { ...format, kind } : [],
);

export const mirrorFormats = formats.filter(
  (format): format is MirrorFormat & { kind: string } => 'read' in format,
);

export const liveSystems = new Map(adapters.flatMap(({ kind, live }) => (live ? [[kind, live]] : [])));

export const systemLabels: SystemLabel[] = [...liveSystems].map(([kind, { label }]) => ({ kind, ...label }));

export function liveSystemOf(kind: string): LiveSystem {
  const system = liveSystems.get(kind);
  if (!system) throw new Error(`No adapter can follow a source of the kind ${kind}`);
  return system;
}

export const advisorOf = (kind: string): Advisor | undefined =>
  adapters.find((adapter) => adapter.kind === kind)?.advisor;
