import {
  client,
  type ClientApp,
  type CreateElicitationResponse,
  type PermissionOption,
  type RequestPermissionRequest,
  type RequestPermissionResponse,
} from '@agentclientprotocol/sdk';
import { pause } from '../../../../sdk/pause';
import type { Answer, NewQuestion } from '../../../../server/model/question';
import type { Dialogue } from './dialogue';
import { elicitationForm, type Form, operatorForm, qwenForm } from './forms';
import { messageOfAnswer } from './pending-messages';
import type { People } from './people';
import { choose, type Permissions } from './permissions';
import { dig, type ToolCall } from './tool-call';
import type { Transcript } from './transcript';

/** OpenCode gives up a silent call of an MCP tool after a minute. */
const longestToolCallMs = 50_000;

const remarkMs = 2000;

const noAnswerYet =
  'Nobody has answered yet. Stop here, and do not guess: the answer will come as your next message.';

/** Answers what an agent asks of us while it works. */
export class Requests {
  constructor(
    private readonly dialogue: Dialogue,
    private readonly transcript: Transcript,
    private readonly permissions: Permissions,
    private readonly people: People,
  ) {}

  /** The SDK answers any other request with "method not found". */
  get client(): ClientApp {
    return client({ name: 'signalbox' })
      .onNotification('session/update', ({ params }) => this.dialogue.take(params))
      .onRequest('session/request_permission', ({ params, signal }) => this.#permit(params, signal))
      .onRequest('elicitation/create', async ({ params }): Promise<CreateElicitationResponse> => {
        if (params.mode !== 'form') return { action: 'decline' };
        const form = elicitationForm(params.message, dig(params, 'requestedSchema'));
        return (await this.#fill(form, this.dialogue.promptOver)) ?? { action: 'cancel' };
      });
  }

  readonly askOperator = async (question: string, options: string[]): Promise<string> => {
    const { promptOver } = this.dialogue;
    const timer = setTimeout(() => promptOver.aborted || this.dialogue.interrupt(), longestToolCallMs);
    const answer = await this.#fill(operatorForm(question, options), promptOver).finally(() =>
      clearTimeout(timer),
    );
    return answer ?? noAnswerYet;
  };

  async #permit(
    { toolCall, options }: RequestPermissionRequest,
    dropped: AbortSignal,
  ): Promise<RequestPermissionResponse> {
    const { promptOver } = this.dialogue;
    if (promptOver.aborted) return choose(options, undefined);
    const call = this.transcript.requested(toolCall);
    this.dialogue.askedForPermission();
    if (promptOver.aborted) return this.#undecided(call, options);

    const form =
      (call.name ?? 'ask_user_question') === 'ask_user_question' && !mayAct(call) && qwenForm(call.rawInput);
    if (form) {
      const answers = await this.#fill(form, promptOver);
      return { ...choose(options, answers && true), ...(answers && { answers }) };
    }

    // A permission that the agent no longer waits for is not asked for, unless the attempt is to end blocked on it.
    const withdraw = new AbortController();
    for (const signal of [promptOver, dropped])
      signal.addEventListener('abort', () => this.people.overdue.aborted || withdraw.abort());
    const ruling = await unless(promptOver, this.permissions.decide(call, withdraw.signal));
    if (!ruling) return this.#undecided(call, options);

    const { decision, answered, isRepeat } = ruling;
    this.transcript.decided(call, decision);
    if (!decision.allowed) this.dialogue.refused(Boolean(isRepeat));
    if (answered) {
      const { question, answer } = answered;
      if (!answer.text) this.dialogue.hasHeard(answer.questionId);
      else if (decision.allowed) this.#remark(question, answer);
      else this.dialogue.enqueue(messageOfAnswer(question, answer));
    }
    return choose(options, decision.allowed);
  }

  /** Left to itself, the agent would say that the call was rejected, though nobody has done that. */
  #undecided(call: ToolCall, options: PermissionOption[]): RequestPermissionResponse {
    const why = this.people.overdue.aborted ? 'nobody had answered yet' : 'the agent was interrupted';
    this.transcript.notRun(call, why);
    return choose(options, undefined);
  }

  /** Answers that come once the agent has stopped waiting go into its next prompt. */
  async #fill<Reply>({ questions, reply }: Form<Reply>, over: AbortSignal): Promise<Reply | undefined> {
    const filling = Promise.all(questions.map((question) => this.people.ask(question))).then((answers) => {
      const isWhole = answers.every((answer) => answer !== undefined);
      const filled = isWhole && !over.aborted ? reply(answers) : undefined;
      for (const [index, question] of questions.entries()) {
        const answer = answers[index];
        if (!answer) continue;
        if (filled === undefined) this.dialogue.enqueue(messageOfAnswer(question, answer));
        else if (answer.option && answer.text && !question.freeText) this.#remark(question, answer);
        else this.dialogue.hasHeard(answer.questionId);
      }
      return filled;
    });
    return unless(over, filling);
  }

  /**
   * The protocol has no room for words beside a choice. They are not worth reopening work that has just finished, so an
   * agent that ends at once gets them with its next attempt.
   */
  #remark(question: NewQuestion, answer: Answer): void {
    const { promptOver } = this.dialogue;
    void pause(remarkMs, promptOver).then(
      () => promptOver.aborted || this.dialogue.enqueue(messageOfAnswer(question, answer)),
    );
  }
}

/** An answer to a question must never pass for leave to run or change something. */
const mayAct = ({ kind }: ToolCall) => Boolean(kind) && kind !== 'think' && kind !== 'other';

/** Resolves with nothing as soon as the signal aborts, and leaves the work to go on. */
function unless<Value>(signal: AbortSignal, work: Promise<Value>): Promise<Value | undefined> {
  return new Promise((resolve, reject) => {
    work.then(resolve, reject);
    if (signal.aborted) resolve(undefined);
    signal.addEventListener('abort', () => resolve(undefined));
  });
}
