import { memo } from 'react';
import ReactMarkdown, { type Components } from 'react-markdown';
import remarkGfm from 'remark-gfm';
import { plainText } from './escapes';
import { isCheapMarkdown } from './markdown-cost';

const components: Components = {
  a: ({ href, children }) =>
    href ? (
      <a href={href} target="_blank" rel="noopener noreferrer" className="link">
        {children}
      </a>
    ) : (
      children
    ),
  // Loading an image would tell its host who is reading, and whatever the agent put in its address.
  img: ({ alt }) => <span className="text-faint">[image{alt && `: ${alt}`}]</span>,
  input: ({ checked }) => (checked ? '☑' : '☐'),
  // The page's own headings stay above the text's.
  h1: 'h3',
  h2: 'h3',
  h3: 'h4',
  h5: 'h4',
  h6: 'h4',
};

const webOnly = (url: string) => (/^https?:\/\//i.test(url) ? url : undefined);

/** Untrusted Markdown: HTML shows as text, images do not load, and links lead only to the web. */
export const Markdown = memo(function Markdown({ text }: { text: string }) {
  const plain = plainText(text);
  if (!isCheapMarkdown(plain)) return <div className="wrap-anywhere whitespace-pre-wrap">{plain}</div>;
  return (
    <div className="markdown">
      <ReactMarkdown remarkPlugins={[remarkGfm]} components={components} urlTransform={webOnly}>
        {plain}
      </ReactMarkdown>
    </div>
  );
});
