import type { ActionDraft, TargetKind } from '../../model/action';
import type { Advice } from '../../model/finding';
import { groupBy } from '../../platform/group';
import type { SignalRow } from './open-work';
import type { OpenTask, Snapshot } from './snapshot';

export interface Proposal {
  label: string;
  /** Applies to all of the finding's members of this kind. */
  on?: TargetKind;
  action: ActionDraft;
  needsAnswer?: boolean;
}

/** What a rule says of one root cause. */
export interface Root {
  /** Tells it from the other roots of its cause, and lasts as long as it does. */
  subject: string;
  summary: string;
  /** Whatever is not a sentence is dropped, so a rule can write `condition && sentence`. */
  evidence: (string | false | null | undefined)[];
  since: Date;
  /** The tasks that it stops directly. */
  tasks: OpenTask[];
  /** The tasks that an action on it is for, if not those. */
  targets?: OpenTask[];
  signals?: SignalRow[];
  daemons?: { id: string; name: string }[];
  queues?: string[];
  burnsMoney?: boolean;
  /** The queue that a misspelt one resembles. */
  suggestion?: string;
  remedies: Proposal[];
  advice?: Advice;
}

/** `tasks` are those that no earlier rule has taken. */
export type Rule = (snapshot: Snapshot, tasks: OpenTask[]) => Root[];

export type Some<Item> = [Item, ...Item[]];

/** A rule in which the tasks of one subject share a root. A task without a subject does not fit. */
export function byTask(
  subjectOf: (task: OpenTask, snapshot: Snapshot) => string | undefined,
  describe: (
    tasks: Some<OpenTask>,
    snapshot: Snapshot,
  ) => Omit<Root, 'subject' | 'tasks' | 'since'> & { since?: Date },
): Rule {
  return (snapshot, tasks) =>
    [...groupBy(tasks, (task) => subjectOf(task, snapshot))].map(([subject, tasks]) => ({
      subject,
      tasks,
      since: earliest(tasks, (task) => task.stateSince),
      ...describe(tasks, snapshot),
    }));
}

export const earliest = <Item>([first, ...others]: Some<Item>, timeOf: (item: Item) => Date) =>
  others.reduce((time, item) => (timeOf(item) < time ? timeOf(item) : time), timeOf(first));

export const sum = <Item>(items: Item[], countOf: (item: Item) => number) =>
  items.reduce((total, item) => total + countOf(item), 0);
