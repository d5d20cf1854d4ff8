// The three protocols: what an upstream sends for an answer of 7 tokens to a prompt of 11, and how an SDK asks.

const event = (data) => `${data.type ? `event: ${data.type}\n` : ''}data: ${JSON.stringify(data)}\n\n`;
const words = (text) => text.split(/(?= )/);
const messages = (prompt) => [{ role: 'user', content: prompt }];

const chatUsage = { prompt_tokens: 11, completion_tokens: 7 };
const chatChunk = (delta, finish_reason = null) => ({
  choices: [{ index: 0, delta, finish_reason }],
  usage: null,
});

const response = (text) => ({
  object: 'response',
  status: 'completed',
  error: null,
  output: [{ type: 'message', role: 'assistant', content: [{ type: 'output_text', text }] }],
  usage: { input_tokens: 11, output_tokens: 7 },
});

const cached = { input_tokens: 2, cache_creation_input_tokens: 4, cache_read_input_tokens: 5 };

export const protocols = {
  chat: {
    path: '/v1/chat/completions',
    plain: (content) => ({
      choices: [{ index: 0, message: { role: 'assistant', content }, finish_reason: 'stop' }],
      usage: chatUsage,
    }),
    events: (text, withUsage = true) => [
      ...words(text).map((content) => event(chatChunk({ content }))),
      event(chatChunk({}, 'stop')),
      ...(withUsage ? [event({ choices: [], usage: chatUsage })] : []),
      'data: [DONE]\n\n',
    ],
    errorEvent: (message) => event({ error: { message } }),
    create: ({ openai }, prompt, fields, options) =>
      openai.chat.completions.create({ model: 'mock-1', messages: messages(prompt), ...fields }, options),
    textOf: ({ choices }) => choices[0].message.content,
    deltaOf: ({ choices }) => choices[0]?.delta.content,
  },
  responses: {
    path: '/v1/responses',
    plain: response,
    events: (text) =>
      [
        ...words(text).map((delta) => ({ type: 'response.output_text.delta', delta })),
        { type: 'response.completed', response: response(text) },
      ].map(event),
    errorEvent: (message) => event({ type: 'error', error: { message } }),
    create: ({ openai }, input, fields, options) =>
      openai.responses.create({ model: 'mock-1', input, ...fields }, options),
    textOf: ({ output_text }) => output_text,
    deltaOf: ({ delta }) => delta,
  },
  messages: {
    path: '/v1/messages',
    plain: (text) => ({
      type: 'message',
      role: 'assistant',
      content: [{ type: 'text', text }],
      usage: { ...cached, output_tokens: 7 },
    }),
    events(text) {
      const start = [
        { type: 'message_start', message: { role: 'assistant', usage: { ...cached, output_tokens: 1 } } },
        { type: 'content_block_start', index: 0, content_block: { type: 'text', text: '' } },
      ];
      const [first, ...rest] = [
        ...words(text).map((text) => ({
          type: 'content_block_delta',
          index: 0,
          delta: { type: 'text_delta', text },
        })),
        { type: 'content_block_stop', index: 0 },
        {
          type: 'message_delta',
          delta: { stop_reason: 'end_turn' },
          usage: { input_tokens: null, output_tokens: 7 },
        },
        { type: 'message_stop' },
      ].map(event);
      return [start.map(event).join('') + first, ...rest];
    },
    errorEvent: (message) => event({ type: 'error', error: { type: 'overloaded_error', message } }),
    create: ({ anthropic }, prompt, fields, options) =>
      anthropic.messages.create(
        { model: 'mock-1', max_tokens: 99, messages: messages(prompt), ...fields },
        options,
      ),
    textOf: ({ content }) => content[0].text,
    deltaOf: ({ delta }) => delta?.text,
  },
};

export const toEvents = (...events) => events.map(event).join('');
