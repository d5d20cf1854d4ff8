/** The moves that most tests make, over the public API. Tasks go to the queue `work` and retry at once. */
export function createMoves({ get, post, list }) {
  const poll = (daemon, body = {}) => post(`/daemons/${daemon.id}/poll`, body);
  const claim = async (daemon) => (await poll(daemon)).claims[0];
  const end = (claim, verb, body = {}) => post(`/attempts/${claim.attemptId}/${verb}`, body);

  return {
    task: (fields = {}) => post('/tasks', { title: 'A task', queue: 'work', retryDelayMs: 0, ...fields }),
    async tasks(count, fields = {}) {
      const all = Array.from({ length: count }, (_, index) => ({
        title: `Task ${index + 1}`,
        queue: 'work',
        retryDelayMs: 0,
        ...fields,
      }));
      const created = [];
      while (all.length > 0)
        created.push(...(await post('/tasks/batch', { items: all.splice(0, 1000) })).items);
      return created;
    },
    daemon: (name = 'worker', fields = {}) => post('/daemons', { name, queues: ['work'], ...fields }),
    signal: (to, fields = {}) => post('/signals', { kind: 'note', to, ...fields }),
    poll,
    claim,
    end,
    /** Claims the daemon's next task and ends the attempt. Answers with the task. */
    run: async (daemon, verb = 'complete', body = {}) => end(await claim(daemon), verb, body),
    heartbeat: (daemon, ...claims) =>
      post(`/daemons/${daemon.id}/heartbeat`, { attemptIds: claims.map((claim) => claim.attemptId) }),
    ack: (signal, daemon, reply) => post(`/signals/${signal.id}/ack`, { daemonId: daemon.id, reply }),
    act: (type, fields) => post('/actions', { type, reason: 'A test', ...fields }),
    undo: (action) => post(`/actions/${action.id}/undo`, { reason: 'A mistake' }),
    sweep: () => post('/sweeps'),
    /** A task, daemon or signal as it is now. */
    read: ({ id }) =>
      get(`/${{ tsk: 'tasks', dmn: 'daemons', sig: 'signals', brf: 'briefs' }[id.slice(0, 3)]}/${id}`),
    trace: (task) => list(`/tasks/${task.id}/trace?limit=500`),
  };
}
