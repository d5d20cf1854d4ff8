'use client';

import { CircleCheck, CircleX, TriangleAlert } from 'lucide-react';
import { Toaster } from 'sonner';

const clearOfStatusLine = { bottom: 40, right: 16, left: 16 };

/** Shows what `toast` from sonner is told. */
export function Toasts() {
  return (
    <Toaster
      offset={clearOfStatusLine}
      mobileOffset={clearOfStatusLine}
      icons={{
        success: <CircleCheck className="text-ok" />,
        warning: <TriangleAlert className="text-warn" />,
        error: <CircleX className="text-danger" />,
      }}
      toastOptions={{
        unstyled: true,
        classNames: {
          toast:
            'pointer-events-auto flex w-full items-center gap-2.5 rounded-lg border border-edge bg-raised px-3.5 py-3 font-sans text-sm shadow-overlay data-[expanded=false]:data-[front=false]:*:opacity-0',
          content: 'min-w-0 flex-1 wrap-anywhere',
          title: 'font-medium',
          description: 'line-clamp-3 text-muted!',
          actionButton: 'h-7 shrink-0 rounded-md border border-edge px-2.5 font-medium hover:bg-hover',
        },
      }}
    />
  );
}
