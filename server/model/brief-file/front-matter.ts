import * as z from 'zod';
import { NewBrief } from '../brief';
import { Name } from '../fields';

const Timing = z.object({ cron: z.string(), timezone: z.string(), name: z.string() }).partial();

/** The fields of a brief's front matter. */
export const FrontMatter = NewBrief.omit({ body: true }).extend({
  /** Of the tasks that name none. */
  queue: Name.optional(),
  /** A cron line, with the schedule's zone and name beside it. Or all three, under it. */
  schedule: z.union([z.string(), Timing]).optional(),
  ...Timing.omit({ cron: true }).shape,
});

/** What note-taking programs and site generators keep in front matter for themselves. It is passed over. */
export const editorFields = [
  'tags',
  'tag',
  'date',
  'created',
  'updated',
  'modified',
  'lastmod',
  'date created',
  'date modified',
  'aliases',
  'author',
  'authors',
  'categories',
  'cssclasses',
];
