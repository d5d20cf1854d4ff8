import { useQuery } from '@tanstack/react-query';
import { type Outputs, trpc } from './trpc';

const none: Outputs['sources']['systems'] = { attachable: [], importable: [] };

/** The other systems that this server can attach, and the files that it can import. Empty until it has said. */
export const useSystems = () => useQuery(trpc.sources.systems.queryOptions({})).data ?? none;
