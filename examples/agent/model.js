// A scripted stand-in for a model, so that the example runs with no key. To use a real one, call it here through
// `new OpenAI(attempt.gateway('openai'))`, and its calls appear in the trace too.

/** Answers with `{content}` when it is done, and with `{content, calls}` when it wants tools. */
export async function askModel(messages) {
  const outputsOf = (tool) => messages.filter((message) => message.tool === tool);
  const [, file] = /^Summarise (.+\.md)$/.exec(messages[0].content) ?? [];

  if (file) {
    const [read] = outputsOf('read_file');
    if (!read) return { content: `Reading ${file}`, calls: [{ tool: 'read_file', input: { name: file } }] };
    const heading = /^#+ (.+)/m.exec(read.content)?.[1] ?? 'No heading';
    return { content: `${heading} (${read.content.match(/\S+/g)?.length ?? 0} words)` };
  }

  const [listing] = outputsOf('list_files');
  if (!listing) {
    // Like a real model it guesses at a file, and stops only when the feedback tells it what went wrong.
    const warned = messages.some(({ content }) => content.includes('INDEX.md'));
    const guess = warned ? [] : [{ tool: 'read_file', input: { name: 'INDEX.md' } }];
    return { content: 'Looking around', calls: [{ tool: 'list_files', input: {} }, ...guess] };
  }

  const names = listing.content.slice(0, 10);
  const summaries = outputsOf('summarise');
  if (summaries.length < names.length)
    return {
      content: 'One sub-agent for each file',
      calls: names.map((name) => ({ tool: 'summarise', input: { name } })),
    };
  return {
    content: summaries.map(({ input, content }) => `- ${input.name}: ${content}`).join('\n') || 'No pages.',
  };
}
