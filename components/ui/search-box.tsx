'use client';

import clsx from 'clsx';
import { Search } from 'lucide-react';
import { useRef } from 'react';
import { limits } from '@/server/model/limits';
import { useCommands } from './commands';
import { control } from './field';
import { Keys } from './keys';

interface Props {
  label: string;
  value: string;
  onChange: (value: string) => void;
}

/** A screen's own search, which takes over the `/` key. Query with `useDebounced(value)`. */
export function SearchBox({ label, value, onChange }: Props) {
  const input = useRef<HTMLInputElement>(null);
  useCommands([{ group: 'Lists', label, keys: '/', keyOnly: true, run: () => input.current?.select() }]);

  return (
    <span className="relative flex min-w-40 flex-1 items-center sm:max-w-64">
      <Search className="pointer-events-none absolute left-2 text-faint" />
      <input
        ref={input}
        type="search"
        aria-label={label}
        placeholder={label}
        maxLength={limits.nameLength}
        value={value}
        onChange={(event) => onChange(event.target.value)}
        onKeyDown={(event) => {
          if (event.key !== 'Enter' && event.key !== 'Escape') return;
          event.preventDefault();
          event.currentTarget.blur();
        }}
        className={clsx(control, 'h-7 w-full pl-7 pointer-coarse:h-9')}
      />
      {!value && (
        <span className="pointer-events-none absolute right-1.5 flex">
          <Keys keys="/" />
        </span>
      )}
    </span>
  );
}
