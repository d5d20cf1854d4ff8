import { type Dispatcher, request } from 'undici';
import * as z from 'zod';
import { Refusal } from '../../model/errors';
import { Masker } from '../../model/masker';
import { clip, duration } from '../../model/text';
import { credentialVariable } from './settings';

/** One company of one Paperclip server. */
export interface Connection {
  api: Api;
  companyId: string;
}

/** Paperclip could not be read, or did not take a call. `status` is set if it answered. */
export class CallFailed extends Refusal {
  constructor(
    message: string,
    readonly httpStatus?: number,
  ) {
    super('invalid', message);
  }
}

const Complaint = z.object({ error: z.string() });
const Health = z.object({ status: z.string(), deploymentMode: z.string() });

const networkFaults: Record<string, string> = {
  ECONNREFUSED: 'Nothing is listening at',
  ENOTFOUND: 'No host has the name in',
  EAI_AGAIN: 'No name server answered for',
};

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Paperclip's HTTP API. Whatever goes wrong is a `CallFailed` that names the address. No redirect is followed. */
export class Api {
  readonly #credential: string | undefined;
  readonly #mask: (text: string) => string;

  constructor(
    readonly origin: string,
    credential: string | undefined,
    private readonly timeoutMs: number,
    private readonly dispatcher: Dispatcher,
  ) {
    this.#credential = credential;
    this.#mask = new Masker(credential ? [credential] : []).mask;
  }

  /** It is asked without the credential, which must not go to whatever else may have taken the address. */
  async checkHealth(): Promise<void> {
    const { statusCode, json, text } = await this.#send('GET', '/health');
    const health = Health.safeParse(json).data;
    if (health?.status === 'starting') throw new CallFailed(`Paperclip at ${this.origin} is still starting.`);
    if (health?.status === 'ok') return;

    const complaint = Complaint.safeParse(json).data?.error;
    if (health || complaint === 'database_unreachable')
      throw new CallFailed(
        `Paperclip at ${this.origin} says that it is not well: ${clip(complaint ?? health?.status ?? '', 200)}.`,
      );
    // In its private mode it refuses every name but those on its list, and says how to add one.
    if (statusCode === 403 && text.includes('paperclipai'))
      throw new CallFailed(
        `Paperclip at ${this.origin} refuses that host name: ${clip(complaint ?? text, 300)}`,
      );
    throw new CallFailed(
      statusCode >= 500
        ? `The program at ${this.origin} answers HTTP ${statusCode}. If it is a proxy, Paperclip is not running behind it.`
        : `The program at ${this.origin} is not Paperclip: its answer to /api/health is ${statusCode === 200 ? 'of another form' : `HTTP ${statusCode}`}.`,
    );
  }

  async get<Schema extends z.ZodType>(path: string, schema: Schema): Promise<z.infer<Schema>> {
    const { data, error } = schema.safeParse(await this.call('GET', path));
    if (!error) return data;
    const [issue] = error.issues;
    const where = issue?.path.join('.') || 'the body';
    throw new CallFailed(
      `Paperclip at ${this.origin} answered GET /api${path.split('?')[0]} in a form that we do not know. At ${where}: ${issue?.message}.`,
    );
  }

  /** Undefined for a record that is not there. */
  find<Schema extends z.ZodType>(path: string, schema: Schema): Promise<z.infer<Schema> | undefined> {
    return this.get(path, schema).catch((error: unknown) => {
      if (error instanceof CallFailed && error.httpStatus === 404) return undefined;
      throw error;
    });
  }

  async call(method: 'GET' | 'POST' | 'PATCH', path: string, body?: object): Promise<unknown> {
    const { statusCode, json } = await this.#send(method, path, body, this.#credential);
    if (statusCode < 300) return json;

    const complaint = clip(Complaint.safeParse(json).data?.error ?? 'no reason given', 300).replace(
      /\.$/,
      '',
    );
    const said = `HTTP ${statusCode}, ${complaint}`;
    if (statusCode !== 401 && !(statusCode === 403 && method === 'GET'))
      throw new CallFailed(
        `Paperclip at ${this.origin} refused ${method} /api${path.split('?')[0]} (${said}).`,
        statusCode,
      );
    const lead = this.#credential ? 'refused the credential' : 'asks for a credential';
    throw new CallFailed(
      `Paperclip at ${this.origin} ${lead} (${said}). Give a board API key, in ${credentialVariable} or in Settings.`,
      statusCode,
    );
  }

  async #send(method: Dispatcher.HttpMethod, path: string, body?: object, credential?: string) {
    const signal = AbortSignal.timeout(this.timeoutMs);
    try {
      const answer = await request(`${this.origin}/api${path}`, {
        method,
        signal,
        dispatcher: this.dispatcher,
        headers: {
          accept: 'application/json',
          ...(body && { 'content-type': 'application/json' }),
          ...(credential && { authorization: `Bearer ${credential}` }),
        },
        body: body && JSON.stringify(body),
      });
      const text = this.#mask(await answer.body.text());
      return { statusCode: answer.statusCode, text, json: parseJson(text) };
    } catch (error) {
      if (signal.aborted)
        throw new CallFailed(`The server at ${this.origin} has not answered in ${duration(this.timeoutMs)}.`);
      const { code = '', name, message } = error as NodeJS.ErrnoException;
      if (name === 'HTTPParserError')
        throw new CallFailed(`The program at ${this.origin} is not Paperclip: it does not speak HTTP.`);
      const known = networkFaults[code];
      throw new CallFailed(
        known
          ? `${known} ${this.origin}.`
          : `${this.origin} cannot be reached: ${clip(message.trim() || code, 200)}.`,
      );
    }
  }
}
