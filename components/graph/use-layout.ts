import { keepPreviousData, useQuery } from '@tanstack/react-query';
import type { Layout, Shape } from './layout';

const timeoutMs = 30_000;

/** A tangled graph takes seconds to lay out, so that is done off the page's thread. */
function layOutInWorker(shape: Shape, signal: AbortSignal): Promise<Layout> {
  const worker = new Worker(new URL('./layout.worker.ts', import.meta.url), { type: 'module' });
  return new Promise<Layout>((resolve, reject) => {
    worker.onmessage = ({ data }: MessageEvent<Layout>) => resolve(data);
    worker.onerror = (event) => {
      event.preventDefault();
      reject(new Error('The graph could not be laid out.'));
    };
    AbortSignal.any([signal, AbortSignal.timeout(timeoutMs)]).onabort = () =>
      reject(new Error('The graph is too tangled to lay out.'));
    worker.postMessage(shape);
  }).finally(() => worker.terminate());
}

/** Runs again only when the shape changes, so that a change of state moves nothing. */
export const useLayout = (shape: Shape) =>
  useQuery({
    queryKey: ['layout', shape],
    queryFn: ({ signal }) => layOutInWorker(shape, signal),
    enabled: shape.width > 0,
    placeholderData: keepPreviousData,
    staleTime: Infinity,
    gcTime: 10_000,
    retry: false,
  });
