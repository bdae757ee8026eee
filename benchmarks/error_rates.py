"""How often a report's intervals hold the truth, and how often it raises a false alarm, by seeded simulation."""

from tests.support.simulation import Shape, alerts, coverage

ROUNDS = 2000
SHAPES = [Shape(1, 1, 30), Shape(5, 2, 10), Shape(20, 4, 5), Shape(100, 2, 1), Shape(200, 4, 3)]


def main() -> None:
    for shape in SHAPES:
        held = ", ".join(f"{metric} {share:.3f}" for metric, share in coverage(shape, ROUNDS).items())
        false, found = alerts(shape, ROUNDS), alerts(shape, ROUNDS // 4, gain=0.1)
        print(f"{shape}: {held}; false alerts {false:.3f}; ten points found {found:.2f}", flush=True)


if __name__ == "__main__":
    main()
