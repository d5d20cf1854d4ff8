'use client';

import { type ReactNode, useCallback, useState } from 'react';
import { Loaded } from '../ui/loaded';
import { Canvas, type GraphArrow, type GraphNode, margin } from './canvas';
import { useLayout } from './use-layout';

interface Props {
  label: string;
  nodes: GraphNode[];
  arrows: GraphArrow[];
  /** The label of the button that goes from one urgent node to the next. */
  nextLabel: string;
  /** Under the graph: its legend, and what it leaves out. */
  caption: ReactNode;
  /** The graph is the screen's only content, and may use its full height. */
  tall?: boolean;
}

const narrow = 640;
/** Resizing a window lays the graph out again only at these steps. */
const widthStep = 20;

export function Graph({ label, caption, ...drawing }: Props) {
  const [width, setWidth] = useState(0);
  const measure = useCallback((element: HTMLElement | null) => {
    if (!element) return;
    const observer = new ResizeObserver(() =>
      setWidth(element.clientWidth - (element.clientWidth % widthStep)),
    );
    observer.observe(element);
    return () => observer.disconnect();
  }, []);

  const query = useLayout({
    nodes: drawing.nodes.map(({ id, width, height }) => ({ id, width, height })),
    arrows: drawing.arrows.map(({ from, to, exits }) => ({ from, to, exits })),
    width: width - 2 * margin,
    downward: width < narrow,
  });

  return (
    <figure aria-label={label}>
      <div ref={measure} className="overflow-hidden rounded-lg border bg-sunken">
        <Loaded query={query}>{(layout) => <Canvas layout={layout} width={width} {...drawing} />}</Loaded>
      </div>
      <figcaption className="mt-2 flex flex-wrap justify-between gap-x-4 text-xs text-faint">
        {caption}
      </figcaption>
    </figure>
  );
}
