import { Input } from '../ui/field';

/** Undefined for no limit, and null for a text that is not one. */
export function parseLimit(text: string): number | null | undefined {
  if (text.trim() === '') return undefined;
  return /^\s*\d+\s*$/.test(text) && Number(text) > 0 ? Number(text) : null;
}

export const notALimit = 'The limit must be a whole number from 1, or empty for all.';

export function LimitField({ value, onChange }: { value: string; onChange: (text: string) => void }) {
  return (
    <label className="mr-auto flex items-center gap-2 text-muted">
      Limit to
      <Input
        inputMode="numeric"
        placeholder="all"
        maxLength={6}
        className="h-7! w-16"
        aria-invalid={parseLimit(value) === null}
        value={value}
        onChange={({ target }) => onChange(target.value)}
      />
    </label>
  );
}
