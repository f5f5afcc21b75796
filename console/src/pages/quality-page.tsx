import { type ReactNode, useCallback, useState } from 'react'
import type { QualityReport } from '../../../src/addenda/quality/report.ts'
import { type Read, useReading } from '../app/use-reading.ts'
import { formatCount, formatDay, formatShare } from '../text/format.ts'
import { Fold } from '../ui/fold.tsx'
import { PageHeader } from '../ui/page-header.tsx'
import { Refusal } from '../ui/refusal.tsx'
import { Plot } from './plot.tsx'

const PERIODS_IN_DAYS = [7, 30, 90, 365]
const ADVICE = {
  raise: 'Raise the thresholds',
  lower: 'Lower the thresholds',
  keep: 'Keep the thresholds',
  wait: 'Too early to say',
}

export function QualityPage(): ReactNode {
  const [days, setDays] = useState(30)
  const read = useCallback<Read<QualityReport>>(
    (client, signal) => client.request('GET', `/addenda/quality?days=${days}`, undefined, signal),
    [days],
  )
  const { value: report, error, isOutdated } = useReading(read)

  return (
    <main className="page">
      <PageHeader title="Addenda quality">
        <select aria-label="Period" value={days} onChange={(event) => setDays(Number(event.target.value))}>
          {PERIODS_IN_DAYS.map((period) => (
            <option key={period} value={period}>
              Last {period} days
            </option>
          ))}
        </select>
      </PageHeader>
      <div className="scroller">
        <div className="column quality">
          <Refusal>{error}</Refusal>
          {report && !(isOutdated && error) && <Report report={report} />}
        </div>
      </div>
    </main>
  )
}

function Report({ report }: { report: QualityReport }): ReactNode {
  const { days, total, brokenRules, targets, advice, thresholds, autoTune, offset } = report
  const highestRate = Math.max(0.5, ...days.map(({ rate }) => rate ?? 0))
  return (
    <>
      <section className="card advice">
        <h2>{ADVICE[advice.direction]}</h2>
        <p>{advice.text}</p>
        <small>
          One addendum from a utility of {thresholds.first.toFixed(2)}, and a second from {thresholds.second.toFixed(2)}{' '}
          if the best has {thresholds.bestForSecond.toFixed(2)}. The config sets these as{' '}
          <code>addenda.thresholds</code>, and <code>addenda.autoTune</code>{' '}
          {autoTune ? `has moved them by ${offset.toFixed(2)}` : 'is off'}.
        </small>
      </section>
      <Plot
        title="Replies with an addendum"
        figure={formatShare(total.rate)}
        basis={`${total.withAddenda} of ${formatCount(total.replies, 'reply', 'replies')}`}
        target={{
          from: targets.minRate,
          to: targets.maxRate,
          label: `${formatShare(targets.minRate)} to ${formatShare(targets.maxRate)}`,
        }}
        top={highestRate > 0.5 ? 1 : 0.5}
        format={formatShare}
        points={days.map(({ day, rate }) => ({ day, value: rate }))}
      />
      <Plot
        title="Rated useful"
        figure={formatShare(total.usefulShare)}
        basis={`${total.useful} of ${formatCount(total.useful + total.notUseful, 'rating')}`}
        target={{ from: targets.minUsefulShare, to: 1, label: `over ${formatShare(targets.minUsefulShare)}` }}
        top={1}
        format={formatShare}
        points={days.map(({ day, usefulShare }) => ({ day, value: usefulShare }))}
      />
      <Plot
        title="Format violations"
        figure={`${total.violations}`}
        basis={`in ${formatCount(total.replies, 'reply', 'replies')}`}
        target={{ from: 0, to: targets.violations, label: 'none' }}
        top={Math.max(2, ...days.map(({ violations }) => violations + (violations % 2)))}
        format={String}
        points={days.map(({ day, replies, violations }) => ({ day, value: replies > 0 ? violations : null }))}
      />
      {brokenRules.length > 0 && (
        <section className="card advice">
          <h2>Rules that were broken</h2>
          {brokenRules.map(({ rule, message, replies }) => (
            <p key={rule}>
              {formatCount(replies, 'reply', 'replies')}: {message}
            </p>
          ))}
          <small>
            Thresholds don't change these. A model keeps to the format with <code>ADDENDA_INSTRUCTIONS</code> in its
            prompt.
          </small>
        </section>
      )}
      <Fold summary="The figures by day">
        <DayTable days={days.filter(({ replies, usefulShare }) => replies > 0 || usefulShare !== null)} />
      </Fold>
    </>
  )
}

function DayTable({ days }: Pick<QualityReport, 'days'>): ReactNode {
  return (
    <table>
      <thead>
        <tr>
          {['Day (UTC)', 'Replies', 'With an addendum', 'Useful', 'Violations'].map((heading) => (
            <th key={heading}>{heading}</th>
          ))}
        </tr>
      </thead>
      <tbody>
        {days.map(({ day, replies, rate, usefulShare, violations }) => (
          <tr key={day}>
            <td>{formatDay(day)}</td>
            <td>{replies}</td>
            <td>{formatShare(rate)}</td>
            <td>{formatShare(usefulShare)}</td>
            <td>{violations}</td>
          </tr>
        ))}
      </tbody>
    </table>
  )
}
