import { duration, plural } from '../../../model/text';
import { quoted } from '../../../model/words';
import type {
  AdvisedSource,
  Fix,
  Judgement,
  OpenMirroredTask,
  OpenMirroredWork,
  Trouble,
} from '../../adapter';
import { hermesCommand, type Place } from '../command-line';
import type { BoardFacts } from '../facts';
import { byHand, type ByHand } from '../fixes';

export type Task = OpenMirroredTask;

/** One task by its title, and several by their number. */
export const titled = ([first, ...others]: Task[]) =>
  first && others.length === 0 ? quoted(first.title) : plural(others.length + 1, 'task');

export const oldest = (tasks: Task[]) =>
  tasks.reduce((time, { stateSince }) => (stateSince < time ? stateSince : time), new Date(8e15));

/** Builds the judgement of one board, as each step marks some of its open tasks as stuck or as fine. */
export class JudgementBuilder {
  readonly judgement: Judgement = { troubles: [], fine: new Map(), unstarted: [] };
  readonly board: BoardFacts;
  readonly place: Place;
  readonly #judged = new Set<Task>();

  constructor(
    readonly work: OpenMirroredWork,
    readonly source: AdvisedSource,
  ) {
    this.board = source.facts;
    this.place = { ...this.board, path: source.path };
  }

  /** The tasks that no step has marked yet. */
  open = () => this.work.tasks.filter((task) => !this.#judged.has(task));

  /** Long enough for the dispatcher to have acted, if it runs. */
  get graceMs(): number {
    return Math.max(this.work.thresholds.noDaemonMs, 3 * (this.board.dispatcher?.tickMs ?? 0));
  }

  /** Whether it still loops is for the general rule to say. */
  mayLoop = ({ fruitlessAttempts }: Task) => fruitlessAttempts >= this.work.thresholds.crashLoopAttempts;

  ageMs = (time: Date | number) => Math.max(0, +this.work.now - +time);
  age = (time: Date | number) => duration(Math.max(1000, this.ageMs(time)));
  hermes = (...words: string[]) => hermesCommand(this.place, words);
  byHand = (fix: ByHand): Fix => byHand(this.place, fix);

  stuck(tasks: Task[], trouble: Omit<Trouble, 'taskIds'>): void {
    for (const task of tasks) this.#judged.add(task);
    this.judgement.troubles.push({ ...trouble, taskIds: tasks.map(({ id }) => id) });
  }

  fine(task: Task, note: string, { parked = false } = {}): void {
    this.#judged.add(task);
    this.judgement.fine.set(task.id, { note, parked });
  }

  unstarted(task: Task): void {
    this.#judged.add(task);
    this.judgement.unstarted.push(task.id);
  }
}
