import type { Head } from './client-response';

const types: Record<number, string> = {
  401: 'authentication_error',
  403: 'permission_error',
  404: 'not_found_error',
  409: 'conflict_error',
  429: 'rate_limit_error',
  504: 'timeout_error',
};

/** An error of the gateway's own, as opposed to one that an upstream sent. */
export class Failure extends Error {
  /** The request did not reach the model. */
  free = false;

  constructor(
    readonly status: number,
    readonly code: string,
    message: string,
    readonly worthRetrying = status === 429 || status >= 500,
  ) {
    super(message);
  }

  /** Unless told not to, both SDKs retry 408, 409, 429 and every 5xx. */
  get head(): Head {
    const headers = { 'content-type': 'application/json', 'x-should-retry': String(this.worthRetrying) };
    return { status: this.status, headers };
  }

  /** One body serves both: OpenAI's SDK reads `error.code`, and Anthropic's `error.details.error_code`. */
  get body(): Buffer {
    const { status, code } = this;
    const type = types[status] ?? (status < 500 ? 'invalid_request_error' : 'api_error');
    const error = {
      type,
      message: `Signalbox: ${this.message}`,
      code,
      param: null,
      details: { error_code: code },
    };
    return Buffer.from(JSON.stringify({ type: 'error', error }));
  }
}
