import { parseExact } from '@/server/model/json';
import { Field, Textarea } from './field';

/** Text that starts like JSON must parse as JSON, so that a typo is not sent on as a plain message. */
export function readPayload(typed: string): unknown {
  const text = typed.trim();
  if (!/^[[{]/.test(text)) return text ? { message: text } : undefined;
  try {
    return parseExact(text, 'payload');
  } catch (cause) {
    if (!(cause instanceof SyntaxError)) throw cause;
    throw new Error(`The payload is not valid JSON: ${cause.message}`, { cause });
  }
}

export function PayloadField({ value, onChange }: { value: string; onChange: (value: string) => void }) {
  return (
    <Field
      label="Payload"
      hint="Optional. A JSON object or array, or plain text, which is sent as its message."
    >
      <Textarea
        rows={3}
        className="font-mono text-xs"
        value={value}
        onChange={(event) => onChange(event.target.value)}
      />
    </Field>
  );
}
