import type { ReactNode } from 'react'
import { formatDay } from '../text/format.ts'

interface PlotProps {
  title: string
  figure: string
  basis: string
  target: { from: number; to: number; label: string }
  /** The value at the top edge. The bottom one is zero. */
  top: number
  format(value: number): string
  /** A day without a value leaves a gap. */
  points: { day: string; value: number | null }[]
}

/** One figure over time, against its target. Positions are percentages, so it fits any width with text unscaled. */
export function Plot({ title, figure, basis, target, top, format, points }: PlotProps): ReactNode {
  const x = (index: number): string => `${((index + 0.5) / points.length) * 100}%`
  const y = (value: number): string => `${(1 - value / top) * 100}%`
  const labelled = new Set([0, points.length >> 1, points.length - 1])

  return (
    <figure className="plot">
      <figcaption>
        <h2>{title}</h2>
        <strong>{figure}</strong>
        <small>
          {basis} · target: {target.label}
        </small>
      </figcaption>
      <svg role="img" aria-label={`${title} by day`}>
        <rect className="target" width="100%" y={y(target.to)} height={y(top - (target.to - target.from))} />
        {[0, top / 2, top].map((value) => (
          <g key={value}>
            <line className="grid" x2="100%" y1={y(value)} y2={y(value)} />
            <text x={-8} y={y(value)} dy={4} textAnchor="end">
              {format(value)}
            </text>
          </g>
        ))}
        {points.map(({ day, value }, index) => {
          const before = points[index - 1]?.value ?? null
          return (
            <g key={day}>
              {value !== null && before !== null && (
                <line className="series" x1={x(index - 1)} y1={y(before)} x2={x(index)} y2={y(value)} />
              )}
              {value !== null && (
                <circle
                  cx={x(index)}
                  cy={y(value)}
                  r={points.length > 100 ? 1.5 : 3}
                  data-missed={value < target.from || value > target.to || undefined}
                >
                  <title>{`${formatDay(day)}: ${format(value)}`}</title>
                </circle>
              )}
              {labelled.has(index) && (
                <text x={x(index)} y="100%" dy={20} textAnchor="middle">
                  {formatDay(day)}
                </text>
              )}
            </g>
          )
        })}
      </svg>
    </figure>
  )
}
