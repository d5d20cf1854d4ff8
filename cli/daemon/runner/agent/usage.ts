import type { SessionUpdate } from '@agentclientprotocol/sdk';
import * as z from 'zod';
import type { Attempt } from '../../../../sdk/attempt';
import { messageOf } from '../../../../sdk/errors';
import type { ConversationFile } from './conversation-file';
import { dig, textAt } from './tool-call';

const Count = z.int().min(0).catch(0);
const Tokens = z.object({
  inputTokens: Count,
  outputTokens: Count,
  cachedReadTokens: Count,
  cachedWriteTokens: Count,
  totalTokens: Count,
});

/** The last figures of a prompt come just before its end, and must not stop finished work at its cap. */
const gatherMs = 500;

const nothing = () => ({
  inputTokens: 0,
  outputTokens: 0,
  cacheReadTokens: 0,
  cacheWriteTokens: 0,
  costUsd: 0,
});

/** Passes on to the ledger what an agent says that it has spent. */
export class UsageMeter {
  model: string | undefined;
  #unsent = nothing();
  #countsEachCall = false;
  #timer: NodeJS.Timeout | undefined;
  #sending: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly attempt: Pick<Attempt, 'reportUsage' | 'log'>,
    private readonly file: ConversationFile,
  ) {}

  take(update: SessionUpdate): void {
    this.model = textAt(update._meta, '_claude/model') ?? this.model;
    const cost = update.sessionUpdate === 'usage_update' ? update.cost : undefined;
    // A cost of nothing is what agents say of a model whose price they do not know.
    const hasCost = cost?.currency === 'USD' && cost.amount > 0;
    if (hasCost) this.#addTotalCost(cost.amount);
    const hasTokens = this.#addTokens(dig(update._meta, 'usage'));
    this.#countsEachCall ||= hasTokens;
    if (hasCost || hasTokens) this.#timer ??= setTimeout(() => this.#send(false), gatherMs);
  }

  /** Takes the answer to a prompt, if there was one. */
  async finish(response: unknown): Promise<void> {
    this.model = textAt(response, '_meta', 'quota', 'model_usage', '0', 'model') ?? this.model;
    if (!this.#countsEachCall) this.#addTokens(dig(response, 'usage'));
    this.#send(true);
    await this.#sending;
  }

  #addTotalCost(total: number): void {
    const before = this.file.saved?.costUsd ?? 0;
    this.#unsent.costUsd += total >= before ? total - before : total;
    this.file.update({ costUsd: total });
  }

  #addTokens(value: unknown): boolean {
    const { data } = Tokens.safeParse(value);
    if (!data) return false;
    const { inputTokens, outputTokens, cachedReadTokens, cachedWriteTokens, totalTokens } = data;
    // Some agents count cached tokens as input and some beside it, which shows in their total.
    const cached = cachedReadTokens + cachedWriteTokens;
    const isBeside = cached > inputTokens || totalTokens >= inputTokens + cached + outputTokens;
    this.#unsent.inputTokens += inputTokens + (isBeside ? cached : 0);
    this.#unsent.outputTokens += outputTokens;
    this.#unsent.cacheReadTokens += cachedReadTokens;
    this.#unsent.cacheWriteTokens += cachedWriteTokens;
    return true;
  }

  #send(final: boolean): void {
    clearTimeout(this.#timer);
    const { costUsd, ...tokens } = this.#unsent;
    [this.#timer, this.#unsent] = [undefined, nothing()];
    if (costUsd + tokens.inputTokens + tokens.outputTokens === 0) return;
    // The tokens of an agent that prices its own calls must not be priced again.
    const statesCost = Boolean(this.file.saved?.costUsd);
    const report = { ...tokens, model: this.model, costUsd: statesCost ? costUsd : undefined, final };
    this.#sending = this.#sending
      .then(() => this.attempt.reportUsage(report))
      .catch((error: unknown) =>
        this.attempt.log(`What it spent could not be reported: ${messageOf(error)}`),
      );
  }
}
