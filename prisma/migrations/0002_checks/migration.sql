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
