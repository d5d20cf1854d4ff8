import type { ActionDraft } from '@/server/model/action';
import { duration } from '@/server/model/text';
import { Checkbox, Field, Select } from '../ui/field';

type Options = Pick<ActionDraft, 'deadlineMs' | 'restart'>;

const deadlinesMs = [0, 60_000, 300_000, 1_800_000, 7_200_000];

export function DrainFields({ value, onChange }: { value: Options; onChange: (change: Options) => void }) {
  return (
    <div className="space-y-2">
      <Field label="Work that it still holds">
        <Select
          value={String(value.deadlineMs ?? '')}
          options={[
            { value: '', label: 'May finish, however long that takes' },
            ...deadlinesMs.map((ms) => ({
              value: String(ms),
              label: `Goes back to its queue ${ms === 0 ? 'now' : `after ${duration(ms)}`}`,
            })),
          ]}
          onChange={(ms) => onChange({ deadlineMs: ms === '' ? undefined : Number(ms) })}
        />
      </Field>
      <Checkbox
        checked={value.restart ?? false}
        onChange={({ target }) => onChange({ restart: target.checked || undefined })}
      >
        Restart: it exits once empty, and its next generation takes work again
      </Checkbox>
    </div>
  );
}
