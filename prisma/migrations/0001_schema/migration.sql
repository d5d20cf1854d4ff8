-- CreateEnum
CREATE TYPE "Role" AS ENUM ('viewer', 'reviewer', 'operator', 'admin', 'daemon');

-- CreateEnum
CREATE TYPE "Outcome" AS ENUM ('completed', 'failed', 'timed_out', 'lease_expired', 'blocked', 'waiting', 'released', 'undelivered', 'revoked');

-- CreateEnum
CREATE TYPE "TurnState" AS ENUM ('open', 'committed', 'rolled_back');

-- CreateEnum
CREATE TYPE "RollbackKind" AS ENUM ('turn', 'brief', 'action');

-- CreateEnum
CREATE TYPE "SignalState" AS ENUM ('pending', 'delivered', 'acked', 'expired', 'superseded', 'cancelled');

-- CreateEnum
CREATE TYPE "WaitState" AS ENUM ('open', 'satisfied', 'expired', 'dropped');

-- CreateEnum
CREATE TYPE "ModelCallState" AS ENUM ('open', 'answered', 'failed');

-- CreateEnum
CREATE TYPE "FeedbackKind" AS ENUM ('failure', 'rollback', 'comment', 'approve', 'request_changes', 'unblock');

-- CreateEnum
CREATE TYPE "TargetKind" AS ENUM ('task', 'daemon', 'signal', 'queue');

-- CreateEnum
CREATE TYPE "ActionOutcome" AS ENUM ('applied', 'skipped', 'failed');

-- CreateEnum
CREATE TYPE "AlertFormat" AS ENUM ('webhook', 'slack');

-- CreateEnum
CREATE TYPE "Severity" AS ENUM ('warning', 'critical');

-- CreateEnum
CREATE TYPE "SpanKind" AS ENUM ('model', 'tool', 'agent', 'other');

-- CreateEnum
CREATE TYPE "SpanStatus" AS ENUM ('unset', 'ok', 'error');

-- CreateEnum
CREATE TYPE "TaskState" AS ENUM ('waiting', 'ready', 'running', 'blocked', 'done', 'cancelled');

-- CreateEnum
CREATE TYPE "BlockCause" AS ENUM ('breaker', 'question', 'hold', 'rollback_limit', 'attempt_budget', 'spawn_budget', 'dependency_cancelled', 'signal_expired');

-- CreateEnum
CREATE TYPE "Review" AS ENUM ('approve', 'request_changes');

-- CreateEnum
CREATE TYPE "PauseCause" AS ENUM ('breaker', 'operator');

-- CreateTable
CREATE TABLE "token" (
    "id" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "role" "Role" NOT NULL,
    "queues" TEXT[] DEFAULT ARRAY[]::TEXT[],
    "hash" TEXT,
    "createdAt" TIMESTAMPTZ(3) NOT NULL,
    "revokedAt" TIMESTAMPTZ(3),

    CONSTRAINT "token_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "session" (
    "id" TEXT NOT NULL,
    "hash" TEXT NOT NULL,
    "tokenId" TEXT,
    "name" TEXT NOT NULL,
    "role" "Role" NOT NULL,
    "address" TEXT NOT NULL,
    "userAgent" TEXT NOT NULL,
    "createdAt" TIMESTAMPTZ(3) NOT NULL,
    "expiresAt" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "session_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "sign_in_link" (
    "hash" TEXT NOT NULL,
    "tokenId" TEXT NOT NULL,
    "expiresAt" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "sign_in_link_pkey" PRIMARY KEY ("hash")
);

-- CreateTable
CREATE TABLE "saved_answer" (
    "id" TEXT NOT NULL,
    "digest" TEXT NOT NULL,
    "answer" BYTEA NOT NULL,
    "createdAt" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "saved_answer_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "attempt" (
    "id" TEXT NOT NULL,
    "taskId" TEXT NOT NULL,
    "number" INTEGER NOT NULL,
    "daemonId" TEXT,
    "queue" TEXT NOT NULL,
    "tokenHash" TEXT,
    "given" JSONB,
    "startedAt" TIMESTAMPTZ(3) NOT NULL,
    "leaseMs" INTEGER NOT NULL,
    "leaseExpiresAt" TIMESTAMPTZ(3) NOT NULL,
    "timeoutAt" TIMESTAMPTZ(3),
    "confirmed" BOOLEAN NOT NULL DEFAULT false,
    "progressAt" TIMESTAMPTZ(3),
    "progressNote" TEXT,
    "logBytes" BIGINT NOT NULL DEFAULT 0,
    "turnCount" INTEGER NOT NULL DEFAULT 0,
    "endedAt" TIMESTAMPTZ(3),
    "outcome" "Outcome",
    "error" TEXT,
    "result" JSONB,
    "resultBytes" INTEGER NOT NULL DEFAULT 0,
    "externalId" TEXT,
    "externalStatus" TEXT,

    CONSTRAINT "attempt_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "log_chunk" (
    "attemptId" TEXT NOT NULL,
    "startByte" BIGINT NOT NULL,
    "endByte" BIGINT NOT NULL,
    "text" TEXT NOT NULL,

    CONSTRAINT "log_chunk_pkey" PRIMARY KEY ("attemptId","startByte")
);

-- CreateTable
CREATE TABLE "turn" (
    "id" TEXT NOT NULL,
    "taskId" TEXT NOT NULL,
    "attemptId" TEXT NOT NULL,
    "scope" TEXT NOT NULL,
    "number" INTEGER NOT NULL,
    "parentCallId" TEXT,
    "state" "TurnState" NOT NULL DEFAULT 'open',
    "summary" TEXT,
    "feedbackIds" TEXT[] DEFAULT ARRAY[]::TEXT[],
    "startedAt" TIMESTAMPTZ(3) NOT NULL,
    "endedAt" TIMESTAMPTZ(3),

    CONSTRAINT "turn_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "call" (
    "id" TEXT NOT NULL,
    "turnId" TEXT NOT NULL,
    "tool" TEXT NOT NULL,
    "key" TEXT,
    "arguments" JSONB,
    "duplicate" BOOLEAN NOT NULL,
    "ok" BOOLEAN,
    "output" JSONB,
    "createdAt" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "call_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "rollback" (
    "id" TEXT NOT NULL,
    "kind" "RollbackKind" NOT NULL,
    "at" TIMESTAMPTZ(3) NOT NULL,
    "actor" TEXT NOT NULL,
    "cause" TEXT NOT NULL,
    "detail" TEXT NOT NULL,
    "taskId" TEXT,
    "turnId" TEXT,
    "scope" TEXT,
    "streak" INTEGER NOT NULL DEFAULT 0,
    "falseDuplicate" BOOLEAN NOT NULL DEFAULT false,
    "feedbackId" TEXT,
    "briefId" TEXT,
    "actionId" TEXT,

    CONSTRAINT "rollback_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "daemon" (
    "id" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "generation" INTEGER NOT NULL,
    "queues" TEXT[],
    "predecessorId" TEXT,
    "parentId" TEXT,
    "host" TEXT,
    "version" TEXT,
    "labels" JSONB NOT NULL DEFAULT '{}',
    "tokenId" TEXT,
    "createdAt" TIMESTAMPTZ(3) NOT NULL,
    "lastSeenAt" TIMESTAMPTZ(3) NOT NULL,
    "lastHeartbeatAt" TIMESTAMPTZ(3),
    "lostAt" TIMESTAMPTZ(3),
    "stoppedAt" TIMESTAMPTZ(3),
    "supersededAt" TIMESTAMPTZ(3),
    "drainingSince" TIMESTAMPTZ(3),
    "drainDeadlineAt" TIMESTAMPTZ(3),
    "drainReason" TEXT,
    "drainRestart" BOOLEAN NOT NULL DEFAULT false,
    "toldState" TEXT NOT NULL DEFAULT 'active',
    "rowVersion" INTEGER NOT NULL DEFAULT 1,
    "sourceId" TEXT,
    "externalId" TEXT,

    CONSTRAINT "daemon_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "signal" (
    "id" TEXT NOT NULL,
    "kind" TEXT NOT NULL,
    "payload" JSONB,
    "bytes" INTEGER NOT NULL DEFAULT 0,
    "from" TEXT NOT NULL,
    "fromTaskId" TEXT,
    "toDaemonName" TEXT,
    "toDaemonId" TEXT,
    "toQueue" TEXT,
    "toTaskId" TEXT,
    "state" "SignalState" NOT NULL DEFAULT 'pending',
    "holderId" TEXT,
    "deliveries" INTEGER NOT NULL DEFAULT 0,
    "offerAt" TIMESTAMPTZ(3),
    "staleAfterMs" INTEGER NOT NULL,
    "staleAt" TIMESTAMPTZ(3) NOT NULL,
    "stale" BOOLEAN NOT NULL DEFAULT false,
    "pokes" INTEGER NOT NULL DEFAULT 0,
    "pokeAt" TIMESTAMPTZ(3),
    "expiresAt" TIMESTAMPTZ(3),
    "reply" JSONB,
    "version" INTEGER NOT NULL DEFAULT 1,
    "createdAt" TIMESTAMPTZ(3) NOT NULL,
    "endedAt" TIMESTAMPTZ(3),

    CONSTRAINT "signal_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "wait" (
    "attemptId" TEXT NOT NULL,
    "taskId" TEXT NOT NULL,
    "kind" TEXT,
    "signalId" TEXT,
    "state" "WaitState" NOT NULL,
    "reason" TEXT,
    "createdAt" TIMESTAMPTZ(3) NOT NULL,
    "expiresAt" TIMESTAMPTZ(3),

    CONSTRAINT "wait_pkey" PRIMARY KEY ("attemptId")
);

-- CreateTable
CREATE TABLE "sweep" (
    "id" TEXT NOT NULL,
    "actor" TEXT NOT NULL,
    "startedAt" TIMESTAMPTZ(3) NOT NULL,
    "durationMs" INTEGER NOT NULL,
    "counts" JSONB NOT NULL,
    "error" TEXT,

    CONSTRAINT "sweep_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "liveness" (
    "id" INTEGER NOT NULL,
    "aliveAt" TIMESTAMPTZ(3) NOT NULL,
    "resumedAt" TIMESTAMPTZ(3) NOT NULL,
    "sweptAt" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "liveness_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "model_call" (
    "id" TEXT NOT NULL,
    "attemptId" TEXT NOT NULL,
    "thread" TEXT NOT NULL,
    "digest" TEXT NOT NULL,
    "first" BOOLEAN NOT NULL,
    "opening" JSONB NOT NULL,
    "state" "ModelCallState" NOT NULL,
    "startedAt" TIMESTAMPTZ(3) NOT NULL,
    "leaseExpiresAt" TIMESTAMPTZ(3) NOT NULL,
    "head" JSONB,

    CONSTRAINT "model_call_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "model_chunk" (
    "callId" TEXT NOT NULL,
    "startByte" INTEGER NOT NULL,
    "endByte" INTEGER NOT NULL,
    "sealed" BYTEA NOT NULL,

    CONSTRAINT "model_chunk_pkey" PRIMARY KEY ("callId","startByte")
);

-- CreateTable
CREATE TABLE "model_excerpt" (
    "traceId" TEXT NOT NULL,
    "spanId" TEXT NOT NULL,
    "request" TEXT,
    "response" TEXT,

    CONSTRAINT "model_excerpt_pkey" PRIMARY KEY ("traceId","spanId")
);

-- CreateTable
CREATE TABLE "event" (
    "id" BIGSERIAL NOT NULL,
    "at" TIMESTAMPTZ(3) NOT NULL,
    "kind" TEXT NOT NULL,
    "actor" TEXT NOT NULL,
    "data" JSONB NOT NULL,
    "briefId" TEXT,
    "taskId" TEXT,
    "daemonId" TEXT,
    "signalId" TEXT,
    "sourceId" TEXT,
    "externalId" TEXT,

    CONSTRAINT "event_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "feedback" (
    "id" TEXT NOT NULL,
    "taskId" TEXT NOT NULL,
    "kind" "FeedbackKind" NOT NULL,
    "text" TEXT NOT NULL,
    "author" TEXT NOT NULL,
    "attemptId" TEXT,
    "scope" TEXT,
    "eventId" BIGINT,
    "spanId" TEXT,
    "createdAt" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "feedback_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "action" (
    "id" TEXT NOT NULL,
    "type" TEXT NOT NULL,
    "actor" TEXT NOT NULL,
    "reason" TEXT NOT NULL,
    "request" JSONB NOT NULL,
    "summary" TEXT NOT NULL,
    "counts" JSONB NOT NULL,
    "undoable" BOOLEAN NOT NULL,
    "undoesId" TEXT,
    "createdAt" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "action_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "action_result" (
    "actionId" TEXT NOT NULL,
    "position" INTEGER NOT NULL,
    "targetKind" "TargetKind" NOT NULL,
    "targetId" TEXT NOT NULL,
    "label" TEXT NOT NULL,
    "outcome" "ActionOutcome" NOT NULL,
    "detail" TEXT NOT NULL,
    "version" INTEGER,
    "memo" JSONB,

    CONSTRAINT "action_result_pkey" PRIMARY KEY ("actionId","position")
);

-- CreateTable
CREATE TABLE "alert" (
    "id" TEXT NOT NULL,
    "url" TEXT NOT NULL,
    "format" "AlertFormat" NOT NULL,
    "minSeverity" "Severity" NOT NULL,
    "secret" TEXT NOT NULL,
    "createdAt" TIMESTAMPTZ(3) NOT NULL,
    "disabledAt" TIMESTAMPTZ(3),
    "quietUntil" TIMESTAMPTZ(3),
    "comparedAt" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "alert_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "alert_notice" (
    "alertId" TEXT NOT NULL,
    "findingKey" TEXT NOT NULL,
    "finding" JSONB,
    "missing" BOOLEAN NOT NULL DEFAULT false,

    CONSTRAINT "alert_notice_pkey" PRIMARY KEY ("alertId","findingKey")
);

-- CreateTable
CREATE TABLE "alert_message" (
    "id" TEXT NOT NULL,
    "alertId" TEXT NOT NULL,
    "type" TEXT NOT NULL,
    "findingKey" TEXT,
    "summary" TEXT NOT NULL,
    "body" TEXT NOT NULL,
    "tries" INTEGER NOT NULL DEFAULT 0,
    "nextTryAt" TIMESTAMPTZ(3),
    "deliveredAt" TIMESTAMPTZ(3),
    "error" TEXT,
    "createdAt" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "alert_message_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "retention" (
    "id" INTEGER NOT NULL,
    "startedAt" TIMESTAMPTZ(3) NOT NULL,
    "lastPass" JSONB,

    CONSTRAINT "retention_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "source" (
    "id" TEXT NOT NULL,
    "kind" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "marks" TEXT[] DEFAULT ARRAY[]::TEXT[],
    "asOf" TIMESTAMPTZ(3) NOT NULL,
    "importedAt" TIMESTAMPTZ(3) NOT NULL,
    "facts" JSONB NOT NULL DEFAULT '{}',
    "counts" JSONB NOT NULL DEFAULT '{}',
    "warnings" TEXT[] DEFAULT ARRAY[]::TEXT[],
    "suspectTaskIds" TEXT[] DEFAULT ARRAY[]::TEXT[],
    "path" TEXT,
    "followerId" TEXT,
    "fault" TEXT,

    CONSTRAINT "source_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "source_log" (
    "sourceId" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "inode" TEXT NOT NULL,
    "readBytes" BIGINT NOT NULL,

    CONSTRAINT "source_log_pkey" PRIMARY KEY ("sourceId","name")
);

-- CreateTable
CREATE TABLE "span" (
    "traceId" TEXT NOT NULL,
    "spanId" TEXT NOT NULL,
    "parentSpanId" TEXT,
    "attemptId" TEXT,
    "taskId" TEXT,
    "name" TEXT NOT NULL,
    "service" TEXT,
    "startNs" BIGINT NOT NULL,
    "endNs" BIGINT NOT NULL,
    "status" "SpanStatus" NOT NULL,
    "error" TEXT,
    "kind" "SpanKind" NOT NULL,
    "model" TEXT,
    "provider" TEXT,
    "tool" TEXT,
    "agent" TEXT,
    "inputTokens" INTEGER,
    "outputTokens" INTEGER,
    "tokensBelow" BOOLEAN NOT NULL,
    "contentBytes" INTEGER NOT NULL,

    CONSTRAINT "span_pkey" PRIMARY KEY ("traceId","spanId")
);

-- CreateTable
CREATE TABLE "span_content" (
    "traceId" TEXT NOT NULL,
    "spanId" TEXT NOT NULL,
    "resourceId" TEXT NOT NULL,
    "body" JSONB NOT NULL,
    "storedAt" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "span_content_pkey" PRIMARY KEY ("traceId","spanId")
);

-- CreateTable
CREATE TABLE "span_resource" (
    "id" TEXT NOT NULL,
    "attributes" JSONB NOT NULL,

    CONSTRAINT "span_resource_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "span_trace" (
    "id" TEXT NOT NULL,
    "standalone" BOOLEAN NOT NULL,
    "name" TEXT NOT NULL,
    "service" TEXT,
    "rooted" BOOLEAN NOT NULL,
    "rootStartNs" BIGINT NOT NULL,
    "startNs" BIGINT NOT NULL,
    "endNs" BIGINT NOT NULL,
    "spanCount" INTEGER NOT NULL,
    "errorCount" INTEGER NOT NULL,
    "inputTokens" BIGINT NOT NULL,
    "outputTokens" BIGINT NOT NULL,
    "receivedAt" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "span_trace_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "brief" (
    "id" TEXT NOT NULL,
    "title" TEXT NOT NULL,
    "revision" INTEGER NOT NULL DEFAULT 1,
    "createdAt" TIMESTAMPTZ(3) NOT NULL,
    "sourceId" TEXT,
    "externalId" TEXT,

    CONSTRAINT "brief_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "brief_revision" (
    "briefId" TEXT NOT NULL,
    "number" INTEGER NOT NULL,
    "title" TEXT NOT NULL,
    "body" TEXT NOT NULL,
    "note" TEXT,
    "revertedTo" INTEGER,
    "author" TEXT NOT NULL,
    "createdAt" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "brief_revision_pkey" PRIMARY KEY ("briefId","number")
);

-- CreateTable
CREATE TABLE "task" (
    "id" TEXT NOT NULL,
    "briefId" TEXT,
    "title" TEXT NOT NULL,
    "queue" TEXT NOT NULL,
    "daemonName" TEXT,
    "payload" JSONB,
    "payloadBytes" INTEGER NOT NULL DEFAULT 0,
    "priority" INTEGER NOT NULL DEFAULT 0,
    "state" "TaskState" NOT NULL,
    "stateSince" TIMESTAMPTZ(3) NOT NULL,
    "notBefore" TIMESTAMPTZ(3),
    "blockCause" "BlockCause",
    "blockReason" TEXT,
    "blockedAt" TIMESTAMPTZ(3),
    "trial" BOOLEAN NOT NULL DEFAULT false,
    "failureLimit" INTEGER NOT NULL,
    "maxAttempts" INTEGER NOT NULL,
    "retryDelayMs" INTEGER NOT NULL,
    "leaseMs" INTEGER NOT NULL,
    "timeoutMs" INTEGER,
    "consecutiveFailures" INTEGER NOT NULL DEFAULT 0,
    "attemptCount" INTEGER NOT NULL DEFAULT 0,
    "budgetUsed" INTEGER NOT NULL DEFAULT 0,
    "fruitlessAttempts" INTEGER NOT NULL DEFAULT 0,
    "lastError" TEXT,
    "resultAttemptId" TEXT,
    "review" "Review",
    "questioned" BOOLEAN NOT NULL DEFAULT false,
    "createdByAttemptId" TEXT,
    "rootId" TEXT,
    "descendantCount" INTEGER NOT NULL DEFAULT 0,
    "version" INTEGER NOT NULL DEFAULT 1,
    "createdAt" TIMESTAMPTZ(3) NOT NULL,
    "sourceId" TEXT,
    "externalId" TEXT,
    "externalStatus" TEXT,
    "external" JSONB,

    CONSTRAINT "task_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "dependency" (
    "taskId" TEXT NOT NULL,
    "dependsOnId" TEXT NOT NULL,

    CONSTRAINT "dependency_pkey" PRIMARY KEY ("taskId","dependsOnId")
);

-- CreateTable
CREATE TABLE "queue" (
    "name" TEXT NOT NULL,
    "pausedAt" TIMESTAMPTZ(3),
    "pauseCause" "PauseCause",
    "pauseReason" TEXT,
    "streakTaskIds" TEXT[] DEFAULT ARRAY[]::TEXT[],
    "streakError" TEXT,
    "version" INTEGER NOT NULL DEFAULT 1,

    CONSTRAINT "queue_pkey" PRIMARY KEY ("name")
);

-- CreateIndex
CREATE UNIQUE INDEX "token_hash_key" ON "token"("hash");

-- CreateIndex
CREATE UNIQUE INDEX "session_hash_key" ON "session"("hash");

-- CreateIndex
CREATE INDEX "saved_answer_createdAt_idx" ON "saved_answer"("createdAt");

-- CreateIndex
CREATE INDEX "attempt_daemonId_id_idx" ON "attempt"("daemonId", "id");

-- CreateIndex
CREATE INDEX "attempt_open" ON "attempt"("daemonId") WHERE (outcome IS NULL);

-- CreateIndex
CREATE INDEX "attempt_endedAt_idx" ON "attempt"("endedAt");

-- CreateIndex
CREATE UNIQUE INDEX "attempt_taskId_number_key" ON "attempt"("taskId", "number");

-- CreateIndex
CREATE INDEX "turn_taskId_idx" ON "turn"("taskId");

-- CreateIndex
CREATE UNIQUE INDEX "turn_attemptId_scope_number_key" ON "turn"("attemptId", "scope", "number");

-- CreateIndex
CREATE INDEX "call_turnId_idx" ON "call"("turnId");

-- CreateIndex
CREATE UNIQUE INDEX "rollback_turnId_key" ON "rollback"("turnId");

-- CreateIndex
CREATE INDEX "rollback_taskId_id_idx" ON "rollback"("taskId", "id");

-- CreateIndex
CREATE INDEX "daemon_newest" ON "daemon"("name") WHERE ("supersededAt" IS NULL);

-- CreateIndex
CREATE INDEX "daemon_parentId_idx" ON "daemon"("parentId") WHERE ("parentId" IS NOT NULL);

-- CreateIndex
CREATE INDEX "daemon_sourceId_name_idx" ON "daemon"("sourceId", "name") WHERE ("sourceId" IS NOT NULL);

-- CreateIndex
CREATE INDEX "daemon_createdAt_idx" ON "daemon"("createdAt");

-- CreateIndex
CREATE UNIQUE INDEX "daemon_name_generation_key" ON "daemon"("name", "generation") WHERE ("sourceId" IS NULL);

-- CreateIndex
CREATE INDEX "signal_open" ON "signal"("id") WHERE ("endedAt" IS NULL);

-- CreateIndex
CREATE INDEX "signal_toDaemonName_idx" ON "signal"("toDaemonName") WHERE ("endedAt" IS NULL);

-- CreateIndex
CREATE INDEX "signal_toDaemonId_idx" ON "signal"("toDaemonId") WHERE ("endedAt" IS NULL);

-- CreateIndex
CREATE INDEX "signal_toQueue_idx" ON "signal"("toQueue") WHERE ("endedAt" IS NULL);

-- CreateIndex
CREATE INDEX "signal_holderId_idx" ON "signal"("holderId") WHERE ("endedAt" IS NULL);

-- CreateIndex
CREATE INDEX "signal_toTaskId_idx" ON "signal"("toTaskId") WHERE ("toTaskId" IS NOT NULL);

-- CreateIndex
CREATE INDEX "signal_staleAt_idx" ON "signal"("staleAt") WHERE (("endedAt" IS NULL) AND (NOT stale));

-- CreateIndex
CREATE INDEX "signal_pokeAt_idx" ON "signal"("pokeAt") WHERE ("endedAt" IS NULL);

-- CreateIndex
CREATE INDEX "signal_expiresAt_idx" ON "signal"("expiresAt") WHERE ("endedAt" IS NULL);

-- CreateIndex
CREATE INDEX "wait_taskId_idx" ON "wait"("taskId");

-- CreateIndex
CREATE INDEX "wait_signalId_idx" ON "wait"("signalId");

-- CreateIndex
CREATE INDEX "wait_expiresAt_idx" ON "wait"("expiresAt") WHERE (state = 'open'::"WaitState");

-- CreateIndex
CREATE INDEX "model_call_attemptId_thread_idx" ON "model_call"("attemptId", "thread");

-- CreateIndex
CREATE INDEX "model_call_leaseExpiresAt_idx" ON "model_call"("leaseExpiresAt") WHERE (state = 'open');

-- CreateIndex
CREATE INDEX "event_taskId_id_idx" ON "event"("taskId", "id") WHERE ("taskId" IS NOT NULL);

-- CreateIndex
CREATE INDEX "event_briefId_id_idx" ON "event"("briefId", "id") WHERE ("briefId" IS NOT NULL);

-- CreateIndex
CREATE INDEX "event_daemonId_id_idx" ON "event"("daemonId", "id") WHERE ("daemonId" IS NOT NULL);

-- CreateIndex
CREATE INDEX "event_signalId_id_idx" ON "event"("signalId", "id") WHERE ("signalId" IS NOT NULL);

-- CreateIndex
CREATE UNIQUE INDEX "event_sourceId_externalId_key" ON "event"("sourceId", "externalId") WHERE ("sourceId" IS NOT NULL);

-- CreateIndex
CREATE INDEX "feedback_taskId_id_idx" ON "feedback"("taskId", "id");

-- CreateIndex
CREATE UNIQUE INDEX "action_undoesId_key" ON "action"("undoesId");

-- CreateIndex
CREATE INDEX "alert_message_alertId_id_idx" ON "alert_message"("alertId", "id");

-- CreateIndex
CREATE INDEX "alert_message_alertId_findingKey_idx" ON "alert_message"("alertId", "findingKey") WHERE ("nextTryAt" IS NOT NULL);

-- CreateIndex
CREATE UNIQUE INDEX "source_path_key" ON "source"("path");

-- CreateIndex
CREATE INDEX "span_traceId_parentSpanId_idx" ON "span"("traceId", "parentSpanId");

-- CreateIndex
CREATE INDEX "span_attemptId_startNs_idx" ON "span"("attemptId", "startNs") WHERE ("attemptId" IS NOT NULL);

-- CreateIndex
CREATE INDEX "span_taskId_startNs_idx" ON "span"("taskId", "startNs") WHERE ("taskId" IS NOT NULL);

-- CreateIndex
CREATE INDEX "span_content_storedAt_idx" ON "span_content"("storedAt");

-- CreateIndex
CREATE INDEX "span_content_resourceId_idx" ON "span_content"("resourceId");

-- CreateIndex
CREATE INDEX "span_trace_receivedAt_id_idx" ON "span_trace"("receivedAt", "id") WHERE (standalone);

-- CreateIndex
CREATE INDEX "brief_sourceId_idx" ON "brief"("sourceId") WHERE ("sourceId" IS NOT NULL);

-- CreateIndex
CREATE UNIQUE INDEX "task_resultAttemptId_key" ON "task"("resultAttemptId");

-- CreateIndex
CREATE INDEX "task_claimable" ON "task"("queue", "priority" DESC, "id") WHERE ((state = 'ready'::"TaskState") AND ("sourceId" IS NULL));

-- CreateIndex
CREATE INDEX "task_trial" ON "task"("queue") WHERE (trial);

-- CreateIndex
CREATE INDEX "task_state_id_idx" ON "task"("state", "id");

-- CreateIndex
CREATE INDEX "task_review_id_idx" ON "task"("review", "id") WHERE (review IS NOT NULL);

-- CreateIndex
CREATE INDEX "task_questioned" ON "task"("id") WHERE (questioned);

-- CreateIndex
CREATE INDEX "task_briefId_id_idx" ON "task"("briefId", "id") WHERE ("briefId" IS NOT NULL);

-- CreateIndex
CREATE INDEX "task_sourceId_externalId_idx" ON "task"("sourceId", "externalId") WHERE ("sourceId" IS NOT NULL);

-- CreateIndex
CREATE INDEX "dependency_dependsOnId_idx" ON "dependency"("dependsOnId");

-- AddForeignKey
ALTER TABLE "session" ADD CONSTRAINT "session_tokenId_fkey" FOREIGN KEY ("tokenId") REFERENCES "token"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "sign_in_link" ADD CONSTRAINT "sign_in_link_tokenId_fkey" FOREIGN KEY ("tokenId") REFERENCES "token"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "attempt" ADD CONSTRAINT "attempt_taskId_fkey" FOREIGN KEY ("taskId") REFERENCES "task"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "attempt" ADD CONSTRAINT "attempt_daemonId_fkey" FOREIGN KEY ("daemonId") REFERENCES "daemon"("id") ON DELETE SET NULL ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "log_chunk" ADD CONSTRAINT "log_chunk_attemptId_fkey" FOREIGN KEY ("attemptId") REFERENCES "attempt"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "turn" ADD CONSTRAINT "turn_taskId_fkey" FOREIGN KEY ("taskId") REFERENCES "task"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "turn" ADD CONSTRAINT "turn_attemptId_fkey" FOREIGN KEY ("attemptId") REFERENCES "attempt"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "call" ADD CONSTRAINT "call_turnId_fkey" FOREIGN KEY ("turnId") REFERENCES "turn"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "rollback" ADD CONSTRAINT "rollback_taskId_fkey" FOREIGN KEY ("taskId") REFERENCES "task"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "rollback" ADD CONSTRAINT "rollback_turnId_fkey" FOREIGN KEY ("turnId") REFERENCES "turn"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "daemon" ADD CONSTRAINT "daemon_sourceId_fkey" FOREIGN KEY ("sourceId") REFERENCES "source"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "daemon" ADD CONSTRAINT "daemon_tokenId_fkey" FOREIGN KEY ("tokenId") REFERENCES "token"("id") ON DELETE SET NULL ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "wait" ADD CONSTRAINT "wait_taskId_fkey" FOREIGN KEY ("taskId") REFERENCES "task"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "wait" ADD CONSTRAINT "wait_signalId_fkey" FOREIGN KEY ("signalId") REFERENCES "signal"("id") ON DELETE SET NULL ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "model_call" ADD CONSTRAINT "model_call_attemptId_fkey" FOREIGN KEY ("attemptId") REFERENCES "attempt"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "model_chunk" ADD CONSTRAINT "model_chunk_callId_fkey" FOREIGN KEY ("callId") REFERENCES "model_call"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "model_excerpt" ADD CONSTRAINT "model_excerpt_traceId_spanId_fkey" FOREIGN KEY ("traceId", "spanId") REFERENCES "span_content"("traceId", "spanId") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "feedback" ADD CONSTRAINT "feedback_taskId_fkey" FOREIGN KEY ("taskId") REFERENCES "task"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "action" ADD CONSTRAINT "action_undoesId_fkey" FOREIGN KEY ("undoesId") REFERENCES "action"("id") ON DELETE SET NULL ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "action_result" ADD CONSTRAINT "action_result_actionId_fkey" FOREIGN KEY ("actionId") REFERENCES "action"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "alert_notice" ADD CONSTRAINT "alert_notice_alertId_fkey" FOREIGN KEY ("alertId") REFERENCES "alert"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "alert_message" ADD CONSTRAINT "alert_message_alertId_fkey" FOREIGN KEY ("alertId") REFERENCES "alert"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "source_log" ADD CONSTRAINT "source_log_sourceId_fkey" FOREIGN KEY ("sourceId") REFERENCES "source"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "span" ADD CONSTRAINT "span_traceId_fkey" FOREIGN KEY ("traceId") REFERENCES "span_trace"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "span" ADD CONSTRAINT "span_attemptId_fkey" FOREIGN KEY ("attemptId") REFERENCES "attempt"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "span_content" ADD CONSTRAINT "span_content_traceId_spanId_fkey" FOREIGN KEY ("traceId", "spanId") REFERENCES "span"("traceId", "spanId") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "span_content" ADD CONSTRAINT "span_content_resourceId_fkey" FOREIGN KEY ("resourceId") REFERENCES "span_resource"("id") ON DELETE RESTRICT ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "brief" ADD CONSTRAINT "brief_sourceId_fkey" FOREIGN KEY ("sourceId") REFERENCES "source"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "brief_revision" ADD CONSTRAINT "brief_revision_briefId_fkey" FOREIGN KEY ("briefId") REFERENCES "brief"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "task" ADD CONSTRAINT "task_sourceId_fkey" FOREIGN KEY ("sourceId") REFERENCES "source"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "task" ADD CONSTRAINT "task_briefId_fkey" FOREIGN KEY ("briefId") REFERENCES "brief"("id") ON DELETE SET NULL ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "task" ADD CONSTRAINT "task_resultAttemptId_fkey" FOREIGN KEY ("resultAttemptId") REFERENCES "attempt"("id") ON DELETE SET NULL ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "dependency" ADD CONSTRAINT "dependency_taskId_fkey" FOREIGN KEY ("taskId") REFERENCES "task"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "dependency" ADD CONSTRAINT "dependency_dependsOnId_fkey" FOREIGN KEY ("dependsOnId") REFERENCES "task"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- Checks, which Prisma's schema cannot express
ALTER TABLE task ADD CONSTRAINT task_block_is_whole CHECK (
  num_nonnulls("blockCause", "blockReason", "blockedAt") = CASE WHEN state = 'blocked' THEN 3 ELSE 0 END
  AND "blockReason" IS DISTINCT FROM ''
);

ALTER TABLE task ADD CONSTRAINT task_done_has_result CHECK (
  "sourceId" IS NOT NULL OR (state = 'done') = ("resultAttemptId" IS NOT NULL)
);

ALTER TABLE attempt ADD CONSTRAINT attempt_ends_with_outcome CHECK (("endedAt" IS NULL) = (outcome IS NULL));

ALTER TABLE signal ADD CONSTRAINT signal_has_one_address CHECK (
  num_nonnulls("toDaemonName", "toDaemonId", "toQueue", "toTaskId") = 1
);

ALTER TABLE signal ADD CONSTRAINT signal_ends_with_outcome CHECK (
  ("endedAt" IS NULL) = (state IN ('pending', 'delivered'))
);

ALTER TABLE queue ADD CONSTRAINT queue_pause_is_whole CHECK (
  num_nonnulls("pausedAt", "pauseCause", "pauseReason") IN (0, 3)
);
