import type { EventBody } from '../../model/event';
import { limits } from '../../model/limits';
import { clip, excerpt } from '../../model/text';
import type { MirrorDaemon, MirrorRows } from '../mirror';
import type { MirrorIds } from '../mirror-ids';
import { isFaulty } from './read-run';
import type { Agent, Call, Run, Turn } from './run';

type RunIdentity = Record<'briefId' | 'taskId' | 'attemptId' | 'externalId' | 'queue', string>;
type TurnRef = { attemptId: string; turnId: string; scope: string; number: number };

const turnStates = {
  open: 'open',
  kept: 'committed',
  discarded: 'rolled_back',
  failed: 'rolled_back',
} as const;
const label = (text: string) => clip(text, limits.nameLength);
/**
 * The model writes its calls into its answer as markup. They have rows of their own, so they are cut from it.
 */
const withoutMarkup = (text: string) => text.replace(/<use_mcp_tool>[^]*|<\/?think>/g, '').trim();

/**
 * Writes a run as the rows and events that one of our own would have left. It goes in the order that things
 * happened and numbers rows as it goes, so a log that has grown gives its earlier rows the same ids.
 */
export class RunWriter {
  /** The id that each turn and call was given. */
  readonly idOf = new Map<Turn | Call | null, string>();
  private readonly generations = new Map<string, number>();
  private readonly subAgents = new Map<Call | null, Agent>();

  constructor(
    private readonly rows: MirrorRows,
    private readonly ids: MirrorIds,
    private readonly identity: RunIdentity,
  ) {}

  record(at: Date, { id, name, generation }: MirrorDaemon, event: EventBody): void {
    const { briefId, taskId } = this.identity;
    this.rows.events.push({
      ...event,
      externalId: `${this.rows.events.length} ${event.kind}`,
      at,
      actor: `${name} #${generation}`,
      briefId,
      taskId: event.kind === 'brief.created' ? null : taskId,
      daemonId: /^(attempt|daemon)\./.test(event.kind) ? id : null,
    });
  }

  daemonOf(agent: Agent, parent: MirrorDaemon | null): MirrorDaemon {
    const name = parent ? label(agent.name) : 'main-agent';
    const generation = (this.generations.get(name) ?? 0) + 1;
    this.generations.set(name, generation);
    const daemon = {
      id: this.ids('daemon', agent.startedAt, this.rows.daemons.length),
      externalId: parent ? label(agent.scope) : this.identity.externalId,
      name,
      generation,
      queues: parent ? [] : [this.identity.queue],
      parentId: parent?.id,
      createdAt: agent.startedAt,
      lastSeenAt: agent.endedAt ?? agent.turns.at(-1)?.startedAt ?? agent.startedAt,
      stoppedAt: agent.endedAt,
    };
    this.rows.daemons.push(daemon);
    return daemon;
  }

  writeRun({ agents }: Run, main: MirrorDaemon): void {
    for (const agent of agents) this.subAgents.set(agent.delegation, agent);
    for (const turn of agents[0].turns) this.writeTurn(turn, 'main', main, null);
  }

  private writeSubAgent(agent: Agent, parent: MirrorDaemon, callId: string): void {
    const daemon = this.daemonOf(agent, parent);
    const data = { name: daemon.name, generation: daemon.generation };
    this.record(agent.startedAt, daemon, {
      kind: 'daemon.registered',
      data: { ...data, queues: [], host: null },
    });
    for (const turn of agent.turns) this.writeTurn(turn, label(agent.scope), daemon, callId);
    if (agent.endedAt) this.record(agent.endedAt, daemon, { kind: 'daemon.stopped', data });
  }

  private writeTurn(turn: Turn, scope: string, daemon: MirrorDaemon, parentCallId: string | null): void {
    const { taskId, attemptId } = this.identity;
    const { number, startedAt, endedAt, state, text } = turn;
    const id = this.ids('turn', startedAt, this.rows.turns.length);
    this.idOf.set(turn, id);
    const summary = state === 'kept' && text !== null ? clip(text, limits.proseLength) : null;
    const row = { attemptId, scope, number, parentCallId };
    this.rows.turns.push({ ...row, id, taskId, state: turnStates[state], summary, startedAt, endedAt });
    this.record(startedAt, daemon, { kind: 'turn.began', data: { ...row, turnId: id, feedbackIds: [] } });

    const turnRef = { attemptId, turnId: id, scope, number };
    const results = turn.calls.map((call) => this.writeCall(call, state === 'kept', turnRef, daemon));
    if (!endedAt) return;
    if (state !== 'kept') return this.writeRollback(turn, endedAt, turnRef, daemon);
    const data = { ...turnRef, summary: summary && clip(withoutMarkup(summary)), results };
    this.record(endedAt, daemon, { kind: 'turn.committed', data });
  }

  private writeCall(call: Call, kept: boolean, turnRef: TurnRef, daemon: MirrorDaemon) {
    const { at, duplicate } = call;
    const callId = this.ids('call', at, this.rows.calls.length);
    this.idOf.set(call, callId);
    const [ok, output] = [!isFaulty(call), call.output ?? call.error];
    const fields = { tool: label(call.tool), key: call.key, arguments: call.arguments, duplicate };
    this.rows.calls.push({
      ...fields,
      id: callId,
      turnId: turnRef.turnId,
      ok: kept ? ok : null,
      output,
      createdAt: at,
    });
    this.record(at, daemon, {
      kind: 'call.staged',
      data: {
        ...turnRef,
        ...fields,
        callId,
        key: call.key && clip(call.key),
        arguments: excerpt(call.arguments),
      },
    });

    const subAgent = this.subAgents.get(call);
    if (subAgent) this.writeSubAgent(subAgent, daemon, callId);
    return { callId, ok, output: excerpt(output) };
  }

  /**
   * MiroThinker gives the next turn no feedback, and a turn that only failed is not in the rollback history.
   */
  private writeRollback({ rollback, text }: Turn, at: Date, turnRef: TurnRef, daemon: MirrorDaemon): void {
    const facts = rollback ?? { cause: 'abandoned', detail: text ?? '', streak: 0, falseDuplicate: false };
    const data = { ...facts, detail: clip(facts.detail) };
    this.record(at, daemon, { kind: 'turn.rolled_back', data: { ...turnRef, ...data, feedbackId: null } });
    if (!rollback) return;
    this.rows.rollbacks.push({
      ...data,
      id: this.ids('rollback', at, this.rows.rollbacks.length),
      at,
      actor: `${daemon.name} #${daemon.generation}`,
      taskId: this.identity.taskId,
      turnId: turnRef.turnId,
      scope: turnRef.scope,
    });
  }
}
