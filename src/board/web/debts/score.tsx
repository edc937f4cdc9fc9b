import type { VNode } from "preact";
import { LEAST_URGENT } from "../../../core/debt.ts";
import { describeTerms, rounded, type ScoreTerms } from "../../../core/ranking.ts";
import type { Result } from "../api.ts";
import { href } from "../route.ts";

type Term = keyof ScoreTerms;

const TERMS: Record<Term, string> = {
  priority: "Priority",
  unblock: "Unblocks",
  impact: "Impact",
  quick_win: "Quick win",
  info_gain: "Information",
  fail_bonus: "Fix while red",
  risk: "Risk",
  effort: "Effort",
  failure_penalty: "Failed tries",
};

/** How far bars reach on each side of zero, so that a list's bars share one scale. */
interface Scale {
  below: number;
  above: number;
}

function counted(terms: ScoreTerms): [Term, number][] {
  return (Object.keys(TERMS) as Term[]).flatMap((term): [Term, number][] => (terms[term] ? [[term, terms[term]]] : []));
}

function signed(points: number): string {
  return `${points < 0 ? "−" : "+"}${Math.abs(rounded(points))}`;
}

export function scaleOf(all: Partial<ScoreTerms>[]): Scale {
  const reach = (sign: number): number =>
    Math.max(0, ...all.map((terms) => Object.values(terms).reduce((sum, one) => sum + Math.max(0, sign * one), 0)));
  return { below: reach(-1), above: reach(1) };
}

/** Penalties stack to the left of the line, and gains to the right. */
function Segments({ parts, scale }: { parts: [Term, number][]; scale: Scale }): VNode {
  const percent = (points: number): string => `${(100 * points) / (scale.below + scale.above || 1)}%`;
  let [left, right] = [scale.below, scale.below];
  return (
    <>
      {parts.map(([term, points]) => {
        if (points < 0) left += points;
        else right += points;
        const x = percent(points < 0 ? left : right - points);
        return (
          <rect key={term} class={`term-${term}`} x={x} y="3" width={percent(Math.abs(points))} height="12" rx="2">
            <title>{`${TERMS[term]} ${signed(points)}`}</title>
          </rect>
        );
      })}
      <line x1={percent(scale.below)} x2={percent(scale.below)} y2="18" />
    </>
  );
}

export function ScoreBar({ terms, scale }: { terms: ScoreTerms; scale: Scale }): VNode {
  return (
    <svg class="score-bar" role="img" aria-label={describeTerms(terms)}>
      <Segments parts={counted(terms)} scale={scale} />
    </svg>
  );
}

export function Legend({ all }: { all: ScoreTerms[] }): VNode {
  const used = (sign: number): VNode[] =>
    (Object.keys(TERMS) as Term[])
      .filter((term) => all.some((terms) => sign * terms[term] > 0))
      .map((term) => (
        <span key={term} class={`score-key term-${term}`}>
          {TERMS[term]}
        </span>
      ));
  return (
    <div class="score-legend small muted">
      <p>
        <strong>Penalties</strong>
        {used(-1)}
      </p>
      <p>
        <strong>Gains</strong>
        {used(1)}
      </p>
    </div>
  );
}

export function Why({ why }: { why: Result<"debt explain"> }): VNode {
  const { terms, comparison, place } = why;
  const parts = counted(terms);
  const scale = scaleOf(parts.map(([term, points]) => ({ [term]: points })));
  const inherited = LEAST_URGENT - why.urgency;
  const rival = comparison && (
    <a href={href("debts", place === 1 ? comparison.loser : comparison.winner)}>
      {place === 1 ? "the runner-up" : "the first"}
    </a>
  );
  return (
    <section>
      <h3>
        Why it ranks {place.toLocaleString("en")} of {why.total.toLocaleString("en")}
      </h3>
      <table class="score-terms">
        <tbody>
          {parts.map(([term, points]) => (
            <tr key={term}>
              <th scope="row">{TERMS[term]}</th>
              <td>
                <svg class="score-bar" aria-hidden="true">
                  <Segments parts={[[term, points]]} scale={scale} />
                </svg>
              </td>
              <td class="number">{signed(points)}</td>
            </tr>
          ))}
        </tbody>
        <tfoot>
          <tr>
            <th scope="row" colSpan={2}>
              Score{why.mode && ` in ${why.mode}`}
            </th>
            <td class="number">{why.score}</td>
          </tr>
        </tfoot>
      </table>
      {inherited < why.priority && (
        <p class="muted">It takes its priority from a P{inherited} debt that waits on it.</p>
      )}
      {comparison?.decidedBy === "score" && (
        <p class="muted">
          It is {comparison.margin} {place === 1 ? "ahead of" : "behind"} {rival}:{" "}
          {counted(comparison.differences)
            .map(([term, points]) => `${TERMS[term].toLowerCase()} ${signed(place === 1 ? points : -points)}`)
            .join(", ")}
          .
        </p>
      )}
      {comparison && comparison.decidedBy !== "score" && (
        <p class="muted">
          It ties with {rival}, and {place === 1 ? "wins" : "loses"} on {comparison.decidedBy}.
        </p>
      )}
    </section>
  );
}
