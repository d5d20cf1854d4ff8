import * as z from 'zod';
import { Name, Prose, Time } from './fields';
import { limits } from './limits';
import { visible } from './visible';

/** The kind of the signal that carries a question. Its payload is `Asked`, and its reply `Answer`. */
export const questionKind = 'question';

const Option = z.strictObject({ id: Name, label: Name });

const distinct = (texts: string[]) => new Set(texts).size === texts.length;

export const NewQuestion = z.strictObject({
  text: Prose,
  command: Prose.optional().describe('What is to be run or changed. It is shown letter for letter'),
  options: z
    .array(Option)
    .max(limits.questionOptions)
    .refine((options) => distinct(options.map(({ id }) => id)), 'No two may have the same id')
    .refine((options) => distinct(options.map(({ label }) => label)), 'No two may have the same label')
    .default([]),
  freeText: z.boolean().default(false).describe('Words alone are an answer too, as they are without options'),
  key: Name.optional().describe('Comes back with the answer, by which a later attempt can recognise it'),
});
export type NewQuestion = z.input<typeof NewQuestion>;

export const Asked = z.object({
  text: z.string(),
  command: z.string().nullable(),
  options: z.array(z.object({ id: z.string(), label: z.string() })),
  freeText: z.boolean(),
  key: z.string().nullable(),
});
export type Asked = z.infer<typeof Asked>;

export const Answer = z
  .object({
    questionId: z.string(),
    key: z.string().nullable(),
    option: z.string().nullable().describe('The id of the option that was chosen. Null for words alone'),
    text: z.string().describe('What the person wrote, which may be empty beside an option'),
    by: z.string(),
  })
  .meta({ id: 'Answer' });
export type Answer = z.infer<typeof Answer>;

export const Question = Asked.extend({
  id: z.string().describe('That of its signal'),
  taskId: z.string(),
  attemptId: z.string(),
  state: z.enum(['open', 'answered', 'withdrawn']),
  createdAt: Time,
  answer: Answer.nullable(),
}).meta({ id: 'Question' });
export type Question = z.infer<typeof Question>;

/** A question as one text, as the feedback that answers it has it. */
export const wordingOf = ({ text, command }: Asked) => (command === null ? text : `${text}\n${command}`);

/** The reason of a block on these questions. It is shown where terminal escapes are obeyed, so they are named. */
export const reasonOf = (questions: Asked[]) => visible(questions.map(wordingOf).join('\n\n'));

/** Equal for questions that a person cannot tell apart. */
export const likenessOf = ({ text, command, options, freeText }: Asked) =>
  JSON.stringify([text, command, options.map(({ id, label }) => [id, label]), freeText]);

export const labelOf = ({ options }: Asked, optionId: string | null) =>
  options.find(({ id }) => id === optionId)?.label;

/** Begins the evidence that repeats a long question, for readers such as alerts that are not given the question. */
export const inFullLead = 'In full:';

/** A finding's evidence, where its question is on show. */
export const besideQuestion = ({ evidence, question }: { evidence: string[]; question?: unknown }) =>
  question ? evidence.filter((sentence) => !sentence.startsWith(inFullLead)) : evidence;
