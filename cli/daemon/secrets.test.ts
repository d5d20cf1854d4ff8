import { expect } from 'vitest';
import { resultOf, sh, work } from '../testing/commands';
import { test } from '../testing/fixtures';

const key = 'sk-ant-api03-Zq7wXv9Kd2Lm4Np6';

/** All that the server has stored, from every table. */
async function everything(box) {
  const [{ xml }] = await box.db.$queryRaw`SELECT schema_to_xml('public', true, false, '')::text AS xml`;
  return xml;
}

test("a command inherits none of the server's secrets", async ({ box, cli }) => {
  const env = {
    DATABASE_URL: 'postgresql://box:p4ssword@127.0.0.1/box',
    PGPASSWORD: 'p4ssword',
    SIGNALBOX_ADMIN_TOKEN: box.adminToken,
    SIGNALBOX_OIDC_CLIENT_SECRET: 'client-secret',
    SIGNALBOX_UPSTREAM_BIG_KEY: 'upstream-key',
    ANTHROPIC_API_KEY: key,
  };
  await cli.daemon(work, sh('env | cut -d= -f1'), { env });
  const names = (await resultOf(box, await box.task())).output.split('\n');
  expect(Object.keys(env).filter((name) => names.includes(name))).toEqual(['ANTHROPIC_API_KEY']);
});

test('a key that a command prints reaches neither the server nor the terminal, however it is split', async ({
  box,
  cli,
}) => {
  const script = `for secret in "$ANTHROPIC_API_KEY" "$SIGNALBOX_TOKEN"; do
      printf 'out %s' "$(echo $secret | cut -c-15)"; echo 'between' >&2; sleep 0.4; echo $secret | cut -c16-
    done
    echo "401 for $ANTHROPIC_API_KEY" >&2; [ -e failed ] || { : > failed; exit 1; }`;
  const daemon = await cli.daemon(work, sh(script), { env: { ANTHROPIC_API_KEY: key } });
  const task = await box.task();

  expect(await resultOf(box, task)).toEqual({ output: 'out [masked]\nout [masked]\n' });
  expect((await box.read(task)).attempts[0].error).toContain('401 for [masked]');
  await daemon.printed(/Failed .*401 for \[masked\]/);
  const seen = (await everything(box)) + daemon.output();
  expect(seen).toContain('401 for');
  expect([key.slice(0, 15), key.slice(15), 'sbx_att_'].filter((piece) => seen.includes(piece))).toEqual([]);
});
