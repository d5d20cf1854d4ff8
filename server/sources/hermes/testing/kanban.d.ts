/** As much of `kanban.js` as the benchmark uses. */
interface Kanban {
  path: string;
  transaction: (work: () => void) => void;
  add: (id: string, columns?: Record<string, string>) => Kanban;
  claim: (id: string) => Kanban;
  crash: (id: string) => Kanban;
  complete: (id: string) => Kanban;
  event: (id: string, kind: string, payload?: object) => Kanban;
}

export function createKanban(path: string, mode?: 'WAL' | 'DELETE'): Kanban;
