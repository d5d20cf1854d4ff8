/** `danger` is only for what a person must act on. */
export type Tone = 'neutral' | 'accent' | 'ok' | 'warn' | 'danger';

export const toneText: Record<Tone, string> = {
  neutral: 'text-faint',
  accent: 'text-accent',
  ok: 'text-ok',
  warn: 'text-warn',
  danger: 'text-danger',
};

export const toneSurface: Record<Tone, string> = {
  neutral: 'bg-hover',
  accent: 'bg-accent-soft',
  ok: 'bg-ok-soft',
  warn: 'bg-warn-soft',
  danger: 'bg-danger-soft',
};
