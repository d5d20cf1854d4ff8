import { Field, Textarea } from './field';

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
