const inDevelopment = process.env.NODE_ENV === 'development';

/**
 * The pages show what agents wrote. If any of that is ever rendered as markup, this stops it running or loading
 * anything.
 */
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
