const inDevelopment = process.env.NODE_ENV === 'development';

/** What agents write is shown on these pages. Should any of it become markup, it can run and load nothing. */
const contentSecurityPolicy = (nonce: string) =>
  [
    "default-src 'self'",
    // React rebuilds the server's stack traces with eval, but only in development.
    `script-src 'self' 'nonce-${nonce}'${inDevelopment ? " 'unsafe-eval'" : ''}`,
    // Dialogs, toasts and graphs are placed by styles that their libraries write as they run.
    "style-src 'self' 'unsafe-inline'",
    "object-src 'none'",
    "base-uri 'none'",
    "form-action 'self'",
    "frame-ancestors 'none'",
  ].join('; ');

export const pageHeaders = (nonce: string) => ({
  'content-security-policy': contentSecurityPolicy(nonce),
  'cross-origin-opener-policy': 'same-origin',
  'referrer-policy': 'same-origin',
  'x-frame-options': 'DENY',
});
