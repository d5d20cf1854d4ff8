// A finding is stored once, in words that may quote any queue. Each team that has a part in it gets an account of its
// own beside that, for its history and its alerts.
import type { Finding } from '../../model/finding';
import { Masker } from '../../model/masker';
import { inOrder, inQueues, isWithin } from '../../model/queue-limit';
import { before } from '../../platform/clock';
import type { Services } from '../../platform/context';
import type { Db } from '../../platform/database';
import { idsOf } from '../../platform/group';
import { acrossQueues } from '../../platform/limit/across-queues';
import { limitedTo } from '../../platform/limit/limited-to';
import { sha256 } from '../../platform/secrets';
import { storable } from '../../platform/storable';
import { snapshot, type Tx } from '../../platform/transaction';
import { toFindings } from '../findings/current-diagnosis';
import type { Diagnosed } from '../findings/diagnose';
import { findRoot, memberIdsOf } from '../findings/members';
import { rank, stoppedBy } from '../findings/rank';
import { andBehind, narrow, type Scope } from '../findings/team-diagnosis';
import { comeBack, quietOf } from './attention';
import { ensureStored } from './store-findings';

const batchRows = 500;
const keptMembers = 1000;
const refreshMs = 60_000;

const teamKey = (queues: string[]) => sha256(JSON.stringify(inOrder(queues)));

interface Share {
  key: string;
  contents: Finding;
  stopped: number;
  memberIds: string[];
  isWhole: boolean;
}

interface TeamShares {
  queues: string[];
  /** Every finding that the team has a part in. */
  keys: string[];
  /** The worst of those whose stored account is missing or out of date. */
  changed: Share[];
}

/** The queues that a finding concerns. None if it concerns the server, or if they cannot be told. */
function queuesOf({ tasks, targets = [], queues = [], daemons = [], signals = [], snapshot }: Diagnosed) {
  const servedBy = (name: string | null) => snapshot.daemons.find((one) => one.name === name)?.queues ?? [];
  return new Set([
    ...andBehind([...tasks, ...targets]).map(({ queue }) => queue),
    ...queues,
    ...daemons.flatMap(({ name }) => servedBy(name)),
    ...signals.flatMap(
      ({ toQueue, toTaskId, daemonName }) =>
        toQueue ?? snapshot.taskById.get(toTaskId ?? '')?.queue ?? servedBy(daemonName),
    ),
  ]);
}

/** A finding that concerns no queue in particular is nobody's alone. */
const isWhollyIn = (limit: string[], queues: Set<string>) => isWithin([...queues], limit);

async function limitsInUse({ db, clock, settings }: Services): Promise<string[][]> {
  const rows = await db.$queryRaw<{ queues: string[] }[]>`
    SELECT queues FROM (
      SELECT queues FROM token WHERE role <> 'daemon' AND "revokedAt" IS NULL
      UNION SELECT queues FROM session WHERE "tokenId" IS NULL AND "expiresAt" > ${clock.now()}::timestamptz
      UNION SELECT queues FROM alert) used
    WHERE cardinality(queues) > 0`;
  // Those of single sign-on too, so that whoever signs in tomorrow has tonight's history.
  const all = [...rows.map(({ queues }) => queues), ...(settings.oidc?.limits.values() ?? [])];
  return [...new Map(all.map((queues) => [teamKey(queues), inOrder(queues)])).values()];
}

/** A team that none of the findings concerns costs no query. One that cannot be read does not hold up the others. */
export async function diagnoseForTeams(services: Services, all: Diagnosed[]): Promise<TeamShares[]> {
  const native = all.filter(({ snapshot }) => !snapshot.source);
  if (native.length === 0) return [];
  const limits = await limitsInUse(services);
  const concerned = limits.length > 0 ? native.map((root) => ({ root, queues: queuesOf(root) })) : [];
  const teams: TeamShares[] = [];
  for (const limit of limits) {
    const some = concerned.filter(
      ({ queues }) => queues.size === 0 || [...queues].some((queue) => inQueues(limit, queue)),
    );
    const [roots, { settings, clock }] = [some.map(({ root }) => root), services];
    const read = (db: Db) => sharesOf({ db, queues: limit, settings, now: clock.now() }, roots);
    try {
      teams.push(
        roots.length === 0
          ? { queues: limit, keys: [], changed: [] }
          : await snapshot(limitedTo(services, limit), read),
      );
    } catch (error) {
      services.log.error({ err: error, queues: limit }, "A team's findings could not be read");
    }
  }
  return teams;
}

async function sharesOf(team: Scope, all: Diagnosed[]): Promise<TeamShares> {
  const { queues, now } = team;
  const roots = rank((await narrow(team, all)).roots);
  // Though it stops only their tasks, a finding is not theirs if its cause lies elsewhere.
  const understood = new Set(roots.flatMap(({ key, cause }) => (cause === 'other_queues' ? [] : key)));
  const whole = new Set(
    all.flatMap((root) => (understood.has(root.key) && isWhollyIn(queues, queuesOf(root)) ? root.key : [])),
  );
  const fresh = await team.db.$queryRaw<{ key: string; cause: string; stopped: number; isWhole: boolean }[]>`
    SELECT f.key, s.cause, s.stopped, s."isWhole" FROM finding_share s JOIN finding f ON f.id = s."findingId"
    WHERE s.team = ${teamKey(queues)} AND s."endedAt" IS NULL AND f."clearedAt" IS NULL
      AND s."storedAt" > ${before(now, refreshMs)}::timestamptz`;
  const known = new Set(
    fresh.map(({ key, cause, stopped, isWhole }) => `${key} ${cause} ${stopped} ${isWhole}`),
  );
  const outdated = roots
    .filter((root) => !known.has(`${root.key} ${root.cause} ${stoppedBy(root)} ${whole.has(root.key)}`))
    .slice(0, batchRows);
  const findings = await toFindings(team.db, outdated);
  const changed = outdated.map((root, index) => ({
    key: root.key,
    contents: findings[index] as Finding,
    stopped: stoppedBy(root),
    memberIds: [...new Set([...idsOf(root.tasks), ...Object.values(memberIdsOf(root)).flat()])].slice(
      0,
      keptMembers,
    ),
    isWhole: whole.has(root.key),
  }));
  return { queues, keys: roots.map(({ key }) => key), changed };
}

/** Whether a finding is open now, as far as the caller knows. If so it is stored, with the caller's share of it. */
export async function ensureShared(tx: Tx, key: string): Promise<boolean> {
  if (tx.queues.length === 0) return ensureStored(tx, key);
  const all = { ...tx, queues: [] };
  const root = await acrossQueues(tx, () => findRoot(all, key));
  const shares = root && (await sharesOf(tx, [root]));
  if (!shares?.keys.includes(key)) return false;
  return acrossQueues(tx, async () => {
    const isOpen = await ensureStored(all, key);
    await writeShares(all, shares, tx.now);
    return isOpen;
  });
}

/** Call once the findings themselves are stored. A team's part can end while the finding goes on for others. */
export async function storeShares(tx: Tx, teams: TeamShares[], seenAt: Date): Promise<void> {
  for (const team of teams) {
    await tx.db.$executeRaw`
      UPDATE finding_share s SET "endedAt" = ${seenAt}::timestamptz FROM finding f
      WHERE f.id = s."findingId" AND f."clearedAt" IS NULL AND f."missingSince" IS NULL
        AND s.team = ${teamKey(team.queues)} AND s."endedAt" IS NULL AND f.key <> ALL(${team.keys}::text[])`;
    await writeShares(tx, team, seenAt);
  }
}

/** A quiet finding that spreads beyond a team stays quiet for that team alone. The others have yet to hear of it. */
async function wakeSpread(tx: Tx, team: string, sharedKeys: string[]): Promise<void> {
  const spread = await tx.db.finding.findMany({
    where: {
      key: { in: sharedKeys },
      clearedAt: null,
      quietSeverity: { not: null },
      shares: { some: { team, isWhole: true } },
    },
    omit: { contents: true, memberIds: true },
    orderBy: { id: 'asc' },
  });
  for (const row of spread) {
    const quiet = { ...quietOf(row), returns: row.returns ?? [] };
    // `comeBack` raises the finding's version, so lower the share's to keep the team's version unchanged.
    await tx.db.findingShare.updateMany({
      where: { findingId: row.id, isWhole: true },
      data: { quiet, version: { decrement: 1 } },
    });
    await comeBack(tx, row, 'grew');
  }
}

async function writeShares(tx: Tx, { queues, changed }: TeamShares, seenAt: Date): Promise<void> {
  if (changed.length === 0) return;
  const [team, { mask }] = [teamKey(queues), new Masker([tx.settings.adminToken, ...tx.settings.secrets])];
  await wakeSpread(
    tx,
    team,
    changed.flatMap(({ key, isWhole }) => (isWhole ? [] : key)),
  );
  await tx.db.$executeRaw`
      INSERT INTO finding_share AS old
        ("findingId", team, queues, cause, severity, contents, "storedAt", stopped, peak, "memberIds", "isWhole")
      SELECT f.id, ${team}, ${queues}::text[], s.contents ->> 'cause', (s.contents ->> 'severity')::"Severity", s.contents,
        ${seenAt}::timestamptz, s.stopped, s.stopped, s."memberIds", s."isWhole"
      FROM jsonb_to_recordset(${JSON.stringify(storable(changed, mask))}::text::jsonb)
        AS s (key text, contents jsonb, stopped int, "memberIds" text[], "isWhole" boolean)
      JOIN finding f ON f.key = s.key AND f."clearedAt" IS NULL
      ON CONFLICT ("findingId", team) DO UPDATE SET
        (cause, severity, contents, "storedAt", stopped, "isWhole", "endedAt") =
          (excluded.cause, excluded.severity, excluded.contents, excluded."storedAt", excluded.stopped, excluded."isWhole", NULL),
        peak = greatest(old.peak, excluded.peak),
        "memberIds" = ARRAY(SELECT DISTINCT unnest(old."memberIds" || excluded."memberIds") LIMIT ${keptMembers})`;
}
