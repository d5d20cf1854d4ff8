import { createTRPCClient, httpLink } from '@trpc/client';

/** The console's procedures, as the admin. */
export const consoleOf = (box) =>
  createTRPCClient({
    links: [
      httpLink({
        url: `${box.url}/api/trpc`,
        methodOverride: 'POST',
        headers: { authorization: `Bearer ${box.adminToken}` },
      }),
    ],
  });
