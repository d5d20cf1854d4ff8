import * as z from 'zod';
import { Id, PageRequest, Prose, Time } from './fields';
import { limits } from './limits';

/** What a note is on. Exactly one of these is given. */
export const NoteSubject = z.strictObject({
  findingKey: z
    .string()
    .min(1)
    .max(limits.titleLength)
    .optional()
    .describe('A new note goes on its latest entry in the history. A list has the notes of them all'),
  findingId: Id.optional().describe('One entry in the history of findings'),
  taskId: Id.optional(),
  daemonId: Id.optional().describe('A list has the notes of every generation of its name'),
});
export type NoteSubject = z.infer<typeof NoteSubject>;

export const NewNote = NoteSubject.extend({ text: Prose });
export const NoteQuery = NoteSubject.extend(PageRequest.shape);

export const Note = z
  .object({
    id: z.string(),
    findingId: z.string().nullable(),
    taskId: z.string().nullable(),
    daemonId: z.string().nullable(),
    author: z.string(),
    text: z.string(),
    createdAt: Time,
  })
  .meta({ id: 'Note' });
export type Note = z.infer<typeof Note>;
