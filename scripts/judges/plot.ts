import type { Curve } from './pause-curve.ts'
import type { Outcome } from './pause-score.ts'

const PANEL = { width: 440, height: 380 }
const PLOT = { left: 62, top: 48, width: 350, height: 270 }
const LONGEST_SECONDS = 20
const COLOURS = { judge: '#1f5fd0', timer: '#8a5a00', grid: '#e4e6ea', text: '#24292f' }

const x = (waitMs: number): number => Math.round(PLOT.left + (waitMs / 1000 / LONGEST_SECONDS) * PLOT.width)
const y = (split: number): number => Math.round(PLOT.top + (1 - split) * PLOT.height)

/** Split against wait, for the judge and for a plain timer: one panel for each curve. */
export function plot(curves: readonly Curve[]): string {
  const width = PANEL.width * curves.length
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${width} ${PANEL.height}" width="${width}" role="img" font-family="system-ui, sans-serif" font-size="13" fill="${COLOURS.text}">`,
    '<title>Gaps split against mean wait, for the pause judge and for a plain timer</title>',
    '<rect width="100%" height="100%" fill="#fff"/>',
    ...curves.flatMap((curve, index) => [`<g transform="translate(${index * PANEL.width})">`, ...panel(curve), '</g>']),
    '</svg>\n',
  ].join('\n')
}

function panel({ name, messages, chosen, judge, timer }: Curve): string[] {
  const [atX, atY] = [x(chosen.waitMs), y(chosen.split)]
  const legendX = PLOT.left + PLOT.width - 130
  return [
    `<text x="${PLOT.left}" y="28" font-size="15"><tspan font-weight="600">${name}</tspan>, ${messages.toLocaleString('en')} messages</text>`,
    ...axes(),
    line(timer, `stroke="${COLOURS.timer}" stroke-dasharray="6 4"`),
    line(judge, `stroke="${COLOURS.judge}"`),
    `<circle cx="${atX}" cy="${atY}" r="5" fill="${COLOURS.judge}"/>`,
    `<text x="${atX - 10}" y="${atY + 20}" text-anchor="end" fill="${COLOURS.judge}">score ${chosen.score.toFixed(2)}</text>`,
    `<path d="M${legendX} ${PLOT.top + 20}h28" stroke="${COLOURS.timer}" stroke-width="2" stroke-dasharray="6 4"/>`,
    `<text x="${legendX + 36}" y="${PLOT.top + 24}">Plain timer</text>`,
    `<path d="M${legendX} ${PLOT.top + 40}h28" stroke="${COLOURS.judge}" stroke-width="2"/>`,
    `<text x="${legendX + 36}" y="${PLOT.top + 44}">Pause judge</text>`,
  ]
}

function axes(): string[] {
  const ticks = [0, 0.25, 0.5, 0.75, 1].flatMap((share) => {
    const waitMs = share * LONGEST_SECONDS * 1000
    return [
      `<path d="M${PLOT.left} ${y(share)}h${PLOT.width}M${x(waitMs)} ${PLOT.top}v${PLOT.height}" stroke="${COLOURS.grid}"/>`,
      `<text x="${PLOT.left - 8}" y="${y(share) + 4}" text-anchor="end">${share * 100}%</text>`,
      `<text x="${x(waitMs)}" y="${y(0) + 20}" text-anchor="middle">${waitMs / 1000} s</text>`,
    ]
  })
  return [
    ...ticks,
    `<text x="${PLOT.left + PLOT.width / 2}" y="${y(0) + 44}" text-anchor="middle">Mean wait after a burst's last message</text>`,
    `<text transform="translate(16 ${y(0.5)}) rotate(-90)" text-anchor="middle">Gaps split</text>`,
  ]
}

function line(outcomes: readonly Outcome[], style: string): string {
  const points = outcomes.map(({ waitMs, split }) => `${x(waitMs)},${y(split)}`).join(' ')
  return `<polyline points="${points}" fill="none" stroke-width="2" ${style}/>`
}
