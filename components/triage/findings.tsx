'use client';

import { useQueryState } from 'nuqs';
import { useEffect, useState } from 'react';
import type { FindingList } from '@/server/model/finding';
import { Button } from '../ui/button';
import { useCommands } from '../ui/commands';
import { useRowKeys } from '../ui/use-row-keys';
import { ClearedLink } from './cleared-link';
import { FindingRow } from './finding-row';
import { useRemedies } from './remedies';

const step = 25;

export function Findings({ list, runbook }: { list: FindingList; runbook: Record<string, string> }) {
  const [openKey, setOpenKey] = useQueryState('finding');
  const [linkedKey] = useState(openKey);
  const [cursorId, setCursorId] = useState(openKey ?? undefined);
  const [shownCount, setShownCount] = useState(step);
  const openIndex = list.items.findIndex((finding) => finding.key === openKey);
  const rows = list.items
    .slice(0, Math.max(shownCount, openIndex + 1))
    .map((finding) => ({ ...finding, id: finding.key }));

  function toggle({ key }: { key: string }) {
    setCursorId(key);
    void setOpenKey(key === openKey ? null : key);
  }
  const rowKeys = useRowKeys({ rows, cursorId, setCursorId, open: toggle });
  const remediesOf = useRemedies();
  useCommands(rows.filter((row) => row.id === cursorId).flatMap(remediesOf));
  useEffect(() => document.querySelector('[data-cursor]')?.scrollIntoView({ block: 'nearest' }), []);

  return (
    <>
      {openKey && openKey === linkedKey && openIndex < 0 && (
        <div className="px-gutter pt-3">
          <ClearedLink findingKey={openKey} />
        </div>
      )}
      <ol aria-label="Findings">
        {rows.map((finding) => (
          <FindingRow
            key={finding.key}
            {...rowKeys(finding)}
            finding={finding}
            runbookEntry={runbook[finding.cause]}
            open={finding.key === openKey}
            onToggle={() => toggle(finding)}
          />
        ))}
      </ol>
      {rows.length < list.items.length && (
        <div className="flex justify-center pt-3">
          <Button onClick={() => setShownCount(rows.length + 2 * step)}>Show more</Button>
        </div>
      )}
    </>
  );
}
