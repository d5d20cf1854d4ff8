import {
  type EdgeLabel,
  Graph,
  graphlib,
  type GraphLabel,
  layout,
  type NodeLabel,
  type Point,
} from '@dagrejs/dagre';

export interface Shape {
  nodes: { id: string; width: number; height: number }[];
  arrows: {
    from: string;
    to: string;
    /** Where it leaves the bottom edge of `from`, measured from the left. Without these it leaves the side. */
    exits?: number[];
  }[];
  /** The available width. Unconnected parts of the graph are set side by side until it is full. */
  width: number;
  downward: boolean;
}

export interface Layout {
  width: number;
  height: number;
  /** Each node's top left corner. */
  places: Record<string, Point>;
  routes: { from: string; to: string; path: string }[];
}

const gap = 16;

export function layOut(shape: Shape): Layout {
  const whole = new Graph<GraphLabel, NodeLabel, EdgeLabel>();
  for (const { id, width, height } of shape.nodes) whole.setNode(id, { width, height });
  for (const { from, to } of shape.arrows) whole.setEdge(from, to, {});
  const exitsOf = new Map(shape.arrows.map(({ from, to, exits }) => [`${from} ${to}`, exits]));

  const parts = graphlib.alg
    .components(whole)
    .sort((a, b) => Number(b.length > 1) - Number(a.length > 1))
    .map((ids) => {
      const members = new Set(ids);
      const part = whole.filterNodes((id) => members.has(id));
      // The default ranker took five times as long on 500 tangled nodes, for much the same picture.
      part.setGraph({
        rankdir: shape.downward ? 'TB' : 'LR',
        ranker: 'tight-tree',
        nodesep: gap,
        edgesep: 8,
        ranksep: 48,
      });
      layout(part);
      if (!shape.downward) alignLeft(part.nodes().map((id) => part.node(id)));
      return { part, width: part.graph().width ?? 0, height: part.graph().height ?? 0 };
    });

  const result: Layout = { width: 0, height: 0, places: {}, routes: [] };
  const room = Math.max(shape.width, ...parts.map(({ width }) => width));
  let origin = { x: 0, y: 0 };
  for (const { part, width, height } of parts) {
    if (origin.x > 0 && origin.x + width > room) origin = { x: 0, y: result.height + gap };
    const moved = ({ x = 0, y = 0 }: Partial<Point>) => ({ x: origin.x + x, y: origin.y + y });

    for (const id of part.nodes()) {
      const node = part.node(id);
      const centre = moved(node);
      result.places[id] = { x: centre.x - node.width / 2, y: centre.y - node.height / 2 };
    }
    for (const edge of part.edges()) {
      const [from, to] = [part.node(edge.v), part.node(edge.w)];
      const forward = (shape.downward ? (from.y ?? 0) < (to.y ?? 0) : (from.x ?? 0) < (to.x ?? 0)) ? 1 : -1;
      // Dagre gives an edge a point in each gap between ranks and one in each rank that it crosses. Only the latter
      // avoid nodes.
      const passes = (part.edge(edge).points ?? []).slice(1, -1).filter((_, index) => index % 2 === 1);
      const rest = [...passes, side(to, -forward, shape.downward)].map(moved);
      const exits = forward > 0 ? exitsOf.get(`${edge.v} ${edge.w}`) : undefined;
      const paths = exits?.map((exit) =>
        fromBottom({ ...from, ...moved(from) }, exit, rest, shape.downward),
      ) ?? [curve([moved(side(from, forward, shape.downward)), ...rest], shape.downward)];
      result.routes.push({ from: edge.v, to: edge.w, path: paths.join('') });
    }
    result.width = Math.max(result.width, origin.x + width);
    result.height = Math.max(result.height, origin.y + height);
    origin = { x: origin.x + width + gap, y: origin.y };
  }
  return result;
}

/** Dagre centres the nodes of a rank, which looks ragged when their widths differ. */
function alignLeft(nodes: NodeLabel[]): void {
  const widest = new Map<number | undefined, number>();
  for (const { x, width } of nodes) widest.set(x, Math.max(width, widest.get(x) ?? 0));
  for (const node of nodes) node.x = (node.x ?? 0) - ((widest.get(node.x) ?? 0) - node.width) / 2;
}

const side = ({ x = 0, y = 0, width, height }: NodeLabel, sign: number, downward: boolean) =>
  downward ? { x, y: y + (sign * height) / 2 } : { x: x + (sign * width) / 2, y };

/** A route that leaves a node's bottom edge. If the graph runs sideways, it first follows the gap under the node. */
function fromBottom(
  { x = 0, y = 0, width, height }: NodeLabel,
  exit: number,
  rest: Point[],
  downward: boolean,
): string {
  const start = { x: x - width / 2 + exit, y: y + height / 2 };
  if (downward) return curve([start, ...rest], downward);
  const corner = { x: x + width / 2, y: start.y + gap / 2 };
  return `M${start.x} ${start.y}V${corner.y}H${corner.x}${curve([corner, ...rest], downward)}`;
}

/** Each bend is made in the gap next to a node, and the rest runs straight, so as to stay clear of other nodes. */
function curve(points: Point[], downward: boolean): string {
  const [along, across] = downward ? (['y', 'x'] as const) : (['x', 'y'] as const);
  const at = (main: number, cross: number) => (downward ? `${cross} ${main}` : `${main} ${cross}`);
  return points
    .map((point, index) => {
      const last = points[index - 1];
      if (!last) return `M${point.x} ${point.y}`;
      const distance = point[along] - last[along];
      const bend = Math.sign(distance) * Math.min(Math.abs(distance), 48);
      const lead = index === points.length - 1 ? distance - bend : index === 1 ? 0 : (distance - bend) / 2;
      const [start, middle] = [last[along] + lead, last[along] + lead + bend / 2];
      return `L${at(start, last[across])}C${at(middle, last[across])} ${at(middle, point[across])} ${at(start + bend, point[across])}L${point.x} ${point.y}`;
    })
    .join('');
}
