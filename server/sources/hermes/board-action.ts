import { Refusal } from '../../model/errors';
import { clip, duration } from '../../model/text';
import type { Clock } from '../../platform/clock';
import type { Environment } from '../../platform/settings';
import type { LiveSource, Plan, RequestedAction, SourceAction, SourceResult } from '../adapter';
import { mirrorIds } from '../mirror-ids';
import { keepRefusal } from '../source-file';
import type { Card } from './cards';
import { commandLine, kanbanArguments, type Place, type Step, variablesFor } from './command-line';
import { effectOf } from './effects';
import type { BoardFacts } from './facts';
import { pullRequestLink } from './guard';
import { type KanbanTask, toKanbanTask } from './kanban-task';
import { readCardWithParents } from './read-changes';
import { type Recipe, recipeFor } from './recipes';
import { type Exit, runHermes, whyNoCommand } from './run-hermes';
import { secondWorkerRisk } from './second-worker';
import type { HermesSettings } from './settings';
import { versionOf } from './state';
import { readSurroundings } from './surroundings';
import { translate } from './translate';
import { parseTime } from './values';

const exitCodes = { refused: 1, usage: 2 };

const skipped = (detail: string, version?: number): SourceResult => ({ outcome: 'skipped', detail, version });

/**
 * One action on the tasks of one board. The outcome is read from the task's row after the command, because
 * older builds of Hermes exit 0 when they refuse.
 */
export class BoardAction implements SourceAction {
  /** One tick of the dispatcher serves all the tasks that are poked. */
  #tick?: Promise<Exit>;
  /** Each as it was before the tick. */
  readonly #awaitingTick = new Map<string, Card>();
  readonly #warnings = new Set<string>();
  #hung = false;

  constructor(
    private readonly settings: HermesSettings & { environment: Environment },
    private readonly source: LiveSource & { facts: BoardFacts },
    private readonly action: RequestedAction,
    private readonly clock: Clock,
  ) {}

  async plan({ externalId }: { externalId: string }): Promise<Plan | SourceResult> {
    if (this.#hung) return skipped('It was not tried, because the hermes command hung on an earlier task.');
    const card = await readCardWithParents(this.source.location, externalId);
    if (!card) return skipped('It is no longer on the board.');
    const version = versionOf(card);
    const task = await this.#toKanbanTask(card);
    const place = { ...task.board, path: this.source.location };
    const shown = (steps: Step[]) => commandLine(place, steps, this.settings.command);

    // The tick for an earlier task may have started this one too.
    const beforeTick = this.#tick && this.#awaitingTick.get(card.id);
    if (beforeTick && effectOf({ move: 'dispatch', steps: [] }, beforeTick, card).worked)
      return { outcome: 'applied', detail: describeCard(card), version };

    const recipe = recipeFor(task, this.action);
    if ('why' in recipe)
      return skipped(recipe.why + (recipe.byHand ? ` To do that: ${shown(recipe.byHand)}` : ''), version);
    const risk = secondWorkerRisk(task, card, recipe, this.clock.now());
    if (risk) return skipped(risk, version);
    const missing = whyNoCommand(this.settings);
    if (missing) return skipped(`${missing} The command: ${shown(recipe.steps)}`, version);

    if (recipe.move === 'dispatch' && !this.#tick) this.#awaitingTick.set(card.id, card);
    if (recipe.move === 'unblock' && task.pullRequest && new Date(task.pullRequest.until) > this.clock.now())
      this.#warnings.add(
        'A comment links to a pull request, so Hermes starts the task only 24 h after that comment.',
      );
    const { opposite, lasting } = recipe;
    return {
      version,
      preview: `Runs \`${shown(recipe.steps)}\`. ${recipe.effect}`,
      opposite: opposite && { action: opposite, lasting },
      carryOut: () => this.#carryOut(recipe, card, place),
    };
  }

  warnings(): string[] {
    const { type, to, reason = '' } = this.action;
    const { name, facts } = this.source;
    const [profile] = Object.values(to ?? {});
    const warnings = [...this.#warnings];
    if (profile && !facts.dispatcher?.queues.includes(profile.toLowerCase()))
      warnings.push(`${name} has no profile ${profile}, so nothing would start the task.`);
    if ((type === 'unblock' || type === 'hold') && pullRequestLink.test(reason))
      warnings.push(
        'The reason becomes a comment. For 24 h after one that links to a pull request, Hermes does not start the task.',
      );
    return warnings;
  }

  async #carryOut(recipe: Recipe, before: Card, place: Place): Promise<SourceResult> {
    let { steps } = recipe;
    const run = () => this.#run(steps, place);
    let exit = await (recipe.move === 'dispatch' ? (this.#tick ??= run()) : run());
    if (exit.code === exitCodes.usage && recipe.olderSteps) {
      steps = recipe.olderSteps;
      exit = await run();
    }
    this.#hung = exit.timedOut;

    const ran = `Ran \`${commandLine(place, steps, this.settings.command)}\`.`;
    const after = await readCardWithParents(this.source.location, before.id).catch(keepRefusal);
    if (after instanceof Refusal) {
      const detail = `${ran} Its effect is unknown, since the board cannot be read. ${after.message}`;
      return { outcome: 'failed', detail };
    }
    if (!after) return skipped(`${ran} The task is no longer on the board.`);
    const { worked, remark } = effectOf(recipe, before, after);
    const isSilentTick = recipe.move === 'dispatch' && exit.code === 0;
    const complaint = exit.code === 0 && (worked || isSilentTick) ? undefined : this.#describeFailure(exit);
    // If Hermes refused and the task is nevertheless in the wanted state, somebody else changed it first.
    const outcome = !worked ? 'failed' : exit.code === exitCodes.refused ? 'skipped' : 'applied';
    const detail = [complaint ?? remark, describeCard(after), ran].filter(Boolean).join(' ');
    return { outcome, detail, version: versionOf(after) };
  }

  /** The root is read again too, since a tick must go by the failure limit as it is now. */
  async #toKanbanTask(card: Card): Promise<KanbanTask> {
    const { id, location, facts } = this.source;
    const surroundings = await readSurroundings(location, this.settings.environment);
    const profiles = surroundings.profiles ?? facts.dispatcher?.queues;
    const context = { surroundings: { ...surroundings, profiles }, damage: facts.damage };
    const translation = translate([card], context, mirrorIds(id));
    const expiry = parseTime(card.row.claim_expires);
    const leaseExpired = expiry === null || expiry < this.clock.now();
    const task = { externalId: card.id, queue: '', ...translation.byCard.get(card)?.task, leaseExpired };
    return toKanbanTask(task, { path: location, facts: translation.facts });
  }

  async #run(steps: Step[], place: Place): Promise<Exit> {
    let exit: Exit = { code: 0, timedOut: false, message: '' };
    for (const step of steps) {
      exit = await runHermes(this.settings, [...kanbanArguments(place), ...step], variablesFor(place));
      if (exit.code !== 0) break;
    }
    return exit;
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
