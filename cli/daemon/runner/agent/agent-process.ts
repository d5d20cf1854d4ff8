import { setImmediate } from 'node:timers/promises';
import { stripVTControlCharacters } from 'node:util';
import type { ClientApp, ClientConnection, ClientContext } from '@agentclientprotocol/sdk';
import { messageOf } from '../../../../sdk/errors';
import { pause } from '../../../../sdk/pause';
import { clip, duration } from '../../../../server/model/text';
import { capture, signalBehind, type Surroundings } from '../run-command';
import { type Launch, type Owner, SupervisedProcess } from '../supervised-process';
import type { Agent } from './agent';
import { openWire } from './wire';

/** How long it gets to save its conversation and leave, once its input has ended. */
const leaveMs = 2000;
/** A program that has printed only something else so far is unlikely to be an agent at all. */
const afterBannerMs = 15_000;

/** A running agent, confined and suspended as a command is, and the connection to it. */
export class AgentProcess {
  readonly #process: SupervisedProcess;
  readonly #connection: ClientConnection;
  readonly #exited: Promise<unknown>;
  /** Cleared by the next message. */
  #stray: string | undefined;
  #hasSpoken = false;
  #isStarting = true;
  #silence: NodeJS.Timeout | undefined;
  lastMessageAt = 0;

  constructor(
    private readonly agent: Agent,
    owner: Owner,
    launch: Launch,
    surroundings: Surroundings,
    client: ClientApp,
    /** Whether it has a reason to be silent, such as a running tool. */
    private readonly isBusy: () => boolean = () => false,
  ) {
    const running = (this.#process = new SupervisedProcess(owner, launch, surroundings));
    const stderr = capture(running.stderr, owner, surroundings.masker);
    const wire = openWire(running.stdin!, running.stdout, {
      onMessage: () => {
        [this.#stray, this.#hasSpoken, this.lastMessageAt] = [undefined, true, performance.now()];
        this.#watchSilence();
      },
      onFlood: () => this.#giveUp('printed a line too long for the Agent Client Protocol'),
      onStray: (text) => {
        owner.write(`${text}\n`);
        if (this.#stray !== undefined) return;
        this.#stray = clip(stripVTControlCharacters(surroundings.masker.mask(text)).trim(), 120);
        this.#watchSilence();
      },
    });
    this.#connection = client.connect(wire);
    this.#watchSilence();
    this.#exited = running.exited().then(
      async (exit) => {
        // What it said last is handled first.
        await setImmediate();
        const signal = exit.signal ?? signalBehind(exit.code);
        const how = signal ? `was killed by ${signal}` : `exited with ${exit.code}`;
        this.#giveUp(how, lastWords(stderr().end(), signal));
      },
      (error: unknown) => this.#giveUp(`could not be started (${messageOf(error)})`),
    );
  }

  /** Its requests reject when it dies or hangs, with a line that says so. */
  get peer(): ClientContext {
    return this.#connection.agent;
  }

  /** Aborts when it has died, hangs or is closed. */
  get signal(): AbortSignal {
    return this.#connection.signal;
  }

  /** From here on it may be silent for as long as its model thinks. */
  started(): void {
    this.#isStarting = false;
    this.#watchSilence();
  }

  /** Resolves when it has gone, with all that it started. */
  async close(): Promise<void> {
    this.#connection.close();
    clearTimeout(this.#silence);
    this.#process.stdin?.end();
    const left = new AbortController();
    void this.#exited.then(() => left.abort());
    if (this.#hasSpoken) await pause(leaveMs, left.signal);
    this.#process.close();
    await this.#exited;
  }

  #watchSilence(): void {
    clearTimeout(this.#silence);
    if (this.signal.aborted || (!this.#isStarting && this.#stray === undefined)) return;
    const isForeign = !this.#hasSpoken && this.#stray !== undefined;
    const waitMs = Math.min(this.agent.startWaitMs, isForeign ? afterBannerMs : Infinity);
    this.#silence = setTimeout(() => {
      if (this.#process.isSuspended || this.isBusy()) return this.#watchSilence();
      const advice = 'Run its command by hand to see what it waits for, or give a longer --start-wait.';
      this.#giveUp(`gave no answer for ${duration(waitMs)}`, undefined, isForeign ? undefined : advice);
    }, waitMs);
  }

  #giveUp(how: string, said?: string, advice = 'Check that its command is right, and runs by hand.'): void {
    clearTimeout(this.#silence);
    const stray = this.#stray && `printed "${this.#stray}", which is not the Agent Client Protocol, and `;
    const when = this.#isStarting ? 'as it started' : 'before it had finished';
    const cause = `${this.agent.title} ${stray ?? ''}${how} ${when}${said ? `: ${said}` : ''}`;
    const next = this.#isStarting ? advice : 'Its edits are kept, and the next attempt goes on from there.';
    this.#connection.close(new Error(`${cause.replace(/\.$/, '')}. ${next}`));
  }
}

/** The line of standard error that most likely names the cause. A stack trace ends with others. */
function lastWords(stderr: string, signal: string | undefined): string {
  const lines = stderr.split('\n').map((line) => line.trim());
  const stated = lines.findLast((line) => /error|fatal|panic/i.test(line) && !line.startsWith('at '));
  // What it happened to say before a signal came is not why it died.
  return clip(stated ?? (signal ? '' : (lines.at(-1) ?? '')), 300);
}
