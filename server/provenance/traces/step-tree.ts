import { addCosts } from '../../model/spend';
import type { Step, StepOf } from '../../model/step';

type Needed = 'id' | 'title' | 'startMs';
type Defaulted = Exclude<keyof Step, 'type' | Needed>;
type Draft<Type extends Step['type']> = { type: Type } & Omit<StepOf<Type>, Defaulted> &
  Partial<Pick<Step, Defaulted>>;

/** Steps as they are gathered, each naming a parent that may come later or never. */
export class StepTree {
  private readonly steps = new Map<string, Step>();
  /** Decides between siblings that start at one instant, which is common where a source keeps whole seconds. */
  private readonly ranks = new Map<string, number>();

  add<Type extends Step['type']>(draft: Draft<Type>, rank: number): void {
    const blank = { parentId: null, taskId: null, eventId: null, note: null, tokens: null, cost: null };
    const step = { ...blank, depth: 0, discarded: false, endMs: draft.startMs, ...draft };
    this.steps.set(draft.id, step as unknown as Step);
    this.rank(draft.id, rank);
  }

  rank(id: string, rank: number): void {
    this.ranks.set(id, rank);
  }

  has(id: string): boolean {
    return this.steps.has(id);
  }

  find<Type extends Step['type']>(type: Type, id: string | null): StepOf<Type> | undefined {
    const step = this.steps.get(id ?? '');
    return step?.type === type ? (step as StepOf<Type>) : undefined;
  }

  all<Type extends Step['type']>(type: Type): StepOf<Type>[] {
    return [...this.steps.values()].filter((step): step is StepOf<Type> => step.type === type);
  }

  /** Each step followed by those below it, with tokens summed upward. A chain may be deeper than the stack. */
  flatten(): Step[] {
    const rankOf = ({ id }: Step) => this.ranks.get(id) ?? 0;
    const latestFirst = [...this.steps.values()]
      .sort((a, b) => a.startMs - b.startMs || rankOf(a) - rankOf(b))
      .reverse();
    const children = new Map<string | null, Step[]>([[null, []]]);
    for (const step of latestFirst) children.set(step.id, []);
    for (const step of latestFirst) {
      if (!children.has(step.parentId)) step.parentId = null;
      children.get(step.parentId)?.push(step);
    }

    const flat: Step[] = [];
    const stack = children.get(null) ?? [];
    for (let step = stack.pop(); step; step = stack.pop()) {
      flat.push(step);
      for (const child of children.get(step.id) ?? []) {
        child.depth = step.depth + 1;
        child.discarded ||= step.discarded;
        stack.push(child);
      }
    }
    for (const step of flat.toReversed()) addTo(this.steps.get(step.parentId ?? ''), step);
    return flat;
  }
}

function addTo(parent: Step | undefined, { tokens, cost, endMs }: Step): void {
  if (!parent) return;
  if (cost) parent.cost = addCosts([parent.cost, cost]);
  if (tokens) {
    const { input, output } = parent.tokens ?? { input: 0, output: 0 };
    parent.tokens = { input: input + tokens.input, output: output + tokens.output };
  }
  // Tasks and calls record no end time, so each ends when its last child does.
  if ((parent.type === 'task' || parent.type === 'call') && parent.endMs !== null)
    parent.endMs = endMs === null ? null : Math.max(parent.endMs, endMs);
}
