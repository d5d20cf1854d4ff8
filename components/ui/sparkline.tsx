import clsx from 'clsx';
import { type Tone, toneText } from './tone';

const height = 20;

/** The top of a chart: a round number, and never so low that one task fills it. */
export function scaleFor(values: number[]): number {
  const peak = Math.max(5, ...values);
  const step = 10 ** Math.floor(Math.log10(peak));
  return Math.ceil(peak / step) * step;
}

interface ChartProps {
  /** Says in words what the chart shows. */
  label: string;
  className?: string;
}

const frame = ({ label, className }: ChartProps, width: number) =>
  ({
    role: 'img',
    'aria-label': label,
    viewBox: `0 0 ${Math.max(width, 1)} ${height}`,
    preserveAspectRatio: 'none',
    className: clsx('block overflow-visible', className ?? 'h-5 w-full'),
  }) as const;

/** A level over time, from zero. */
export function Sparkline({ values, ...chart }: ChartProps & { values: number[] }) {
  const peak = scaleFor(values);
  const points = values.map((value, index) => `${index},${height - (value / peak) * height}`).join(' ');
  return (
    <svg {...frame(chart, values.length - 1)}>
      <title>{chart.label}</title>
      <polygon points={`0,${height} ${points} ${values.length - 1},${height}`} className="fill-accent/10" />
      <polyline
        points={points}
        vectorEffect="non-scaling-stroke"
        strokeLinejoin="round"
        className={clsx('fill-none', values.some(Boolean) ? 'stroke-accent' : 'stroke-edge')}
      />
    </svg>
  );
}

/** Counts per interval, with the first series at the bottom of each bar. */
export function Sparkbars({ series, ...chart }: ChartProps & { series: { tone: Tone; values: number[] }[] }) {
  const below = (layer: number, index: number) =>
    series.slice(0, layer).reduce((sum, { values }) => sum + (values[index] ?? 0), 0);
  const totals = series[0]?.values.map((_, index) => below(series.length, index)) ?? [];
  const scale = height / scaleFor(totals);
  return (
    <svg {...frame(chart, totals.length)}>
      <title>{chart.label}</title>
      <path d={`M0 ${height}H${totals.length}`} vectorEffect="non-scaling-stroke" className="stroke-edge" />
      {series.map(({ tone, values }, layer) => (
        <path
          key={layer}
          className={clsx('fill-current', toneText[tone])}
          d={values
            .map(
              (value, index) =>
                `M${index + 0.15} ${height - below(layer, index) * scale}h.7v${-value * scale}h-.7z`,
            )
            .join('')}
        />
      ))}
    </svg>
  );
}
