import { resolve } from 'node:path';
import { Refusal } from '../../model/errors';
import { shellWords } from '../../model/shell';
import { clip, duration } from '../../model/text';
import type { Clock } from '../../platform/clock';
import type { LiveSource, Plan, RequestedAction, SourceAction, SourceResult } from '../adapter';
import type { SourceFacts } from '../mirror';
import { mirrorIds } from '../mirror-ids';
import { keepRefusal } from '../source-file';
import type { Card } from './cards';
import { commandLine, kanbanArguments, kanbanCommand, type Step } from './command-line';
import { layoutOf } from './layout';
import { readCards } from './read-changes';
import { type Recipe, recipeFor, toKanbanTask } from './recipes';
import { type Exit, runHermes, whyNoCommand } from './run-hermes';
import type { HermesSettings } from './settings';
import { lastFailureOf, versionOf } from './state';
import { toRows, translate } from './translate';
import { parseTime } from './values';

const exitCodes = { refused: 1, usage: 2 };
const pullRequestLink = /github\.com\/[^/\s]+\/[^/\s]+\/pull\/\d/i;

const skipped = (detail: string, version?: number): SourceResult => ({ outcome: 'skipped', detail, version });

/**
 * One action on the tasks of one board. The outcome is read from the task's row after the command, because
 * older builds of Hermes exit 0 when they refuse.
 */
export class BoardAction implements SourceAction {
  readonly #slug?: string;
  /** What points the command at this board. */
  readonly #variables: Record<string, string>;
  /** One tick of the dispatcher serves all the tasks that are poked. */
  #tick?: Promise<Exit>;
  readonly #awaitingTick = new Set<string>();
  #hung = false;

  constructor(
    private readonly settings: HermesSettings,
    private readonly source: LiveSource & { facts: SourceFacts },
    private readonly action: RequestedAction,
    private readonly clock: Clock,
  ) {
    const { root, slug, profiles } = layoutOf(source.location);
    const inOtherRoot = root !== undefined && root !== resolve(settings.root);
    this.#slug = slug;
    this.#variables = {
      ...(inOtherRoot && { HERMES_KANBAN_HOME: root }),
      ...(inOtherRoot && profiles && { HERMES_HOME: root }),
      HERMES_KANBAN_DB: source.location,
    };
  }

  async plan({ externalId }: { externalId: string }): Promise<Plan | SourceResult> {
    if (this.#hung) return skipped('It was not tried, because the hermes command hung on an earlier task.');
    const card = await this.#readCard(externalId);
    if (!card) return skipped('It is no longer on the board.');
    const version = versionOf(card);
    // The tick for an earlier task may have started this one too.
    if (this.#tick && this.#awaitingTick.has(card.id) && card.row.status === 'running')
      return { outcome: 'applied', detail: describeCard(card), version };

    const recipe = recipeFor(this.#toKanbanTask(card), this.action);
    if ('why' in recipe) {
      const byHand = recipe.byHand ? ` To do that: ${this.#commandLine(recipe.byHand)}` : '';
      return skipped(recipe.why + byHand, version);
    }
    const command = this.#commandLine(recipe.steps);
    const missing = whyNoCommand(this.settings);
    if (missing) return skipped(`${missing} The command: ${command}`, version);

    if (recipe.move === 'dispatch') this.#awaitingTick.add(card.id);
    const preview = `Runs \`${command}\`. ${recipe.effect}`;
    return { version, preview, carryOut: () => this.#carryOut(recipe, card) };
  }

  warnings(): string[] {
    const { type, to, reason = '' } = this.action;
    const { name, facts } = this.source;
    const [profile] = Object.values(to ?? {});
    const warnings = [];
    if (profile && !facts.dispatcher?.queues.includes(profile.toLowerCase()))
      warnings.push(`${name} has no profile ${profile}, so nothing would start the task.`);
    if ((type === 'unblock' || type === 'hold') && pullRequestLink.test(reason))
      warnings.push(
        'The reason becomes a comment. For 24 h after one that links to a pull request, Hermes does not start the task.',
      );
    return warnings;
  }

  async #carryOut(recipe: Recipe, before: Card): Promise<SourceResult> {
    let { steps } = recipe;
    let exit = await (recipe.move === 'dispatch' ? (this.#tick ??= this.#run(steps)) : this.#run(steps));
    if (exit.code === exitCodes.usage && recipe.olderSteps)
      exit = await this.#run((steps = recipe.olderSteps));
    this.#hung = exit.timedOut;

    const ran = `Ran \`${this.#commandLine(steps)}\`.`;
    const after = await this.#readCard(before.id).catch(keepRefusal);
    if (after instanceof Refusal) {
      const detail = `${ran} Its effect is unknown, since the board cannot be read. ${after.message}`;
      return { outcome: 'failed', detail };
    }
    if (!after) return skipped(`${ran} The task is no longer on the board.`);
    const worked = recipe.move === 'dispatch' ? exit.code === 0 : tookEffect(recipe, before, after);
    const complaint = worked && exit.code === 0 ? '' : `${this.#describeFailure(exit)} `;
    // If Hermes refused and the task is nevertheless in the wanted state, somebody else changed it first.
    const outcome = !worked ? 'failed' : exit.code === exitCodes.refused ? 'skipped' : 'applied';
    return { outcome, detail: `${complaint}${describeCard(after)} ${ran}`, version: versionOf(after) };
  }

  async #readCard(id: string): Promise<Card | undefined> {
    return (await readCards(this.source.location, [id]))[0];
  }

  #toKanbanTask(card: Card) {
    const [task] = toRows(translate([card], {}, mirrorIds(this.source.id))).tasks;
    const expiry = parseTime(card.row.claim_expires);
    const leaseExpired = expiry !== null && expiry < this.clock.now();
    return toKanbanTask({ externalId: card.id, queue: '', ...task, leaseExpired });
  }

  async #run(steps: Step[]): Promise<Exit> {
    let exit: Exit = { code: 0, timedOut: false, message: '' };
    for (const step of steps) {
      exit = await runHermes(this.settings, [...kanbanArguments(this.#slug), ...step], this.#variables);
      if (exit.code !== 0) break;
    }
    return exit;
  }

  #commandLine(steps: Step[]): string {
    const variables = Object.entries(this.#variables).map(
      ([name, value]) => `${name}=${shellWords([value])}`,
    );
    const kanban = kanbanCommand({ slug: this.#slug }, this.settings.command);
    return commandLine([...variables, kanban].join(' '), steps);
  }

  #describeFailure({ code, timedOut, message }: Exit): string {
    if (timedOut) return `The command was killed after ${duration(this.settings.timeoutMs)}.`;
    const refused = code === 0 || code === exitCodes.refused;
    const how = refused ? 'Hermes refused' : `The command failed${code ? ` with exit ${code}` : ''}`;
    return message ? `${how}: ${clip(message, 500).replace(/[^.?!]$/, '$&.')}` : `${how}.`;
  }
}

const describeCard = ({ row }: Card) =>
  `It is now ${row.status}${row.assignee ? `, assigned to ${row.assignee}` : ''}.`;

/** The dispatcher may change the task again at once, so a new event counts as proof as well as the state. */
function tookEffect({ move, steps }: Recipe, before: Card, after: Card): boolean {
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
