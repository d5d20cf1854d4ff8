import type { CreateElicitationResponse, ElicitationContentValue } from '@agentclientprotocol/sdk';
import * as z from 'zod';
import { limits } from '../../../../server/model/limits';
import type { Answer, NewQuestion } from '../../../../server/model/question';
import { clip } from '../../../../server/model/text';

/** What an agent wants to know, as questions for people, and how their answers go back to it. */
export interface Form<Reply> {
  questions: NewQuestion[];
  /** Nothing if the answers do not fit the form. They then reach the agent as a message. */
  reply: (answers: Answer[]) => Reply | undefined;
}

interface Choice {
  value: string;
  title?: string | null;
  description?: string | null;
}

const decline = { id: 'decline', label: 'Decline to answer' };

/** The choices are buttons where they can be, and are spelled out in the text where a button cannot say it all. */
function questionOf(
  text: string,
  choices: Choice[],
  freeText: boolean,
): Required<Omit<NewQuestion, 'command' | 'key'>> {
  const titles = choices.map(({ title, value }) => (title ?? value).replace(/[\s\p{Cc}]+/gu, ' ').trim());
  const labels = titles.map((title) => clip(title, limits.labelLength));
  const fit =
    choices.length < limits.questionOptions &&
    new Set([...labels, '', decline.label]).size === labels.length + 2;
  const isPlain =
    fit && choices.every(({ description }, index) => !description && labels[index] === titles[index]);
  const list = choices.map(
    ({ description }, index) => `- ${titles[index]}${description ? `: ${description}` : ''}`,
  );
  return {
    text: isPlain ? text : [text, '', ...list].join('\n'),
    options: fit ? labels.map((label, index) => ({ id: String(index + 1), label })) : [],
    freeText: freeText || !fit || choices.length === 0,
  };
}

const chosen = (choices: Choice[], { option, text }: Answer) =>
  choices[Number(option) - 1] ?? choices.find(({ value, title }) => [value, title].includes(text.trim()));

/** The option and the words beside it. */
const inWords = (choices: Choice[], answer: Answer) =>
  [choices[Number(answer.option) - 1]?.value, answer.text].filter(Boolean).join('\n');

export function operatorForm(question: string, options: string[]): Form<string> {
  const choices = options.map((value) => ({ value }));
  return {
    questions: [questionOf(question, choices, true)],
    reply: ([answer]) => answer && inWords(choices, answer),
  };
}

const QwenQuestions = z.object({
  questions: z
    .array(
      z.object({
        question: z.string(),
        options: z.array(z.object({ label: z.string(), description: z.string().optional() })).default([]),
      }),
    )
    .min(1),
});

/** Qwen Code sends its questions as a request for permission, and wants the answers by number beside the outcome. */
export function qwenForm(rawInput: unknown): Form<Record<string, string>> | undefined {
  const asked = QwenQuestions.safeParse(rawInput).data?.questions;
  if (!asked) return undefined;
  const choices = asked.map(({ options }) =>
    options.map(({ label, description }) => ({ value: label, description })),
  );
  return {
    questions: asked.map(({ question }, index) => questionOf(question, choices[index] ?? [], true)),
    reply: (answers) =>
      Object.fromEntries(answers.map((answer, index) => [index, inWords(choices[index] ?? [], answer)])),
  };
}

const Words = z.string().nullish();
const Titled = z.array(z.object({ const: z.string(), title: Words, description: Words })).nullish();
const Choices = z.object({ enum: z.array(z.string()).nullish(), oneOf: Titled, anyOf: Titled });
const Field = Choices.extend({
  type: z.string(),
  title: Words,
  description: Words,
  items: Choices.optional(),
});
type Field = z.infer<typeof Field>;
const Schema = z.object({ properties: z.record(z.string(), Field).default({}) });

function choicesOf(field: Field): Choice[] {
  if (field.type === 'boolean') return [{ value: 'Yes' }, { value: 'No' }];
  const { enum: values, oneOf, anyOf } = field.items ?? field;
  const titled = (oneOf ?? anyOf)?.map(({ const: value, ...words }) => ({ value, ...words }));
  return titled ?? values?.map((value) => ({ value })) ?? [];
}

function valueOf(field: Field, answer: Answer): ElicitationContentValue | undefined {
  const choices = choicesOf(field);
  const choice = chosen(choices, answer)?.value;
  if (field.type === 'boolean') return choice === undefined ? undefined : choice === 'Yes';
  if (field.type === 'array') {
    const named = answer.text
      .split(/[,\n]/)
      .map((text) => chosen(choices, { ...answer, option: null, text })?.value);
    return choice !== undefined ? [choice] : named.every((value) => value !== undefined) ? named : undefined;
  }
  if (choices.length > 0) return choice;
  if (field.type === 'string') return answer.text;
  const number = Number(answer.text.trim() || NaN);
  return (field.type === 'integer' ? Number.isInteger : Number.isFinite)(number) ? number : undefined;
}

/** A question for each field of the form. One with no fields is a plain yes or no. */
export function elicitationForm(message: string, schema: unknown): Form<CreateElicitationResponse> {
  const properties = Schema.safeParse(schema).data?.properties ?? {};
  // Claude Code and Codex put a field for the person's own words beside each choice.
  const ownWordsOf = (name: string) =>
    ['_custom', '_note', '__other'].map((end) => name + end).find((other) => other in properties);
  const companions = Object.keys(properties).map(ownWordsOf);
  const fields = Object.entries(properties).filter(([name]) => !companions.includes(name));

  const questions = fields.map(([name, field]) => {
    const about = field.description ?? (fields.length > 1 ? (field.title ?? name) : message);
    const several = field.type === 'array' ? ['For several, write them with commas between.'] : [];
    const text = [...new Set([message, about, ...several])].join('\n\n');
    return questionOf(text, choicesOf(field), Boolean(ownWordsOf(name)) || several.length > 0);
  });
  if (questions.length === 0) questions.push(questionOf(message, [{ value: 'Accept' }], false));

  return {
    questions: questions.map((question) => ({ ...question, options: [...question.options, decline] })),
    reply(answers) {
      if (answers.some(({ option }) => option === decline.id)) return { action: 'decline' };
      const content: Record<string, ElicitationContentValue> = {};
      for (const [index, [name, field]] of fields.entries()) {
        const [answer, ownWords] = [answers[index]!, ownWordsOf(name)];
        const value = valueOf(field, answer);
        if (value === undefined && !ownWords) return undefined;
        if (value !== undefined) content[name] = value;
        if (ownWords && answer.text) content[ownWords] = answer.text;
      }
      return { action: 'accept', content };
    },
  };
}
