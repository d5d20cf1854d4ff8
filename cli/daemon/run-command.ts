import { once } from 'node:events';
import { appendFileSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Attempt } from '../../sdk/attempt';
import { pause } from '../../sdk/pause';
import { CapturedOutput } from './captured-output';
import { ProcessGroup } from './process-group';
import { writePrompt } from './prompt';

export interface Gateway {
  provider: 'openai' | 'anthropic';
  upstream: string;
}

interface Wrapped {
  program: string;
  args: string[];
  cwd?: string;
  gateways: Gateway[];
}

/** EX_TEMPFAIL and EX_CONFIG of sysexits.h. */
const exitCodes = { release: 75, block: 78 };
/** From SIGTERM to SIGKILL, and from the command's exit until its output has to have ended. */
const lingerMs = 1000;

/** The wrapper's own secrets, which an agent is not to have. */
const withheld = /^SIGNALBOX_(ADMIN_TOKEN|UPSTREAM_.*_KEY)$/;

/** Runs the command for one attempt, and ends the attempt as its exit code says. */
export async function runCommand(attempt: Attempt, { program, args, gateways, ...wrapped }: Wrapped) {
  const prompt = await writePrompt(attempt);
  attempt.abortSignal.throwIfAborted();
  const cwd = wrapped.cwd?.replaceAll('{taskId}', attempt.task.id);
  if (cwd) mkdirSync(cwd, { recursive: true });

  const scratchDir = mkdtempSync(join(tmpdir(), 'signalbox-attempt-'));
  const [attemptFile, signalsFile] = [join(scratchDir, 'attempt.json'), join(scratchDir, 'signals.jsonl')];
  let group;
  try {
    writeFileSync(attemptFile, JSON.stringify({ ...attempt.claim, signals: attempt.signals }));
    writeFileSync(signalsFile, '');
    const env = {
      ...environment(attempt, gateways),
      SIGNALBOX_ATTEMPT_FILE: attemptFile,
      SIGNALBOX_SIGNALS_FILE: signalsFile,
    };
    group = new ProcessGroup(program, args, { cwd, env }, scratchDir);
    const { code, signal, stdout, stderr } = await follow(group, attempt, prompt, signalsFile);

    const said = stderr.end();
    if (code === 0) return stdout.toResult();
    if (code === exitCodes.release) return attempt.release({ reason: said || undefined });
    if (code === exitCodes.block)
      return attempt.block(said || 'The command exited with 78, and gave no reason.');
    const how = signal ? `was killed by ${signal}` : `exited with ${code}`;
    throw new Error(said ? `${said}\n(The command ${how}.)` : `The command ${how}.`);
  } finally {
    if (group) group.close();
    else rmSync(scratchDir, { recursive: true, force: true });
  }
}

function environment(attempt: Attempt, gateways: Gateway[]): NodeJS.ProcessEnv {
  const env = { ...process.env };
  for (const name of Object.keys(env)) if (withheld.test(name)) delete env[name];
  for (const { provider, upstream } of gateways) {
    const { baseURL, apiKey } = attempt.gateway(provider, upstream);
    env[`${provider.toUpperCase()}_BASE_URL`] = baseURL;
    env[`${provider.toUpperCase()}_API_KEY`] = apiKey;
    // Anthropic's SDK would send it as a Bearer token, beside the attempt's.
    if (provider === 'anthropic') delete env.ANTHROPIC_AUTH_TOKEN;
  }
  return {
    ...env,
    SIGNALBOX_URL: attempt.client.url,
    SIGNALBOX_TOKEN: attempt.claim.token,
    SIGNALBOX_ATTEMPT_ID: attempt.id,
    SIGNALBOX_TASK_ID: attempt.task.id,
    SIGNALBOX_DAEMON_ID: attempt.daemon.id,
    TRACEPARENT: attempt.claim.traceparent,
  };
}

async function follow(group: ProcessGroup, attempt: Attempt, prompt: string, signalsFile: string) {
  const { leader } = group;
  const [stdout, stderr] = [new CapturedOutput(), new CapturedOutput()];
  for (const [stream, captured] of [
    [leader.stdout, stdout],
    [leader.stderr, stderr],
  ] as const) {
    stream.setEncoding('utf8').on('data', (text: string) => {
      captured.add(text);
      attempt.write(text);
    });
  }
  // A command need not read its prompt.
  leader.stdin.on('error', () => {}).end(prompt);

  const closed = new AbortController();
  leader.on('close', () => closed.abort());
  attempt.abortSignal.addEventListener('abort', () => {
    group.signal('SIGTERM');
    void pause(lingerMs, closed.signal).then(() => group.signal('SIGKILL'));
  });

  const stopListening = attempt.onSignal((signal) =>
    appendFileSync(signalsFile, `${JSON.stringify(signal)}\n`),
  );
  const [code, signal] = (await once(leader, 'exit').finally(stopListening)) as [
    number | null,
    string | null,
  ];

  // Something that it left behind may hold its output open: a `tee` that is about to end, or a server that never will.
  await pause(lingerMs, closed.signal);
  for (const stream of [leader.stdin, leader.stdout, leader.stderr]) stream.destroy();
  return { code, signal, stdout, stderr };
}
