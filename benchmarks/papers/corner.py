"""How often the evolution paper's method, with its own rule, finds the referee's corner."""

from benchmarks.jobs import print_table, read_options, run_jobs
from benchmarks.referee_games import hunt_here, referee_scenario, true_rate

STEPS = 400_000
VARIANTS = range(10)


def passed_rates(variant):
    """Returns the true rate of each sequence that passed 80 of 100."""
    scenario = referee_scenario("corner", variant)
    settings = scenario.hunt.model_copy(update={"evidence": "80-of-100"})
    scenario = scenario.model_copy(update={"hunt": settings})
    findings = hunt_here(scenario, STEPS, variant, "paper").findings
    return [true_rate(scenario, finding.inputs, 1000) for finding in findings]


def main():
    jobs = [(variant,) for variant in VARIANTS]
    results = run_jobs(passed_rates, jobs, read_options(__doc__))
    rows = [[*job, ", ".join(f"{rate:.1%}" for rate in results[job])] for job in jobs]
    print_table(["Variant", "True rates of what passed"], rows)
    found = sum(max(rates, default=0) > 0.8 for rates in results.values())
    print(f"{found} of {len(jobs)} found a true exploit")


if __name__ == "__main__":
    main()
