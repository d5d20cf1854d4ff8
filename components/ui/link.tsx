import NextLink from 'next/link';
import type { ComponentProps } from 'react';

/** Fetches nothing ahead: a list of fifty rows would otherwise have the server render fifty pages. */
export const Link = (props: ComponentProps<typeof NextLink>) => <NextLink prefetch={false} {...props} />;
