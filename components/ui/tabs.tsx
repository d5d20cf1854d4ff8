'use client';

import clsx from 'clsx';
import { Count } from './count';

interface Tab<Value> {
  value: Value;
  label: string;
  count?: number | undefined;
  /** Its count is of things that a person must act on. */
  urgent?: boolean;
}

interface Props<Value> {
  label: string;
  tabs: Tab<Value>[];
  value: Value;
  onChange: (value: Value) => void;
  className?: string;
}

/** Switches between views of one list. Keep `value` in the URL. */
export function Tabs<Value extends string>({ label, tabs, value, onChange, className }: Props<Value>) {
  return (
    <div role="group" aria-label={label} className={clsx('-m-1 flex gap-0.5 overflow-x-auto p-1', className)}>
      {tabs.map((tab) => (
        <button
          key={tab.value}
          type="button"
          aria-pressed={tab.value === value}
          onClick={() => onChange(tab.value)}
          className="flex h-7 shrink-0 items-center gap-1.5 rounded-md px-2.5 font-medium text-muted hover:text-ink aria-pressed:bg-hover aria-pressed:text-ink pointer-coarse:h-9"
        >
          {tab.label} <Count value={tab.count} tone={tab.urgent ? 'danger' : 'neutral'} />
        </button>
      ))}
    </div>
  );
}
