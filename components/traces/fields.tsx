import { Verbatim } from '../ui/value';
import { Some } from './parts';

/** Longer than this, a value goes under its name and not beside it. */
const inlineLength = 40;

/** Named values of any number and size. */
export function Fields({ fields }: { fields: Record<string, unknown> }) {
  const texts = Object.entries(fields)
    .filter(([, value]) => value != null && !(Array.isArray(value) && value.length === 0))
    .map(([name, value]) => [name, typeof value === 'string' ? value : JSON.stringify(value)] as const);
  return (
    <div>
      <Some of={texts}>
        {([name, text]) => (
          <div key={name} className="flex flex-wrap justify-between gap-x-4 border-b py-1.5 last:border-0">
            <span className="font-mono text-xs wrap-anywhere text-faint">{name}</span>
            <div className={text.length > inlineLength ? 'w-full' : undefined}>
              <Verbatim text={text} />
            </div>
          </div>
        )}
      </Some>
    </div>
  );
}
