import { mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import * as z from 'zod';
import { readPlainFile, replaceFile } from '../../workspace/plain-file';

const Saved = z.object({
  agent: z.string(),
  id: z.string(),
  /** The keys of the parts of prompts that have reached the model. */
  told: z.array(z.string()).default([]),
  /** The agent's own running total, as far as it has been reported. */
  costUsd: z.number().default(0),
  isFull: z.boolean().default(false),
  /** How often in a row the agent has died or hung while loading it. */
  failedLoads: z.int().default(0),
  /** The last attempt that saved the output folder, and whether a later one may have written to it and not done so. */
  outputSavedBy: z.string().optional(),
  hasUnsavedOutput: z.boolean().default(false),
});
export type Saved = z.infer<typeof Saved>;

/** What a task's later attempts need in order to go on with its conversation. It is written at each change. */
export class ConversationFile {
  readonly #path: string;
  #saved: Saved | undefined;

  constructor(stateDir: string) {
    this.#path = join(stateDir, 'conversation.json');
    try {
      this.#saved = Saved.parse(JSON.parse(readPlainFile(this.#path) ?? ''));
    } catch {
      // With none that can be read, a new conversation gets the whole story.
    }
  }

  get saved(): Readonly<Saved> | undefined {
    return this.#saved;
  }

  begin(agent: string, id: string): void {
    this.#write(Saved.parse({ agent, id }));
  }

  hasTold(key: string): boolean {
    return this.#saved?.told.includes(key) ?? false;
  }

  addTold(keys: string[]): void {
    this.update({ told: [...new Set([...(this.#saved?.told ?? []), ...keys])] });
  }

  removeTold(keys: string[]): void {
    this.update({ told: this.#saved?.told.filter((key) => !keys.includes(key)) });
  }

  update(change: Partial<Saved>): void {
    try {
      if (this.#saved) this.#write({ ...this.#saved, ...change });
    } catch {
      // A full disk must not stop running work. At worst the next attempt tells the agent something twice.
    }
  }

  #write(saved: Saved): void {
    this.#saved = saved;
    mkdirSync(dirname(this.#path), { recursive: true, mode: 0o700 });
    replaceFile(this.#path, JSON.stringify(saved));
  }
}
