import { resolve } from 'node:path';
import type { ActionResult } from '../../model/action';
import { Refusal } from '../../model/errors';
import { shellWords } from '../../model/shell';
import { clip, duration } from '../../model/text';
import type { Context } from '../../platform/context';
import type { Source } from '../../platform/generated/client';
import { standingOf } from '../format';
import type { Card } from '../hermes/cards';
import { kanbanOf } from '../hermes/fixes';
import { placeOf } from '../hermes/place';
import { commandLine, type Plan, planFor, type Step, type Wish } from '../hermes/plans';
import { parseTime } from '../hermes/values';
import { lastFailureOf, versionOf } from '../hermes/state';
import { toRows, translate } from '../hermes/translate';
import { mirrorIds } from '../mirror-ids';
import { readOnlyReason } from '../read-only';
import { readCards } from './read-changes';
import { type Exit, runHermes } from './run-hermes';

export type Verdict = Pick<ActionResult, 'outcome' | 'detail'> & { version?: number };

const skipped = (detail: string): Verdict => ({ outcome: 'skipped', detail });
const failed = (detail: string): Verdict => ({ outcome: 'failed', detail });

/**
 * One action on the tasks of one live board. Each is judged by its row on the board, before the command and
 * again after it, because the mirror can be a moment behind and older builds exit 0 when they refuse.
 */
export class BoardAction {
  readonly #place;
  readonly #variables: Record<string, string>;
  /** One tick serves all the tasks. */
  #tick?: Promise<Exit>;
  #hung = false;

  constructor(
    private readonly ctx: Context,
    private readonly source: Pick<Source, 'id' | 'fault'> & { path: string },
    private readonly wish: Wish & { dryRun: boolean },
  ) {
    const { root, profiles } = (this.#place = placeOf(source.path));
    const elsewhere = root !== undefined && root !== resolve(ctx.settings.hermes.home);
    this.#variables = {
      ...(elsewhere && { HERMES_KANBAN_HOME: root }),
      ...(elsewhere && profiles && { HERMES_HOME: root }),
      HERMES_KANBAN_DB: source.path,
    };
  }

  /** `expectedVersion` is undefined where no preview was quoted. */
  async on(task: { externalId: string; state: string }, expectedVersion?: number | null): Promise<Verdict> {
    if (this.#hung) return skipped('It was not tried, because the hermes command hung on an earlier task.');
    if (this.ctx.signal.aborted) return skipped('It was not tried, because the request was broken off.');
    const card = await this.#read(task.externalId);
    if (typeof card === 'string') return failed(`Its board cannot be read, so nothing was run. ${card}`);
    if (!card) return skipped('It is no longer on the board.');
    const version = versionOf(card);
    // A tick for an earlier task may have started this one too.
    if (this.#tick && task.state !== 'running' && card.row.status === 'running')
      return { version, outcome: 'applied', detail: now(card) };
    if (expectedVersion !== undefined && expectedVersion !== version)
      return { version, ...skipped('It has changed since the preview.') };
    return { version, ...(await this.#attempt(card)) };
  }

  async #attempt(card: Card): Promise<Verdict> {
    const plan = planFor(this.#standing(card), this.wish);
    if ('why' in plan)
      return skipped(plan.byHand ? `${plan.why} To do that: ${this.#line(plan.byHand)}` : plan.why);
    const readOnly = readOnlyReason({ ...this.source, fault: null }, this.ctx.settings);
    if (readOnly) return skipped(`${readOnly} The command: ${this.#line(plan.steps)}`);
    if (this.wish.dryRun)
      return { outcome: 'applied', detail: `Runs \`${this.#line(plan.steps)}\`. ${plan.effect}` };

    let { steps } = plan;
    let exit = await (plan.move === 'dispatch' ? (this.#tick ??= this.#run(steps)) : this.#run(steps));
    if (exit.code === 2 && plan.olderSteps) exit = await this.#run((steps = plan.olderSteps));
    this.#hung = exit.timedOut;

    const ran = `Ran \`${this.#line(steps)}\`.`;
    const after = await this.#read(card.id);
    if (typeof after === 'string')
      return failed(`${ran} Its effect is unknown, since the board cannot be read. ${after}`);
    if (!after) return skipped(`${ran} The task is no longer on the board.`);
    const took = plan.move === 'dispatch' ? exit.code === 0 : tookEffect(plan, card, after);
    const complaint = took && exit.code === 0 ? '' : `${this.#complaint(exit)} `;
    // A refusal beside the wanted state means that somebody else got there first.
    const outcome = !took ? 'failed' : exit.code === 1 ? 'skipped' : 'applied';
    return { outcome, detail: `${complaint}${now(after)} ${ran}` };
  }

  /** The card, or why the board cannot be read. */
  #read(id: string): Promise<Card | string | undefined> {
    return readCards(this.source.path, [id]).then(
      ([card]) => card,
      (error: unknown) => {
        if (error instanceof Refusal) return error.message;
        throw error;
      },
    );
  }

  #standing(card: Card) {
    const [task] = toRows(translate([card], {}, mirrorIds(this.source.id))).tasks;
    const expiry = parseTime(card.row.claim_expires);
    return standingOf({ queue: '', ...task }, expiry !== null && expiry < this.ctx.clock.now());
  }

  async #run(steps: Step[]): Promise<Exit> {
    const { slug } = this.#place;
    let exit: Exit = { code: 0, timedOut: false, said: '' };
    for (const step of steps) {
      exit = await runHermes(
        this.ctx.settings,
        ['kanban', ...(slug ? ['--board', slug] : []), ...step],
        this.#variables,
      );
      if (exit.code !== 0) break;
    }
    return exit;
  }

  #line(steps: Step[]): string {
    const variables = Object.entries(this.#variables).map(
      ([name, value]) => `${name}=${shellWords([value])}`,
    );
    return commandLine(
      [...variables, kanbanOf(this.#place, this.ctx.settings.hermes.command)].join(' '),
      steps,
    );
  }

  #complaint({ code, timedOut, said }: Exit): string {
    if (timedOut) return `The command was killed after ${duration(this.ctx.settings.hermes.timeoutMs)}.`;
    const how =
      code === 0 || code === 1 ? 'Hermes refused' : `The command failed${code ? ` with exit ${code}` : ''}`;
    return said ? `${how}: ${clip(said, 500).replace(/[^.?!]$/, '$&.')}` : `${how}.`;
  }
}

const now = ({ row }: Card) =>
  `It is now ${row.status}${row.assignee ? `, assigned to ${row.assignee}` : ''}.`;

/** The dispatcher may move it on at once, so an event counts as well as the state. */
function tookEffect({ move, steps }: Plan, before: Card, after: Card): boolean {
  const known = new Set(before.events.map(({ key }) => key));
  const gained = (kind: string) => after.events.some((event) => event.kind === kind && !known.has(event.key));
  const { status, assignee } = after.row;
  const parked = status === 'blocked' || status === 'triage';
  switch (move) {
    case 'unblock':
      return gained('unblocked') || status !== before.row.status;
    case 'clear guard':
      return gained('unblocked') || (!parked && lastFailureOf(after) === null);
    case 'block':
      return gained('blocked') || parked;
    case 'reassign':
      return assignee?.toLowerCase() === steps[0]?.[2]?.toLowerCase();
    default:
      return gained('reclaimed') || status !== 'running';
  }
}
