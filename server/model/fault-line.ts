import { limits } from './limits';
import { clip } from './text';

/**
 * How much a line says of what went wrong. `summary` only says that something did, as a build tool does after its
 * compiler. `plain` is anything else that might be a message, and `noise` is what cannot be one.
 */
const ranks = { noise: 0, plain: 1, summary: 2, fault: 3 } as const;
export type Rank = (typeof ranks)[keyof typeof ranks];

export interface FaultLine {
  line: string;
  rank: Rank;
}

/** The patterns see no more of a line than this, which bounds their cost. */
const lineLength = 600;

const any = (flags: string, ...patterns: RegExp[]) =>
  new RegExp(patterns.map(({ source }) => source).join('|'), flags);

// eslint-disable-next-line no-control-regex
const terminalEscapes = /\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)?|[(@-_][0-B]?)/g;
const leadingTime =
  /^\[?(?:\d{4}[-/]\d\d[-/]\d\d[T ])?\d\d:\d\d:\d\d(?:[.,]\d+)?(?:Z|[+-]\d\d:?\d\d)?\]?[\s|:-]*/;
/** What a tool puts before every line of a report, whatever the line says. */
const gutter = /^(?:npm (?:error|ERR!)|remote:|E(?= {2,}|$)|#\d+ [\d.]+)\s*/;

const noise = any(
  'i',
  /^[\s\d!-/:-@[-`{-~\u2500-\u259f]*$/,
  // Stack frames, the source that they quote, and the fields that Node prints under an error.
  /^at \S+(?: \S+){0,3} ?(?:\(.*\)|:\d+)(?: \{)?$|^File ".*", line \d+|^from \S+:\d+|^\.\.\. \d+ (?:more|lines)/,
  /^Traceback \(|^During handling of|^The above exception|^goroutine \d+|^created by |^\[signal |^stack backtrace/,
  /^\S+:\d+(?: \+0x\w+|: in \S+|: \w+)?$|^[\w./*()-]+\((?:[{.]|0x|\)).*$|^Node\.js v\d|^Require stack/,
  /^(?:throw|raise|return|assert|if|except|catch)\b.*[;(){}:]$|^>? ?\d* *\||^[+>$] /,
  /^(?:errno|code|syscall|path|address|port|stack|status|type|param|name|signal|cmd|killed): \S*,?$/,
  // Advice, warnings, and what was got over.
  /^(?:\S+:? )?\W{0,2}(?:\w*warn(?:ing)?|info|debug|trace|notice|hint|note|help|tip|usage)\b(?:\W|$)(?!.*\berror:)/,
  /^(?:please|try|see|run|use|visit|check|make sure|did you mean|for (?:more|further)|to (?:see|fix|address)|if|you (?:can|may)|and the|more details|learn more|how to fix)\b/,
  /\blevel=(?:warn|info|debug)|complete log of this run|\b(?:skipping|ignoring|ignored|falling back|harmless|non-fatal)\b/,
  /\b(?:0|no|without) (?:errors?|failures?)\b(?!.*\b[1-9]\d* fail)|\b(?:errors?|failures?)\W{1,3}(?:0|none|null|false|\[\])\W*$/,
  // What a program says as it goes, which may quote a task's title.
  /^\W*(?:task|title|prompt|step)(?: \S+)?: (?!.*\b(?:error|failed):)|^(?:✓|✔|ok\b|pass(?:ed)?\b)/,
  /^\W*(?:working on|starting|running|processing|checking|loading|fetching|cleaning|done|finished|fix|add|handle|investigate)\b(?!.*\b(?:failed|error)(?::| with))/,
  /^\(The (?:command|check `.*`) exited with \d+\.\)$/,
);

const summary = any(
  'i',
  /^g?make(?:\[\d+\])?: \*\*\* \[|^exit status \d+$|\b(?:non-zero exit|exit(?:ed)? (?:with )?(?:code|status):? \d+\W*$)/,
  /^The command exited|^\(?The command .*killed by|^(?:\w*error:? )?command (?:failed|sh -c)|^Lifecycle script|ELIFECYCLE|^code E\w+$/,
  /failed to push some refs|Could not read from remote repository|could not compile|aborting due to|subprocess-exited/,
  /^(?:FAILED|ERROR) \S+\.py\b|^(?:--- )?FAIL\b|^Tests?\b.*\d failed|\b\d+ (?:failed|errors?|failing|problems?)\b(?!:)(?:[,.]| in | \(| \||\s*=*$)/,
  /^\W*(?:\w*error\W+|fatal\W+)?(?:the )?(?:\S+ ){0,2}(?:failed|failure|aborted|aborting|giving up|exiting)\W*$/,
  /^Aborted \(core dumped\)$|\bretrying\b|^(?:an? )?error occurred\W*$/,
);

const labelled = any(
  '',
  // `KeyError: 'id'`, `java.io.IOException`, `Error [ERR_X]: …`
  /(?:^|[\s.:[])(?:[A-Z]\w*)?(?:Error|Exception|Interrupt|Timeout|Exit)(?: \[\w+\])?(?::\s*\S|$)/,
  /(?:^|[\s[(:])(?:error|fatal|panic|ERR)(?:\[\w+\]| [A-Z]+\d+| \d+)?: *\S|^error [A-Z\d]/,
  /(?:^|[\s[|:=])(?:ERROR|FATAL|CRITICAL|PANIC)\b\W+\w|\[(?:error|fatal)\] *\S|\blevel=(?:error|fatal)\b/,
  /^[\w.-]+: \(\d+\) |^E: |^assert |\bpanicked at\b|^CONFLICT \(|^! \[(?:remote )?rejected\]|^[\w.]+\.[A-Z]\w+: /,
  /\bE(?:NOENT|ACCES|PERM|NOSPC|NOMEM|MFILE|PIPE|ROFS|EXIST|CONN[A-Z]+|TIMEDOUT|NOTFOUND|AI_AGAIN|ADDRINUSE|RESOLVE)\b/,
  /^\S+\.\w+:\d+:\d+: \S|^Killed$|\d Killed\b/,
);

const worded = any(
  'i',
  /\bno (?:space left|such \w+|route to host|module named|rule to make|matching \w+)|\bnot (?:found|permitted|allowed|authori[sz]ed|logged in|supported|a git|enough|set|defined|installed|available)\b/,
  /\b(?:denied|refused|rejected|forbidden|unauthori[sz]ed|unreachable|unavailable|overloaded|expired|revoked|exceeded|exhausted|invalid|malformed|corrupt(?:ed)?|timed out)\b/,
  /\b(?:out of (?:memory|credits?|disk|range)|over quota|rate.limit(?:ed)?|limit reached|hit your .{0,20}limit|too (?:many|long|large|low)|insufficient|disk (?:is )?full|read-only file)/,
  /\b(?:segmentation fault|core dumped|broken pipe|connection (?:reset|closed|lost|error)|bad (?:gateway|request|credentials)|(?:server|syntax|execution|api|network) error)\b/,
  /\b(?:cannot|can't|could ?n[o']t|unable to|failed to|does not exist|(?:is|are) (?:missing|required)|missing (?:\w+ )?(?:script|key|token|file|argument|variable))\b|\bfailed(?::| with)/,
  /\b(?:http(?:\/[\d.]+)?|status(?: code)?)\W{1,3}[45]\d\d\b/,
);

export const gatewayLead = "The gateway's last error:";

function rankOf(line: string): Rank {
  const text = line.replace(gutter, '');
  // Our own line, which is added only where nothing else states a fault.
  if (text.startsWith(gatewayLead)) return ranks.fault;
  if (noise.test(text)) return ranks.noise;
  if (summary.test(text)) return ranks.summary;
  return labelled.test(text) || worded.test(text) ? ranks.fault : ranks.plain;
}

const messageField = /"(?:message|msg|result|detail|error)": ?("(?:[^"\\]|\\.)+")/;
const reportsFailure = /"(?:is_error": ?true|error": ?["{]|(?:level|severity|type)": ?"(?:error|fatal))/i;

/** A record of a JSON log, or a field of an error's body, is judged by its message and not by its other words. */
function fromJson(line: string, inFailure: boolean): FaultLine | undefined {
  if (!/^(?:\{ ?)?"[\w@.-]+": ?/.test(line)) return undefined;
  const message = messageField
    .exec(line)?.[1]
    ?.slice(1, -1)
    .replace(/\\[nrt]/g, ' ')
    .replace(/\\(.)/g, '$1');
  if (!message)
    return { line, rank: reportsFailure.test(line) && line.endsWith('}') ? ranks.fault : ranks.noise };
  const failed = line.startsWith('{') ? reportsFailure.test(line) : inFailure;
  return { line: message, rank: failed ? ranks.fault : ranks.noise };
}

/** A heading such as "Error:" or "thread 'main' panicked at x.rs:2:5:", whose message is on the next line. */
const leadsOn = /(?:error|exception|fatal|caused by|panicked at \S+|what went wrong):$/i;

function linesOf(text: string): string[] {
  const lines = text
    .replace(terminalEscapes, '')
    .split(/[\r\n]+/)
    .map((line) =>
      line
        .slice(0, 8 * lineLength)
        .trim()
        .replace(leadingTime, ''),
    )
    .filter(Boolean);
  return lines.map((line, at) =>
    leadsOn.test(lines[at - 1]?.slice(-200) ?? '') ? `${lines[at - 1]} ${line}` : line,
  );
}

/** The last of the lines that say most about what went wrong. Undefined for a blank text. */
export function findFault(text: string): FaultLine | undefined {
  const inFailure = reportsFailure.test(text);
  let best: FaultLine | undefined;
  for (const line of linesOf(text).reverse()) {
    const found = fromJson(line, inFailure) ?? { line, rank: rankOf(line.slice(0, lineLength)) };
    if (!best || found.rank > best.rank) best = found;
    if (best.rank === ranks.fault) break;
  }
  return best;
}

export const isFault = (found?: FaultLine) => found?.rank === ranks.fault;
export const isNoise = (found?: FaultLine) => !found || found.rank === ranks.noise;

/** The line that stands for an error, both in a headline and when errors are grouped. */
export const faultLine = (error: string) => findFault(clip(error, limits.errorLength))?.line ?? '';

/** Adds a line at the end of a text, unless it is already the one that stands for the text. */
export const withFault = (text: string, line: string) =>
  faultLine(text) === line ? text : `${text}\n${line}`.trimStart();

/** A shortened error that still has the same fault, even if that was in the part cut out. */
export function clipError(error: string, length: number = limits.excerptLength): string {
  if (error.length <= length) return error;
  const line = faultLine(error);
  if (faultLine(clip(error, length)) === line) return clip(error, length);
  const kept = clip(line, length / 2);
  return `${clip(error, length - kept.length - 1)}\n${kept}`;
}
