'use client';

import type { LucideIcon } from 'lucide-react';
import { DropdownMenu as Radix } from 'radix-ui';
import type { ReactElement } from 'react';
import { Keys } from './keys';

export interface MenuItem {
  label: string;
  icon?: LucideIcon;
  keys?: string;
  disabledReason?: string | undefined;
  run: () => void;
}

/** `children` is the button that opens it. */
export function Menu({ items, children }: { items: MenuItem[]; children: ReactElement }) {
  return (
    <Radix.Root modal={false}>
      <Radix.Trigger asChild>{children}</Radix.Trigger>
      <Radix.Portal>
        <Radix.Content
          align="end"
          sideOffset={4}
          collisionPadding={8}
          className="z-50 max-w-72 min-w-48 rounded-lg border border-edge bg-raised p-1 shadow-overlay outline-none"
        >
          {items.map(({ label, icon: Icon, keys, disabledReason, run }) => (
            <Radix.Item
              key={label}
              disabled={Boolean(disabledReason)}
              onSelect={run}
              className="flex cursor-pointer items-start gap-2 rounded px-2 py-1.5 outline-none data-disabled:cursor-not-allowed data-disabled:text-faint data-highlighted:bg-hover"
            >
              {Icon && <Icon className="mt-0.75 text-faint" />}
              <span className="flex-1">
                {label}
                {disabledReason && <span className="block text-xs">{disabledReason}</span>}
              </span>
              {keys && !disabledReason && <Keys keys={keys} />}
            </Radix.Item>
          ))}
        </Radix.Content>
      </Radix.Portal>
    </Radix.Root>
  );
}
