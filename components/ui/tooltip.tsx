'use client';

import { Tooltip as Radix } from 'radix-ui';
import type { ReactElement, ReactNode } from 'react';

export function Tooltip({ tip, children }: { tip: ReactNode; children: ReactElement }) {
  return (
    <Radix.Provider delayDuration={250} disableHoverableContent>
      <Radix.Root>
        <Radix.Trigger asChild>{children}</Radix.Trigger>
        {tip && (
          <Radix.Portal>
            <Radix.Content
              sideOffset={6}
              collisionPadding={8}
              className="z-50 max-w-72 rounded-md border border-edge bg-raised px-2 py-1 text-xs shadow-overlay"
            >
              {tip}
            </Radix.Content>
          </Radix.Portal>
        )}
      </Radix.Root>
    </Radix.Provider>
  );
}
