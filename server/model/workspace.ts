import * as z from 'zod';
import { Feedback } from './feedback';
import { Name } from './fields';
import { limits } from './limits';

const Commit = z.string().regex(/^([0-9a-f]{40}|[0-9a-f]{64})$/, 'Not the full id of a commit');
/** It cannot begin with a dash, so git never takes it for an option. */
const Branch = Name.regex(/^\w[\w./-]*$/, 'Not the name of a branch');
const Path = z.string().min(1).max(limits.pathLength);
const Count = z.int32().min(0);

export const NewStore = z.strictObject({
  id: Name.describe('The same for every daemon that works there, now or later'),
  kind: z
    .enum(['checkout', 'bare', 'folder'])
    .describe('A repository with files or without, or no repository'),
  path: Path,
  project: Commit.nullable().default(null).describe("The repository's first commit, if it is known"),
});
export type NewStore = z.output<typeof NewStore>;

export const Store = z.object({ ...NewStore.shape, host: z.string().nullable() }).meta({ id: 'Store' });
export type Store = z.infer<typeof Store>;

const Whereabouts = z.object({
  store: Store,
  branch: z.string().nullable(),
  base: z.string().nullable(),
  commit: z.string().nullable().describe('Where an attempt last left the branch'),
});
export type Whereabouts = z.infer<typeof Whereabouts>;

export const WorkspaceFacts = z.object({
  startOvers: z.int().describe('How often the task has been started over'),
  earlier: Whereabouts.nullable().describe("Where the task's earlier attempts worked"),
  dependencies: z.array(Whereabouts.extend({ id: z.string(), title: z.string(), branch: z.string() })),
});
export type WorkspaceFacts = z.infer<typeof WorkspaceFacts>;

export const WorkspaceInUse = z.strictObject({ branch: Branch.optional() });

export const ChangedFile = z.strictObject({
  path: Path,
  oldPath: Path.optional().describe('Where it was renamed from'),
  status: z.enum(['added', 'modified', 'deleted', 'renamed']),
  mode: z
    .string()
    .regex(/^[0-7]{6}$/)
    .optional()
    .describe("Git's mode, if it has changed or is not a plain file's"),
  additions: Count,
  deletions: Count,
  patch: z.string().optional().describe('Its hunks, as in a unified diff'),
  omitted: z.enum(['binary', 'too_large']).optional().describe('Why it has no patch'),
});
export type ChangedFile = z.infer<typeof ChangedFile>;

export const NewDiff = z.strictObject({
  branch: Branch,
  base: Commit,
  commit: Commit,
  fileCount: Count.describe('With those that `files` has no room for'),
  additions: Count,
  deletions: Count,
  files: z.array(ChangedFile).max(limits.diffFiles),
});
export type NewDiff = z.infer<typeof NewDiff>;

export const DiffFacts = z.object({
  ...NewDiff.omit({ files: true }).shape,
  attemptId: z.string(),
  attemptNumber: z.int(),
  store: Store,
  mergeCommand: z.string().describe("For a shell on the store's host. For a bare repository, inside a clone"),
  comments: z.array(Feedback).describe('On its lines, oldest first'),
});
export type DiffFacts = z.infer<typeof DiffFacts>;

export const Diff = DiffFacts.extend({ files: z.array(ChangedFile) }).meta({ id: 'Diff' });
export type Diff = z.infer<typeof Diff>;
