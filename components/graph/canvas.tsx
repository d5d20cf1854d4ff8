'use client';

import './canvas.css';
import { MiniMap, type Node, Panel, ReactFlow, useReactFlow, ViewportPortal } from '@xyflow/react';
import { LocateFixed, Minus, Plus, Scan } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { Button } from '../ui/button';
import { type ArrowKind, Arrows } from './arrows';
import type { Layout, Shape } from './layout';

export interface GraphNode {
  id: string;
  width: number;
  height: number;
  /** The view opens on the first urgent node, and the overview marks them all. */
  urgent: boolean;
  content: ReactNode;
}

export interface GraphArrow {
  from: string;
  to: string;
  kind: ArrowKind;
  exits?: Shape['arrows'][number]['exits'];
}

type Placed = Node<Pick<GraphNode, 'urgent' | 'content'>> & Pick<GraphNode, 'width' | 'height'>;

export const margin = 20;
/** Below this, the text of a node cannot be read. */
const legibleZoom = 0.75;
/** Keeps the buttons clear of the first row of nodes. */
const headroom = 28;
/** On a smaller graph, the overview would hide more than it shows. */
const overviewFrom = 12;
const nodeTypes = { card: ({ data }: Pick<Placed, 'data'>) => data.content };

interface Props {
  layout: Layout;
  width: number;
  nodes: GraphNode[];
  arrows: GraphArrow[];
  nextLabel: string;
  tall?: boolean;
}

const clamp = (value: number, least: number, most: number) => Math.max(least, Math.min(most, value));

/** A graph that fits is a still picture. One that does not can be dragged and zoomed. */
export function Canvas({ layout, width, nodes, arrows, nextLabel, tall }: Props) {
  const placed = nodes.flatMap(({ id, width, height, ...data }): Placed[] => {
    const position = layout.places[id];
    return position ? [{ id, type: 'card', position, width, height, measured: { width, height }, data }] : [];
  });
  const kinds = new Map(arrows.map(({ from, to, kind }) => [`${from} ${to}`, kind]));
  const drawn = layout.routes.flatMap(({ from, to, path }) => {
    const kind = kinds.get(`${from} ${to}`);
    return kind ? [{ kind, path }] : [];
  });
  const urgent = placed.filter(({ data }) => data.urgent);

  const maxHeight = Math.max(320, tall ? window.innerHeight - 190 : window.innerHeight * 0.6);
  const fitZoom = Math.min(1, (width - 2 * margin) / layout.width, (maxHeight - 2 * margin) / layout.height);
  const fits = fitZoom >= legibleZoom;
  const zoom = fits ? fitZoom : 0.9;
  const height = clamp(layout.height * zoom + 2 * margin + (fits ? 0 : headroom), fits ? 0 : 260, maxHeight);

  const start = urgent[0] ?? placed[0];
  const offset = (centre: number, size: number, room: number) =>
    size * zoom + 2 * margin < room - 1
      ? (room - size * zoom) / 2
      : clamp(room / 2 - centre * zoom, room - size * zoom - margin, margin);
  const opening = {
    zoom,
    x: fits || !start ? margin : offset(start.position.x + start.width / 2, layout.width, width),
    y:
      fits || !start
        ? margin
        : headroom + offset(start.position.y + start.height / 2, layout.height, height - headroom),
  };

  return (
    <div style={{ height }} data-still={fits || undefined}>
      <ReactFlow
        key={fits ? zoom : 'movable'}
        nodes={placed}
        nodeTypes={nodeTypes}
        defaultViewport={opening}
        minZoom={Math.min(fitZoom, 0.5) / 2}
        maxZoom={1.5}
        panOnDrag={!fits}
        zoomOnPinch={!fits}
        zoomOnScroll={false}
        zoomOnDoubleClick={false}
        preventScrolling={false}
        nodesDraggable={false}
        nodesConnectable={false}
        nodesFocusable={false}
        elementsSelectable={false}
        deleteKeyCode={null}
        selectionKeyCode={null}
        panActivationKeyCode={null}
        // The library lets clicks through to a node only if it has a handler.
        onNodeClick={() => {}}
      >
        <ViewportPortal>
          <svg aria-hidden className="absolute -z-10 overflow-visible">
            <Arrows arrows={drawn} />
          </svg>
        </ViewportPortal>
        {!fits && <Controls urgent={urgent} nextLabel={nextLabel} />}
        {!fits && placed.length >= overviewFrom && <Overview />}
      </ReactFlow>
    </div>
  );
}

function Controls({ urgent, nextLabel }: { urgent: Placed[]; nextLabel: string }) {
  const flow = useReactFlow<Placed>();
  const [turn, setTurn] = useState(0);
  const centre = (node: Placed | undefined) =>
    node &&
    void flow.setCenter(node.position.x + node.width / 2, node.position.y + node.height / 2, { zoom: 0.9 });

  /** The keyboard can move to a link that is out of sight. */
  function followFocus(panel: HTMLDivElement) {
    const frame = panel.closest('.react-flow');
    const follow = (event: Event) => {
      const target = event.target as Element;
      if (target.matches(':focus-visible'))
        centre(flow.getNode(target.closest<HTMLElement>('[data-id]')?.dataset.id ?? ''));
    };
    frame?.addEventListener('focusin', follow);
    return () => frame?.removeEventListener('focusin', follow);
  }

  return (
    <Panel ref={followFocus} position="top-right" className="flex gap-1">
      {urgent.length > 0 && (
        <Button
          repeats
          icon={LocateFixed}
          onClick={() => {
            centre(urgent[turn % urgent.length]);
            setTurn(turn + 1);
          }}
        >
          {nextLabel}
        </Button>
      )}
      <Button repeats icon={Minus} aria-label="Zoom out" tip="Zoom out" onClick={() => void flow.zoomOut()} />
      <Button repeats icon={Plus} aria-label="Zoom in" tip="Zoom in" onClick={() => void flow.zoomIn()} />
      <Button icon={Scan} aria-label="Show all" tip="Show all" onClick={() => void flow.fitView()} />
    </Panel>
  );
}

function Overview() {
  const flow = useReactFlow<Placed>();
  return (
    <MiniMap<Placed>
      pannable
      ariaLabel="Overview"
      position="bottom-right"
      style={{ width: 150, height: 90 }}
      className="overflow-hidden rounded-md border border-edge max-sm:hidden"
      bgColor="var(--color-raised)"
      maskColor="color-mix(in srgb, var(--color-edge) 45%, transparent)"
      maskStrokeColor="var(--color-accent)"
      nodeColor={({ data }) => (data.urgent ? 'var(--color-danger)' : 'var(--color-faint)')}
      onClick={(_, { x, y }) => void flow.setCenter(x, y, { zoom: flow.getZoom() })}
    />
  );
}
