"""Simulate how often a report's intervals contain the true value, and how often the report raises a false alarm."""

from citeproof_citation.reports.slices import BRAND_METRICS, METRIC_FIELDS
from tests.support.simulation import MISHAPS, Shape, alerts, coverage, shifts

ROUNDS = 2000
SHAPES = [Shape(1, 1, 30), Shape(5, 2, 10), Shape(20, 4, 5), Shape(100, 2, 1), Shape(200, 4, 3)]
SHAPE_FOR_MISHAPS = Shape(20, 4, 3)


def main() -> None:
    for shape in SHAPES:
        covered = ", ".join(f"{metric} {share:.3f}" for metric, share in coverage(shape, ROUNDS).items())
        false_alarms = alerts(shape, ROUNDS)
        detected = alerts(shape, ROUNDS // 4, gain=0.1)
        print(f"{shape}: {covered}; false alarms {false_alarms:.3f}; ten-point gains found {detected:.2f}", flush=True)
    for shape in SHAPES:
        held = coverage(shape, ROUNDS, read_share=1)
        covered = ", ".join(f"{METRIC_FIELDS[metric]} {held[METRIC_FIELDS[metric]]:.3f}" for metric in BRAND_METRICS)
        false_alarms = alerts(shape, ROUNDS, read_shares=(1, 1))
        print(f"{shape} with brands: {covered}; false alarms {false_alarms:.3f}", flush=True)
    for mishap in MISHAPS:
        fixed = shifts(SHAPE_FOR_MISHAPS, ROUNDS, mishap, are_answers_fixed=True)
        varying = shifts(SHAPE_FOR_MISHAPS, ROUNDS, mishap, are_answers_fixed=False)
        false_alarms = alerts(SHAPE_FOR_MISHAPS, ROUNDS, mishaps=[mishap])
        print(
            f"{mishap.__name__}: points kept {len(varying) / ROUNDS:.3f}; "
            f"largest shift with fixed answers {abs(fixed).max():.2f}; bias {varying.mean():+.2f}; "
            f"false alarms {false_alarms:.3f}",
            flush=True,
        )


if __name__ == "__main__":
    main()
