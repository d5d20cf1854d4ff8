import { appendFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Readable } from 'node:stream';
import type { Attempt } from '../../../sdk/attempt';
import { MaskedStream, type Masker } from '../../../server/model/masker';
import { withoutServerSecrets } from '../../../server/model/secrets';
import type { Folder } from '../workspace/folder';
import { createScratch, removeScratch } from '../workspace/scratch';
import { CapturedOutput } from './captured-output';
import { writePrompt } from './prompt';
import { SupervisedProcess, type Supervision } from './supervised-process';

export interface Gateway {
  provider: 'openai' | 'anthropic';
  upstream: string;
}

export interface Wrapped extends Supervision {
  command: string[];
  folder: Folder;
  gateways: Gateway[];
  masker: Masker;
}

/** EX_TEMPFAIL and EX_CONFIG of sysexits.h. */
const exitCodes = { release: 75, block: 78 };

/** Runs the command for one attempt, and ends the attempt as its exit code says. */
export async function runCommand(attempt: Attempt, wrapped: Wrapped) {
  const { command, folder, gateways, masker } = wrapped;
  const prompt = await writePrompt(attempt);
  attempt.abortSignal.throwIfAborted();
  const cwd = folder.open(attempt.task.id);

  const scratch = createScratch();
  const [attemptFile, signalsFile] = [join(scratch, 'attempt.json'), join(scratch, 'signals.jsonl')];
  let running;
  try {
    writeFileSync(attemptFile, JSON.stringify({ ...attempt.claim, signals: attempt.signals }));
    writeFileSync(signalsFile, '');
    const env = {
      ...environment(attempt, gateways),
      SIGNALBOX_ATTEMPT_FILE: attemptFile,
      SIGNALBOX_SIGNALS_FILE: signalsFile,
    };
    running = new SupervisedProcess(attempt, { command, cwd, env, scratch }, wrapped);
    const { child } = running;
    const [stdout, stderr] = [capture(child.stdout, attempt, masker), capture(child.stderr, attempt, masker)];
    // A command need not read its prompt.
    child.stdin.on('error', () => {}).end(prompt);
    // Nothing shows whether it reads this file, so only its own call acknowledges what is added there.
    const stopListening = attempt.onSignal(
      (signal) => appendFileSync(signalsFile, `${JSON.stringify(signal)}\n`),
      {
        acknowledge: false,
      },
    );
    const { code, signal } = await running.exited().finally(stopListening);

    const [output, said] = [stdout(), stderr().end()];
    if (code === 0) return output.toResult();
    if (code === exitCodes.release) return attempt.release({ reason: said || undefined });
    if (code === exitCodes.block)
      return attempt.block(said || 'The command exited with 78, and gave no reason.');
    const how = signal
      ? `was killed by ${signal}${code ? `, with the exit code ${code}` : ''}`
      : `exited with ${code}`;
    throw new Error(said ? `${said}\n(The command ${how}.)` : `The command ${how}.`);
  } finally {
    if (running) running.close();
    else removeScratch(scratch);
  }
}

/** Masks a stream, and sends it to the attempt's log. The function returned ends it, and answers with what it held. */
function capture(stream: Readable, attempt: Attempt, masker: Masker): () => CapturedOutput {
  // Each stream is masked by itself, since a write to the other can fall in the middle of a secret.
  const [masked, captured] = [new MaskedStream(masker), new CapturedOutput()];
  const pass = (text: string) => {
    if (!text) return;
    captured.add(text);
    attempt.write(text);
  };
  stream.setEncoding('utf8').on('data', (text: string) => pass(masked.write(text)));
  return () => {
    pass(masked.end());
    return captured;
  };
}

function environment(attempt: Attempt, gateways: Gateway[]): NodeJS.ProcessEnv {
  const env = withoutServerSecrets(process.env);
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
