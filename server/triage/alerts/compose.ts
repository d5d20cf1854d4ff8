import type { Finding } from '../../model/finding';
import { clip, duration, plural } from '../../model/text';
import type { Alert } from '../../platform/generated/client';

export type News =
  | { type: 'finding.opened'; finding: Finding }
  /** `continuesAs` is the finding that has taken over its tasks, which are then still stuck. */
  | { type: 'finding.cleared'; finding: Finding; continuesAs: Pick<Finding, 'key' | 'summary'> | null }
  | { type: 'alert.test'; actor: string };

/** Builds a row of the outbox, without its id. */
export function compose({ id, format }: Alert, news: News, now: Date, publicUrl: string) {
  const { type } = news;
  const linkTo = (key?: string) => `${publicUrl}/${key ? `?${new URLSearchParams({ finding: key })}` : ''}`;
  const data = dataOf(news, linkTo);
  const body = format === 'slack' ? forSlack(news, data, now) : { type, timestamp: now.toISOString(), data };
  return {
    alertId: id,
    type,
    findingKey: 'finding' in news ? news.finding.key : null,
    summary: data.summary,
    body: JSON.stringify(body),
    createdAt: now,
  };
}

function dataOf(news: News, linkTo: (key?: string) => string) {
  if (news.type === 'alert.test')
    return { summary: `${news.actor} is testing this destination. Nothing is wrong.`, url: linkTo() };

  const { key, cause, severity, summary, evidence, since, source, taskCount, heldUpCount } = news.finding;
  const data = { key, cause, severity, summary, evidence, since, source, taskCount, heldUpCount };
  return news.type === 'finding.opened'
    ? { ...data, url: linkTo(key) }
    : { ...data, url: linkTo(news.continuesAs?.key ?? key), continuesAs: news.continuesAs };
}

/** The three characters that Slack reads as markup, through which a title could mention a whole channel. */
const escaped = (text: string) =>
  text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');

function forSlack(news: News, { summary, url }: { summary: string; url: string }, now: Date) {
  const { label, details } = wordsOf(news, now);
  const link = `<${escaped(url)}|Open in Signalbox>`;
  const plain = (text: string) => ({ type: 'plain_text', text: clip(text), emoji: false });
  return {
    // For notifications, and for receivers that know no blocks.
    text: `${label}: ${escaped(summary)} ${link}`,
    blocks: [
      { type: 'section', text: { type: 'mrkdwn', text: `*${label}* · ${link}` } },
      { type: 'section', text: plain(summary) },
      ...details.map((detail) => ({ type: 'context', elements: [plain(detail)] })),
    ],
    unfurl_links: false,
  };
}

function wordsOf(news: News, now: Date): { label: string; details: string[] } {
  if (news.type === 'alert.test') return { label: 'Test', details: [] };
  const { severity, since, source, taskCount, heldUpCount, evidence } = news.finding;
  if (news.type === 'finding.cleared') {
    return news.continuesAs
      ? { label: '↪️ Changed', details: [`Its tasks are still stuck: ${news.continuesAs.summary}`] }
      : { label: '✅ Cleared', details: [`It began ${duration(now.getTime() - Date.parse(since))} ago.`] };
  }
  const behind = heldUpCount > 0 ? `, with ${heldUpCount.toLocaleString('en')} more behind` : '';
  return {
    label: severity === 'critical' ? '🔴 Critical' : '🟠 Warning',
    details: [
      ...(taskCount > 0
        ? [`Stops ${plural(taskCount, 'task')}${behind}${source ? ` in ${source.name}` : ''}.`]
        : []),
      ...evidence.slice(0, 3),
    ],
  };
}
