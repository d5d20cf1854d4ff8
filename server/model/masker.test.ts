import fc from 'fast-check';
import { expect, test } from 'vitest';
import { MaskedStream, Masker } from './masker';
import { secretsIn, withoutServerSecrets } from './secrets';

const tokens = [`sbx_${'a1'.repeat(24)}`, `sbx_att_${'0z'.repeat(13)}_${'b2'.repeat(24)}`];

test('however a text is cut into pieces, it is masked as it would be whole', () => {
  const secrets = ['abababab', 'abababab-longer', 'line one\nline "two"', 'sk-(.*)-key'];
  const masker = new Masker(secrets);
  const text = fc
    .array(fc.constantFrom(...secrets, ...tokens, 'ab', 'a', 's', 'sbx_', 'sk-', ' ', '\n', 'é'))
    .map((words) => `${words.join('')}.`);
  fc.assert(
    fc.property(text, fc.infiniteStream(fc.integer({ min: 1, max: 40 })), (whole, lengths) => {
      const stream = new MaskedStream(masker);
      let passed = '';
      for (let at = 0; at < whole.length;)
        passed += stream.write(whole.slice(at, (at += lengths.next().value)));
      passed += stream.end();
      expect(passed).toBe(masker.mask(whole));
      expect([...secrets, ...tokens].filter((secret) => passed.includes(secret))).toEqual([]);
    }),
    { seed: 1, numRuns: 500 },
  );
});

test('a stream that ends inside a secret gives away little of it', () => {
  const endOf = (text) => {
    const stream = new MaskedStream(new Masker());
    return stream.write(text) + stream.end();
  };
  expect([endOf(`got ${tokens[0].slice(0, 40)}`), endOf('yes')]).toEqual(['got [masked]', 'yes']);
});

test.for([
  ['ANTHROPIC_API_KEY', 'sk-ant-123456', 'is sk-ant-123456.', 'is [masked].'],
  ['PGPASSWORD', 'hunter2', 'hunter2', '[masked]'],
  ['npm_config__authToken', ' padded-value\n', 'padded-value', '[masked]'],
  ['CLIENT_SECRET', 'a"b/c d-1234', 'a\\"b/c d-1234 a%22b%2Fc%20d-1234', '[masked] [masked]'],
  [
    'REDIS_URL',
    'redis://app:p%40ssw0rd@cache',
    'p@ssw0rd redis://app:p%40ssw0rd@cache',
    '[masked] redis://app:[masked]@cache',
  ],
  [
    'DATABASE_URL',
    'postgresql://signalbox:signalbox@db/box',
    'signalbox:signalbox@db',
    'signalbox[masked]db',
  ],
  ['POSTGRES_PASSWORD', 'postgres', 'postgres', 'postgres'],
  ['DB_PASS', 'correct-horse', 'correct-horse', '[masked]'],
  ['SLACK_WEBHOOK_URL', 'https://hooks.invalid/T1/abc', 'https://hooks.invalid/T1/abc', '[masked]'],
  ['DB_CONN', 'Server=h;Password=s3cr3t-pw;Pool=1', 'Password=s3cr3t-pw;', 'Password=[masked];'],
  ['OTEL_EXPORTER_OTLP_HEADERS', 'Authorization=Bearer%20abc123def', 'Bearer abc123def', 'Bearer [masked]'],
  [
    'PRIVATE_KEY',
    '-----BEGIN KEY-----\nMIIEvQIBADANBgkqhkiG\n-----END KEY-----',
    'MIIEvQIBADANBgkqhkiG',
    '[masked]',
  ],
  ['PARTITION_KEY', 'customer_id', 'customer_id', 'customer_id'],
  ['PWD', '/home/someone', '/home/someone', '/home/someone'],
  ['SSH_KEY_PATH', '/keys/id_ed25519', '/keys/id_ed25519', '/keys/id_ed25519'],
  ['MAX_OUTPUT_TOKENS', '10000000', '10000000', '10000000'],
  ['TOKENIZERS_BACKEND', 'sentencepiece', 'sentencepiece', 'sentencepiece'],
  ['USE_TOKEN', 'true', 'true', 'true'],
])('with %s=%j, %j is shown as %j', ([name, value, text, shown]) => {
  expect(new Masker(secretsIn({ [name]: value })).mask(text)).toBe(shown);
});

test("only the server's own secrets are withheld", () => {
  expect(
    withoutServerSecrets({
      DATABASE_URL: 'a',
      SIGNALBOX_UPSTREAM_A_KEY: 'b',
      SIGNALBOX_UPSTREAM_A_URL: 'c',
      API_KEY: 'd',
    }),
  ).toEqual({ SIGNALBOX_UPSTREAM_A_URL: 'c', API_KEY: 'd' });
});
