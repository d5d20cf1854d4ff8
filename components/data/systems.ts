import { useQuery } from '@tanstack/react-query';
import { type Outputs, trpc } from './trpc';

const none: Outputs['sources']['systems'] = { attachable: [], importable: [] };

/** The systems that this server can attach, and the files that it can import. Empty until the query has loaded. */
export const useSystems = () => useQuery(trpc.sources.systems.queryOptions({})).data ?? none;
