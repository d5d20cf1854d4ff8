import { CreatedToken, NewToken } from '../../model/access';
import { invalid } from '../../model/errors';
import { commit } from '../../platform/commit';
import { newSecret, sha256 } from '../../platform/secrets';
import { verb } from '../../platform/verb';
import { createSignInLink } from './sessions';
import { toToken } from './to-token';

export const createToken = verb({
  summary: 'Create a token',
  allow: ['admin'],
  input: NewToken,
  output: CreatedToken,
  run: (ctx, { name, role, queues }) =>
    commit(ctx, async (tx) => {
      if (queues && role !== 'daemon')
        throw invalid('queues', 'Only a daemon token can be limited to queues');
      const token = newSecret();
      const row = await tx.db.token.create({
        data: { id: tx.newId('token'), name, role, queues, hash: sha256(token), createdAt: tx.now },
      });
      tx.hint('changed:tokens');
      return {
        ...toToken(row),
        token,
        signInUrl: role === 'daemon' ? null : await createSignInLink(tx, row.id),
      };
    }),
});
