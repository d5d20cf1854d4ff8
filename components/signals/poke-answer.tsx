'use client';

import { useQuery } from '@tanstack/react-query';
import * as z from 'zod';
import { isOpen } from '@/server/model/signal';
import { clip, duration } from '@/server/model/text';
import { quoted } from '@/server/model/words';
import { trpc } from '../data/trpc';
import { plainText } from '../ui/escapes';

const Report = z.object({
  running: z.array(
    z.object({ title: z.string(), startedAt: z.iso.datetime(), lastOutputAt: z.iso.datetime().nullable() }),
  ),
});

/** The default answer to a poke in words, with ages up to when it came. Undefined for a daemon's own kind of answer. */
export function describeReport(reply: unknown, answeredAt: string): string | undefined {
  const running = Report.safeParse(reply).data?.running;
  if (!running) return undefined;
  const since = (time: string) => duration(Date.parse(answeredAt) - Date.parse(time));
  const sentences = running.map(({ title, startedAt, lastOutputAt }) => {
    const output = lastOutputAt ? `its last output ${since(lastOutputAt)} before` : 'no output yet';
    return `Running ${quoted(plainText(title))} for ${since(startedAt)}, with ${output}.`;
  });
  return sentences.join(' ') || 'It is running nothing.';
}

/** Follows a poke, and shows its answer once that has come. */
export function PokeAnswer({ id }: { id: string }) {
  const { data: poke } = useQuery(trpc.signals.values.queryOptions({ id }));
  if (!poke || isOpen(poke)) return 'No answer yet.';
  if (poke.state !== 'acked' || !poke.endedAt) return 'It ended without an answer.';
  const { reply, endedAt } = poke;
  if (reply == null) return 'It answered, and said nothing.';
  const text = describeReport(reply, endedAt) ?? (typeof reply === 'string' ? reply : JSON.stringify(reply));
  return `It answered: ${plainText(clip(text))}`;
}
