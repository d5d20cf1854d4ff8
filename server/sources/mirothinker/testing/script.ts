/** Steps in MiroThinker's wording, from which a test writes its log. */
export const step = (step_name, message = '', metadata = {}) => ({ step_name, message, metadata });

export const main = '👑 Main Agent';
export const sub = '🤖 agent-browsing';

export const usage = (message) => step('🧠 LLM | Token Usage', message);
export const answer = (turn, actor = '🧠 Main agent') =>
  step(`${actor} | Turn: ${turn} | LLM Call`, 'completed successfully');
export const start = (tool, given) =>
  step('▶️ ToolManager | Tool Call Start', `Connecting to server 'tools' to call tool '${tool}'`, {
    arguments: given,
  });
export const returned = (tool, actor = main) =>
  step(`${actor} | Turn: 1 | Tool Call`, `Tool ${tool} completed in 3ms`);
export const search = (q, actor = main) => [start('google_search', { q }), returned('google_search', actor)];
export const rollback = (message, actor = main) => step(`${actor} | Turn: 0 | Rollback`, message);

const counts = 'previous count: 1. Consecutive rollbacks: 1/5, Total attempts: 2/210';
export const duplicate = (key, actor = main, wording = 'query detected - tool: google_search') =>
  rollback(`Duplicate ${wording}, query: '${key}', ${counts}`, actor);
export const badScrape = (result = 'Error executing tool scrape_website: timeout', actor = main) => [
  start('scrape_website', { url: 'https://example.com' }),
  rollback(`Tool result error - tool: scrape_website, result: '${result}'`, actor),
];
export const loopEnd = (actor = main) => step(`${actor} | Main Loop Completed`, 'Main loop completed');

export const session = (number, subtask, ...steps) => [
  step(`${sub} | Session Start`, '', {
    session_id: `agent-browsing_${number}`,
    subtask: `${subtask}\n\nPlease provide the answer.`,
  }),
  steps,
  loopEnd(sub),
  step(`${sub} | Session End`),
  returned('search_and_browse'),
];

/** Messages that take turns, the user's first. */
export const history = (...texts) => ({
  message_history: texts.map((content, index) => ({ role: index % 2 ? 'assistant' : 'user', content })),
});

/** One step a second. */
export const logText = (steps, fields = {}) =>
  JSON.stringify({
    status: 'success',
    start_time: '2026-04-01 08:00:00',
    end_time: '2026-04-01 09:00:00',
    task_id: 'run-1',
    input: { task_description: 'Find the tallest tower' },
    final_boxed_answer: '42',
    env_info: { llm_provider: 'qwen', llm_model_name: 'small', llm_base_url: 'http://internal.example' },
    main_agent_message_history: [],
    step_logs: steps.flat(Infinity).map((step, index) => ({
      ...step,
      timestamp: new Date(Date.UTC(2026, 3, 1, 8, 0, index + 1)).toISOString().slice(0, 19).replace('T', ' '),
    })),
    ...fields,
  });
