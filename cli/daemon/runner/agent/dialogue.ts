import { setMaxListeners } from 'node:events';
import { setImmediate } from 'node:timers/promises';
import { RequestError, type SessionNotification, type StopReason } from '@agentclientprotocol/sdk';
import type { Attempt } from '../../../../sdk/attempt';
import { messageOf } from '../../../../sdk/errors';
import { pause } from '../../../../sdk/pause';
import { joinParts } from '../prompt';
import type { AgentProcess } from './agent-process';
import type { ConversationFile } from './conversation-file';
import { type Fault, faultOf, isPrintedError } from './faults';
import type { PendingMessage } from './pending-messages';
import type { Opened } from './open-conversation';
import type { People } from './people';
import { textAt } from './tool-call';
import type { Transcript } from './transcript';
import type { UsageMeter } from './usage';

/**
 * An agent that relays a provider's error ends its prompt at once. If it goes on for longer than this, the message was
 * the model's.
 */
const errorEndsWithinMs = 1500;
/** A prompt that is cancelled before the agent has taken it in may be lost. */
const takeInMs = 3000;
const cancelMs = 5000;
const lookMs = 200;
/** How much longer a pending message waits, where an interruption would cost the agent its memory of the prompt. */
const forgetfulPatienceMs = 120_000;

export interface PromptEnd {
  stopReason?: StopReason;
  fault?: Fault;
  /** We cancelled it. */
  wasInterrupted: boolean;
  /** It did nothing more once it had been refused a permission, for the first time or again. */
  stoppedAtRefusal?: 'first' | 'repeated';
}

interface Prompt extends Pick<Opened, 'id' | 'forgetsWhenCancelled'> {
  running: AgentProcess;
  over: AbortController;
  startedAt: number;
  /** Those that it carries, until they have reached the model. */
  messages: PendingMessage[];
  hasReached: boolean;
  wasInterrupted: boolean;
  isForgotten?: boolean;
  hasSystemError: boolean;
  refusal?: { step: number; isRepeat: boolean };
}

/**
 * The prompts of one attempt. What arrives meanwhile is put to the model by cancelling the prompt between two tool
 * calls and sending another: every agent can do that, and its next step proves that the model has had it.
 */
export class Dialogue {
  readonly #pending: PendingMessage[] = [];
  readonly #acknowledging: Promise<void>[] = [];
  #prompt: Prompt | undefined;

  constructor(
    private readonly attempt: Pick<Attempt, 'reply' | 'log'>,
    private readonly file: ConversationFile,
    private readonly transcript: Transcript,
    private readonly people: People,
    private readonly meter: UsageMeter,
  ) {
    people.overdue.addEventListener('abort', () => this.interrupt());
  }

  get hasPending(): boolean {
    return this.#pending.length > 0;
  }

  /** The conversation has yet to be told its task. */
  get isBeginning(): boolean {
    return this.#pending.some(({ part }) => part.section === 'Task');
  }

  /** Aborts when the present prompt ends or is cancelled. */
  get promptOver(): AbortSignal {
    return this.#prompt?.over.signal ?? AbortSignal.abort();
  }

  enqueue(message: PendingMessage): void {
    const { key } = message.part;
    if (this.file.hasTold(key)) return this.#acknowledge(message);
    if (!this.#pending.some(({ part }) => part.key === key)) this.#pending.push(message);
  }

  hasHeard(key: string): void {
    this.file.addTold([key]);
  }

  refused(isRepeat: boolean): void {
    if (this.#prompt) this.#prompt.refusal = { step: this.transcript.steps, isRepeat };
  }

  /** Updates between prompts are the replay of a loaded conversation, which earlier attempts have recorded. */
  take({ sessionId, update }: SessionNotification): void {
    const prompt = this.#prompt;
    if (prompt?.id !== sessionId) return;
    const { steps } = this.transcript;
    this.transcript.take(update);
    this.meter.take(update);
    // Codex ends a prompt that has failed as it ends any other, and says so only here.
    const status = textAt(update._meta, 'codex', 'threadStatus', 'type');
    if (status === 'systemError' || status === 'active') prompt.hasSystemError = status === 'systemError';

    const kind = update.sessionUpdate;
    if (kind === 'tool_call' || kind === 'agent_thought_chunk') this.#modelHasActed();
    else if (kind === 'agent_message_chunk' && this.transcript.steps > steps && !prompt.hasReached)
      void pause(errorEndsWithinMs, prompt.over.signal).then(
        () => prompt.over.signal.aborted || this.#reach(prompt),
      );
  }

  #modelHasActed(): void {
    if (this.#prompt) this.#reach(this.#prompt);
  }

  /** An agent that waits for a permission is not waiting for its model, so even a forgetful one can be interrupted. */
  askedForPermission(): void {
    this.#modelHasActed();
    if (this.#prompt?.forgetsWhenCancelled && this.hasPending && !this.people.isAsking) this.interrupt();
  }

  interrupt(): void {
    const prompt = this.#prompt;
    if (!prompt || prompt.over.signal.aborted) return;
    prompt.wasInterrupted = true;
    prompt.isForgotten = prompt.forgetsWhenCancelled && !this.transcript.isToolRunning;
    void prompt.running.peer.notify('session/cancel', { sessionId: prompt.id }).catch(() => {});
    prompt.over.abort();
  }

  /** Sends the pending messages after these opening words. It rejects if the agent dies. */
  async prompt(
    running: AgentProcess,
    { id, forgetsWhenCancelled }: Opened,
    opening: string[],
  ): Promise<PromptEnd> {
    const prompt: Prompt = (this.#prompt = {
      id,
      forgetsWhenCancelled,
      running,
      over: new AbortController(),
      startedAt: performance.now(),
      messages: this.#pending.splice(0),
      hasReached: false,
      wasInterrupted: false,
      hasSystemError: false,
    });
    setMaxListeners(0, prompt.over.signal);
    const text = joinParts(
      opening,
      prompt.messages.map(({ part }) => part),
    );
    const { steps } = this.transcript;
    this.transcript.prompt(text);

    const looking = setInterval(() => this.#shouldInterrupt(prompt) && this.interrupt(), lookMs);
    let response, error;
    try {
      const request = running.peer.request('session/prompt', {
        sessionId: id,
        prompt: [{ type: 'text', text }],
      });
      response = await Promise.race([request, this.#givenUp(running)]);
    } catch (thrown) {
      if (thrown instanceof RequestError) error = thrown;
      else {
        // It may have cancelled the prompt itself as it was stopped.
        if (forgetsWhenCancelled) this.#takeBack(prompt);
        throw thrown;
      }
    } finally {
      // The SDK settles a request before it has handed on the updates that came in the same read.
      await setImmediate();
      clearInterval(looking);
      this.#prompt = undefined;
      prompt.over.abort();
      this.transcript.settle();
      await this.meter.finish(response);
    }

    const { lastMessage } = this.transcript;
    const isErrorSaid = prompt.hasSystemError || isPrintedError(lastMessage);
    const fault = error
      ? faultOf(error)
      : isErrorSaid
        ? faultOf(lastMessage || 'it gave no reason')
        : undefined;
    const { wasInterrupted, refusal } = prompt;
    if (!fault && (this.transcript.steps > steps || !wasInterrupted)) this.#reach(prompt);
    if (!prompt.hasReached || prompt.isForgotten) this.#takeBack(prompt);
    await Promise.all(this.#acknowledging);

    const stopReason = response?.stopReason;
    const hasStopped = refusal && (refusal.step === this.transcript.steps || stopReason === 'cancelled');
    const stoppedAtRefusal = hasStopped ? (refusal.isRepeat ? 'repeated' : 'first') : undefined;
    return { stopReason, fault, wasInterrupted, stoppedAtRefusal };
  }

  #shouldInterrupt({ hasReached, startedAt, forgetsWhenCancelled }: Prompt): boolean {
    const now = performance.now();
    if (!this.hasPending || this.people.isAsking || (!hasReached && now < startedAt + takeInMs)) return false;
    const dueAt = Math.min(...this.#pending.map(({ dueAt = Infinity }) => dueAt));
    if (this.transcript.isToolRunning) return now > dueAt;
    return !forgetsWhenCancelled || now > dueAt + forgetfulPatienceMs;
  }

  /** What a prompt carried is to be sent again. */
  #takeBack({ messages }: Prompt): void {
    this.file.removeTold(messages.map(({ part }) => part.key));
    this.#pending.unshift(...messages.map(({ part, signal }) => ({ part, signal })));
  }

  /** An agent that ignores its cancellation must not keep the place of a task that is blocked. */
  async #givenUp({ signal }: AgentProcess): Promise<undefined> {
    await pause(Infinity, AbortSignal.any([this.people.overdue, signal]));
    if (!this.people.overdue.aborted) return new Promise(() => {});
    await pause(cancelMs, signal);
  }

  #reach(prompt: Prompt): void {
    if (prompt.hasReached) return;
    prompt.hasReached = true;
    this.file.addTold(prompt.messages.map(({ part }) => part.key));
    for (const message of prompt.messages) this.#acknowledge(message);
  }

  #acknowledge({ signal }: PendingMessage): void {
    if (!signal) return;
    const complain = (error: unknown) =>
      this.attempt.log(`Signal ${signal.id} stays open: ${messageOf(error)}`);
    this.#acknowledging.push(this.attempt.reply(signal).catch(complain));
  }
}
