'use client';

import { useInfiniteQuery } from '@tanstack/react-query';
import clsx from 'clsx';
import { KeyRound, Plus } from 'lucide-react';
import { useState } from 'react';
import type { Token } from '@/server/model/access';
import { isStartUpToken } from '@/server/model/access';
import { reloadAll } from '../data/live';
import { useMe, useNeedsRole } from '../data/me';
import { client, trpc } from '../data/trpc';
import { Age } from '../ui/age';
import { Badge } from '../ui/badge';
import { Button } from '../ui/button';
import { ConfirmButton } from '../ui/confirm';
import { Notice } from '../ui/notice';
import { Paged, paging } from '../ui/paged';
import { type Column, Table } from '../ui/table';
import { NewToken } from './new-token';
import { Setting } from './setting';

export function Tokens() {
  const { tokenId } = useMe();
  const needsRole = useNeedsRole('admin');
  const [creating, setCreating] = useState(false);
  const tokens = useInfiniteQuery(
    trpc.tokens.list.infiniteQueryOptions({}, { ...paging, enabled: !needsRole }),
  );

  const columns: Column<Token>[] = [
    {
      header: 'Name',
      cell: ({ id, name, revokedAt }) => (
        <div className="flex items-center gap-2">
          <span className={clsx('truncate', revokedAt ? 'text-faint line-through' : 'font-medium')}>
            {name}
          </span>
          {id === tokenId && <Badge>You</Badge>}
        </div>
      ),
    },
    {
      header: 'Role',
      width: 'w-24 lg:w-60',
      cell: ({ role, queues }) => (
        <span className="text-muted">{queues.length > 0 ? `${role}, for ${queues.join(', ')}` : role}</span>
      ),
    },
    {
      header: 'Created',
      width: 'w-28',
      from: 'sm',
      cell: ({ createdAt }) => <Age time={createdAt} as="ago" className="text-muted" />,
    },
    {
      header: 'Revoke',
      quiet: true,
      width: 'w-28',
      align: 'right',
      cell: ({ id, name, revokedAt }) =>
        revokedAt ? (
          <span className="pr-2.75 text-faint">Revoked</span>
        ) : (
          <ConfirmButton
            label="Revoke"
            name={name}
            disabledReason={
              isStartUpToken(id) ? 'To replace it, change SIGNALBOX_ADMIN_TOKEN and restart.' : undefined
            }
            run={() => client.tokens.revoke.mutate({ id }).then(reloadAll)}
          >
            It stops working at once, and whoever signed in with it is signed out. This cannot be undone.
          </ConfirmButton>
        ),
    },
  ];

  return (
    <Setting
      title="Tokens"
      description="Every person and every daemon needs one."
      actions={
        <Button icon={Plus} disabledReason={needsRole} onClick={() => setCreating(true)}>
          New token
        </Button>
      }
    >
      {needsRole ? (
        <Notice icon={KeyRound} title="Only an admin can see tokens" />
      ) : (
        <Paged query={tokens} empty={<Notice icon={KeyRound} title="No tokens yet" />}>
          {(items) => <Table label="Tokens" rows={items} columns={columns} keys={false} />}
        </Paged>
      )}
      {creating && <NewToken onClose={() => setCreating(false)} />}
    </Setting>
  );
}
