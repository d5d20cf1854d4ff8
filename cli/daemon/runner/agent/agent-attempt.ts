import { type McpServer, RequestError } from '@agentclientprotocol/sdk';
import type { Attempt } from '../../../../sdk/attempt';
import type { Place, RunResult } from '../../workspace/workspace';
import type { Inputs } from '../files/attempt-files';
import { legend, partsOf } from '../prompt';
import { environment, type Surroundings } from '../run-command';
import type { Agent } from './agent';
import { AgentFiles } from './agent-files';
import { AgentProcess } from './agent-process';
import { aboutAskOperator, serveAskOperator } from './ask-operator';
import { ConversationFile, type Saved } from './conversation-file';
import { Dialogue, type PromptEnd } from './dialogue';
import { describeFault, type Fault, faultOf } from './faults';
import { endsOnQuestion } from './final-question';
import { messageOfSignal } from './pending-messages';
import { type Opened, openConversation } from './open-conversation';
import { People } from './people';
import { Permissions } from './permissions';
import { Requests } from './requests';
import { Transcript } from './transcript';
import { UsageMeter } from './usage';

const openings = {
  whole: [legend, aboutAskOperator],
  later: [
    'You are back at the same task, in the same folder. What is new since you stopped follows, fenced and quoted as before.',
  ],
  answered: ['A call that was waiting for a permission has not run: if it is allowed now, make it again.'],
  cutShort: [
    'Your work on this task was cut short. See how far you got in the folder, and go on from there.',
  ],
  meanwhile: [
    'This has come in while you worked, fenced and quoted as before. Take it into account and go on with the task. Your last call may have been stopped for it, which is no refusal. End with the result of the whole task.',
  ],
  refused: ['That call was refused. Go on with the task without it, or say what you cannot do.'],
  unanswered: [
    'Your question was withdrawn. Go on with the task as best you can, or say what you cannot do.',
  ],
};

const earlyStops: Record<string, string> = {
  max_tokens: "was cut off at its model's limit of tokens",
  max_turn_requests: 'stopped at its own limit of model calls',
  refusal: 'stopped, because its model refused the task',
  cancelled: 'cancelled its work before it had finished',
};

/** One attempt of a coding agent: it opens the task's conversation, tells it what is new, and judges how that ended. */
export class AgentAttempt {
  readonly #file: ConversationFile;
  readonly #files: AgentFiles;
  readonly #transcript: Transcript;
  readonly #people: People;
  readonly #permissions: Permissions;
  readonly #meter: UsageMeter;
  readonly #dialogue: Dialogue;

  constructor(
    private readonly agent: Agent,
    private readonly attempt: Attempt,
    private readonly place: Place & { scratch: string },
    private readonly surroundings: Surroundings,
  ) {
    const file = (this.#file = new ConversationFile(place.stateDir));
    this.#files = new AgentFiles(attempt, file, place.stateDir, place.scratch);
    const unheard = attempt.answers.filter(({ questionId }) => !file.hasTold(questionId));
    this.#transcript = new Transcript(attempt, surroundings.masker);
    this.#people = new People(attempt, agent.askWaitMs, unheard);
    this.#permissions = new Permissions(agent, place.cwd, this.#people, attempt.answers, this.#files.folders);
    this.#meter = new UsageMeter(attempt, file);
    this.#dialogue = new Dialogue(attempt, file, this.#transcript, this.#people, this.#meter);
  }

  async run(): Promise<RunResult | void> {
    const inputs = await this.#files.receive();
    if (!inputs) return;
    const [ending] = await Promise.allSettled([this.#work(inputs)]);
    const message = ending.status === 'fulfilled' ? ending.value : undefined;
    await this.#files.save({ succeeded: message !== undefined });
    if (ending.status === 'rejected') throw ending.reason;
    if (message !== undefined) return this.#files.resultFor(message, this.place);
  }

  /** Resolves with the final message, unless the attempt ends without a result. */
  async #work(inputs: Inputs): Promise<string | void> {
    const { attempt, place } = this;
    const [parts, { remaining }] = await Promise.all([
      partsOf(attempt, place.notes, inputs),
      attempt.reportUsage(),
    ]);
    const requests = new Requests(this.#dialogue, this.#transcript, this.#permissions, this.#people);
    const tool = await serveAskOperator(requests.askOperator);
    let running, stopListening;
    try {
      running = this.#start(requests);
      const opened = await this.#open(running, tool.given, remaining.costUsd);
      const news = parts.filter(({ key }) => !this.#file.hasTold(key));
      for (const part of news) this.#dialogue.enqueue({ part });
      stopListening = attempt.onSignal(
        (signal) => {
          this.#permissions.forgetRefusals();
          this.#dialogue.enqueue(messageOfSignal(signal));
        },
        { acknowledge: false },
      );
      const isAnswered = attempt.answers.some(({ questionId }) => !this.#file.hasTold(questionId));
      const opening =
        news.length > 0 ? [...openings.later, ...(isAnswered ? openings.answered : [])] : openings.cutShort;
      this.#files.begin();
      return await this.#converse(running, opened, [...opening, ...this.#files.warnings]);
    } catch (error) {
      if (error instanceof RequestError) return await this.#endWith(faultOf(error));
      throw error;
    } finally {
      stopListening?.();
      tool.close();
      await running?.close();
    }
  }

  #start({ client }: Requests): AgentProcess {
    const { agent, attempt, surroundings } = this;
    attempt.abortSignal.throwIfAborted();
    const folders = { SIGNALBOX_INPUT_DIR: this.#files.input, SIGNALBOX_OUTPUT_DIR: this.#files.output };
    const setup = agent.setup(attempt, { ...environment(attempt, agent.gateways), ...folders });
    const { cwd, scratch } = this.place;
    const isBusy = () => this.#transcript.isToolRunning || this.#people.isAsking;
    const launch = { ...agent.invocation(setup, scratch), cwd, scratch, keepsScratch: true };
    return new AgentProcess(agent, attempt, launch, surroundings, client, isBusy);
  }

  /** Saves a new conversation before its first prompt, and says in the trace which one this attempt is in. */
  async #open(running: AgentProcess, tool: McpServer, leftUsd: number | null): Promise<Opened> {
    const { agent, attempt } = this;
    const { saved } = this.#file;
    const unfit = saved && whyUnfit(saved, agent);
    const opened = await openConversation(agent, running, {
      cwd: this.place.cwd,
      mcpServers: [tool],
      earlierId: unfit ? undefined : saved?.id,
      budgetUsd: agent.gateways.length === 0 ? leftUsd : undefined,
      onLoadCutShort: () =>
        attempt.abortSignal.aborted || this.#file.update({ failedLoads: (saved?.failedLoads ?? 0) + 1 }),
    });
    running.started();
    this.#meter.model = agent.model ?? opened.model;

    if (opened.isLoaded) {
      this.#file.update({ failedLoads: 0 });
      this.#transcript.note(`Going on with the conversation ${opened.id}.`);
      return opened;
    }
    this.#file.begin(agent.name, opened.id);
    const whyNone = this.place.wasStartedOver
      ? 'Starting over ended the earlier conversation'
      : attempt.feedback.length > 0 && 'There is no earlier conversation here';
    const why = saved
      ? `The earlier conversation could not be loaded (${unfit ?? opened.notLoaded})`
      : whyNone;
    this.#transcript.note(
      `${why ? `${why}, so a new one gets the whole story` : 'A new conversation'}: ${opened.id}.`,
    );
    return opened;
  }

  async #converse(running: AgentProcess, opened: Opened, first: string[]): Promise<string | void> {
    for (let opening = first; ;) {
      const end = await this.#dialogue.prompt(
        running,
        opened,
        this.#dialogue.isBeginning ? [...openings.whole, this.#files.introduction] : opening,
      );
      const { fault, wasInterrupted, stoppedAtRefusal } = end;
      // Some agents answer a cancellation with an error.
      const isFault = fault && !(wasInterrupted && fault.cause === 'other');
      if (!isFault) await this.#people.settled();
      if (this.#people.overdue.aborted) return this.attempt.block();
      if (isFault) return this.#endWith(fault);

      if (this.#dialogue.hasPending) opening = openings.meanwhile;
      else if (wasInterrupted) opening = openings.unanswered;
      else if (stoppedAtRefusal === 'first') opening = openings.refused;
      else return this.#conclude(end);
      await this.#stopAtCap();
    }
  }

  async #conclude({ stopReason = 'end_turn', stoppedAtRefusal }: PromptEnd): Promise<string | void> {
    const { title } = this.agent;
    const { lastMessage, steps, hasEdited } = this.#transcript;
    if (stoppedAtRefusal) throw new Error(`${title} will not go on without a permission that was refused.`);
    if (stopReason !== 'end_turn') {
      await this.#stopAtCap();
      throw new Error(`${title} ${earlyStops[stopReason] ?? `stopped with the reason "${stopReason}"`}.`);
    }
    if (steps > 0 && !endsOnQuestion(lastMessage)) return lastMessage;
    if ((await this.place.hasChanged?.()) ?? hasEdited) return lastMessage;
    if (steps === 0) throw new Error(`${title} ended without saying or doing anything. Its log may say why.`);

    // It has stopped already, so nothing is gained by keeping its place while a person thinks.
    if (await this.#people.leave({ text: lastMessage })) return this.attempt.release({ retryAfterMs: 0 });
    return this.attempt.block();
  }

  async #endWith(fault: Fault): Promise<void> {
    await this.#stopAtCap();
    const { cause, words, retryAfterMs } = fault;
    if (cause === 'rate_limit')
      return this.attempt.release({ rateLimited: { error: words, retryAfterMs, provider: this.agent.name } });
    if (cause === 'overflow') this.#file.update({ isFull: true });
    throw new Error(describeFault(fault, this.agent));
  }

  /** A task that has reached its cap is blocked by the server, whatever the agent made of running out. */
  async #stopAtCap(): Promise<void> {
    await this.attempt.reportUsage();
    this.attempt.abortSignal.throwIfAborted();
  }
}

function whyUnfit({ agent, isFull, failedLoads }: Saved, { name }: Agent): string | undefined {
  if (agent !== name) return `it was held by --agent ${agent}`;
  if (isFull) return 'it no longer fits the model';
  return failedLoads >= 2 ? 'the agent died or hung over it twice' : undefined;
}
