import { useSyncExternalStore } from 'react';

/** The same as Tailwind's breakpoints. */
const widths = { sm: 640, md: 768, lg: 1024, xl: 1280 };
export type Breakpoint = keyof typeof widths;

function subscribe(listener: () => void) {
  window.addEventListener('resize', listener);
  return () => window.removeEventListener('resize', listener);
}

const widestReached = () => Object.values(widths).findLast((width) => window.innerWidth >= width) ?? 0;

/** For what CSS cannot hide: a hidden column of a table still takes room under a cell that spans it. */
export function useBreakpoints(): (breakpoint: Breakpoint) => boolean {
  const reached = useSyncExternalStore(subscribe, widestReached);
  return (breakpoint) => reached >= widths[breakpoint];
}
