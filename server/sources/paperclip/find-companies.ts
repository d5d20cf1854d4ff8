import * as z from 'zod';
import { isUrl } from '../location';
import { unreadable } from '../source-file';
import type { Api } from './api';
import { Company } from './records';

function parseAddress(typed: string): URL {
  const text = typed.trim();
  if (!text) throw unreadable('Give the address of its server, such as http://localhost:3100.');
  const url = URL.parse(isUrl(text) || text.includes('://') ? text : `http://${text}`);
  if (!url || !isUrl(url.href))
    throw unreadable('That is no address. Give one such as http://localhost:3100.');
  if (url.username || url.password)
    throw unreadable('Leave the credential out of the address, since the address is shown to everyone.');
  return url;
}

export const originOf = (location: string) => parseAddress(location).origin;

export const companyAt = (location: string) =>
  /^\/api\/companies\/([\w-]+)/.exec(parseAddress(location).pathname)?.[1];

/** The companies that the credential may see, or the one that the location is a page of. */
export async function findCompanies(api: Api, location: string) {
  await api.checkHealth();
  const all = await api.get('/companies', z.array(Company));
  // Paperclip's own pages begin with the prefix of the company's issues.
  const [id, prefix] = [companyAt(location), parseAddress(location).pathname.split('/')[1]?.toUpperCase()];
  const named = all.filter((one) => (id ? one.id === id : one.issuePrefix?.toUpperCase() === prefix));
  const active = all.filter(({ status }) => status !== 'archived');
  // A mistyped prefix must not show everyone the companies that it was meant to leave out.
  if (named.length === 0 && prefix && prefix !== 'API' && active.length > 0)
    throw unreadable(
      `Paperclip at ${api.origin} shows us no company with the prefix ${prefix}. Give a page of one company, or ${api.origin} alone for all of them.`,
    );
  const companies = id || named.length > 0 ? named : active;
  if (companies.length === 0)
    throw unreadable(`Paperclip at ${api.origin} shows us no ${id ? 'company with that id' : 'company'}.`);
  const found = companies.map(({ id, name }) => ({
    name,
    identity: id,
    location: `${api.origin}/api/companies/${id}`,
  }));
  return { found, skipped: [] };
}
