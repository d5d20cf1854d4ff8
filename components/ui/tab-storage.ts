/** Holds what the browser would not store, because its storage is full or switched off. That lasts until a reload. */
const unstored = new Map<string, unknown>();

/** Values that outlast a reload, and go when the tab is closed. */
export const tabStorage = {
  get<Value>(name: string): Value | undefined {
    if (unstored.has(name)) return unstored.get(name) as Value | undefined;
    try {
      return (JSON.parse(sessionStorage.getItem(name) ?? 'null') as Value | null) ?? undefined;
    } catch {
      return undefined;
    }
  },

  set(name: string, value: unknown): void {
    try {
      // Removed first, so that an older value does not come back after a reload if this one does not fit.
      sessionStorage.removeItem(name);
      if (value !== undefined) sessionStorage.setItem(name, JSON.stringify(value));
      unstored.delete(name);
    } catch {
      unstored.set(name, value);
    }
  },

  clear(): void {
    unstored.clear();
    try {
      sessionStorage.clear();
    } catch {
      // Storage that is switched off holds nothing.
    }
  },
};
