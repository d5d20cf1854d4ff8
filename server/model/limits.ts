const KiB = 1024;
const MiB = 1024 * KiB;

/** Every stated limit. What an operator may tune is a setting instead. */
export const limits = {
  requestBytes: 8 * MiB,
  answerBytes: 8 * MiB,
  /** One payload, result, reply or brief. */
  valueBytes: MiB,
  jsonDepth: 64,
  /**
   * An empty object takes 2 bytes to send and over 50 in memory. So a body may hold `freeContainers` objects and
   * lists, and one more for every `bytesPerContainer` of its length.
   */
  freeContainers: 500_000,
  bytesPerContainer: 16,
  jsonValues: 16_000_000,
  /** Fields of one JSON object. No payload within its size limit can have this many. */
  objectFields: 200_000,
  batchItems: 1000,
  dependencies: 1000,
  taskLabels: 20,
  pageItems: 500,
  pageSpans: 5000,
  /** The events, and the spans, that the console shows of one trace and that PROV-JSON takes in. */
  traceSteps: 20_000,
  /** Spans in one OTLP request or file. */
  batchSpans: 200_000,
  /** A longer text in a span's contents is sent only on demand. */
  spanTextLength: 16 * KiB,
  /** Of one text in a transcript. The SDK cuts the middle out of a longer one. */
  entryTextLength: 256 * KiB,
  nameLength: 200,
  /** Of a target's title in the audit log. */
  labelLength: 100,
  titleLength: 1000,
  /** Feedback, reasons and notes. */
  proseLength: 64 * KiB,
  /** The words of a verdict on many tasks, which are stored with each. */
  bulkTextLength: 4 * KiB,
  /** A longer error is stored with its middle cut out, and shorter still wherever it is repeated. */
  errorLength: 64 * KiB,
  excerptLength: 2 * KiB,
  /** What the next attempt is given of an error, which has to be enough to mend a failed check. */
  failureFeedbackLength: 16 * KiB,
  /** A log keeps this much of its beginning, and this much of its end. */
  logEndBytes: MiB,
  artifactBytes: 100 * MiB,
  /** The artifacts of one attempt, and all their bytes. */
  artifacts: 1000,
  attemptArtifactBytes: 1024 * MiB,
  /** Of an artifact's name with its folders, and of each part of it. Any file system takes that much. */
  artifactNameBytes: 500,
  fileNameBytes: 255,
  /** A list of tasks gives the address of a larger result in its place. */
  listedResultBytes: 16 * KiB,
  pollWaitMs: 30_000,
  retryDelayMs: 10 * 60_000,
  /** After this many deaths of its daemon in a row, a task runs apart from others like it. */
  sharedDeaths: 2,
  /** How often a sick daemon is tried with one task. */
  probeMs: 15 * 60_000,
  /** So many unfinished tasks of one concurrency key are in the claim's index. The rest are in a long line. */
  shortLine: 32,
  /** The concurrency keys that one poll takes. Each is a lock, and PostgreSQL has room for a few thousand in all. */
  claimedKeys: 200,
  /** How often one poll looks past tasks whose concurrency key it has just filled. */
  claimLooks: 20,
  schedules: 1000,
  /** How many of its latest runs a schedule keeps. */
  scheduleRuns: 100,
  descendants: 1000,
  listedAttempts: 100,
  claimedFeedback: 100,
  questionOptions: 20,
  /** Of one attempt. */
  openQuestions: 20,
  /** A diff lists this many files, and has the lines of as many of them as fit. */
  diffFiles: 3000,
  diffBytes: 4 * MiB,
  patchBytes: MiB,
  pathLength: 4096,
  turns: 1000,
  callsPerTurn: 1000,
  /** The longest cycle of tool calls that is recognised, and how often it must come round to be a finding. */
  loopCycle: 4,
  loopRounds: 10,
  /** Calls that are this far apart are polling, and not a loop. */
  pollingGapMs: 60_000,
  rollbackStreak: 5,
  redeliveries: 5,
  redeliveryMs: 30_000,
  /**
   * Deliveries of one signal, including those to successors, so that a signal that crashes its recipient cannot crash
   * them all.
   */
  deliveries: 20,
  automaticPokes: 3,
  pokeLifeMs: 60 * 60_000,
  savedAnswerMs: 24 * 60 * 60_000,
  /** Targets of one action: as many as one answer can report on. */
  actionTargets: 20_000,
  /** Mirrored targets of one action. Far fewer, since each takes a run of another system's command. */
  mirroredTargets: 100,
  /** An action that live sources are carrying out counts as abandoned once its server has been silent for this long. */
  actionLeaseMs: 10_000,
  findingTaskIds: 100,
  /** Of a snooze, and of a hold, pause or drain that ends by itself. */
  forMs: 30 * 24 * 60 * 60_000,
  modelRequestBytes: 32 * MiB,
  modelAnswerBytes: 64 * MiB,
  /** A model call's span keeps this much each of the conversation, the parameters and the answer. */
  modelRecordLength: 4 * MiB,
  modelLeaseMs: 10_000,
  /** A stream whose client has hung up goes on for this long, which covers the longest back-off of the SDKs. */
  modelRetryWaitMs: 10_000,
  /** An attempt under a cap is stopped once this many of its answers have stated no usage. */
  uncountedCalls: 3,
  /** A cap cannot be kept once the calls under it that stated no usage outnumber the others by this many. */
  uncountedUnderCap: 10,
  /** Calls that stated usage count toward that at most once for each this many tokens. */
  tokensPerUncountedCall: 10_000,
  capUsd: 1e9,
  capTokens: 1e15,
  spendGroups: 100,
  /** A report covers so many days, reads so many rows of each kind, and holds so many lines in each list. */
  reportDays: 31,
  reportRows: 100_000,
  reportLines: 20,
  alerts: 50,
  /** `/metrics` has series for so many queues of each kind of measure, and counts the rest. */
  metricQueues: 1000,
  importBytes: 128 * MiB,
  /** How many times its own size a gzipped file may unpack to, once that is more than a request may be. */
  importGrowth: 100,
  /** The console counts no further, so that a refresh never counts all history. */
  countedRows: 10_000,
} as const;
