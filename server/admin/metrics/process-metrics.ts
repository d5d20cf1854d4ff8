import { collectDefaultMetrics, Counter, Histogram, Registry } from 'prom-client';

let runtime: Registry | undefined;

/** Node's runtime metrics. Their monitors cannot be stopped, so they start once, and only when somebody scrapes. */
export function runtimeMetrics(): Registry {
  if (!runtime) collectDefaultMetrics({ register: (runtime = new Registry()) });
  return runtime;
}

/** The requests that this server process has answered. They are labelled by route pattern, which bounds the series. */
export class RequestMetrics {
  readonly registry = new Registry();

  readonly #count = new Counter({
    name: 'signalbox_http_requests_total',
    help: 'Requests answered by this process.',
    labelNames: ['method', 'route', 'status'],
    registers: [this.registry],
  });

  readonly #duration = new Histogram({
    name: 'signalbox_http_request_duration_seconds',
    help: 'How long they took. A long poll or a stream counts its whole wait.',
    labelNames: ['method', 'route'],
    buckets: [0.005, 0.025, 0.1, 0.5, 2.5, 10, 30],
    registers: [this.registry],
  });

  observe(method: string, route: string, status: number, durationMs: number): void {
    this.#count.inc({ method, route, status });
    this.#duration.observe({ method, route }, durationMs / 1000);
  }
}
