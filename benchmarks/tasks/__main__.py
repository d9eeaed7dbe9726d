"""Steps to a first finding on many tasks, beside the best simple peer and an earlier commit.

Tune on the tasks that it runs by default. Run --held-out only to accept a change.
"""

import math
import os
from pathlib import Path
from statistics import geometric_mean, median, median_low

from benchmarks.jobs import option_parser, print_table, run_jobs
from benchmarks.tasks.catalog import PROJECTS, TASKS, is_held_out, task_named
from benchmarks.tasks.peers import PEERS, has_peers, steps_to_meet
from benchmarks.tasks.versions import ROOT, frozen, studied

FAR_BEHIND = 2  # times a peer's steps


def read_options():
    parser = option_parser(__doc__)
    parser.add_argument("names", nargs="*", help="only these tasks, from either half")
    parser.add_argument("--held-out", action="store_true", help="run the other half")
    parser.add_argument("--against", metavar="COMMIT", help="run this commit's uncheese too")
    parser.add_argument("--godot", type=Path, metavar="FOLDER", help="scan each project in it too")
    parser.add_argument("--seeds", type=int, default=3)
    return parser.parse_args()


def by_peer(name, peer, seed):
    return steps_to_meet(TASKS[name], peer, seed)


def shown(steps):
    return f"{int(float(f'{steps:.2g}')):,}" if steps < math.inf else "never"


def main():
    options = read_options()
    projects = sorted(options.godot.glob("*/project.godot")) if options.godot else []
    os.environ[PROJECTS] = str((options.godot or ROOT).resolve())
    names = [*TASKS, *(project.parent.name for project in projects)]
    names = options.names or [name for name in names if is_held_out(name) == options.held_out]
    tasks, seeds = {name: task_named(name) for name in names}, range(options.seeds)
    now, then = frozen(), options.against and frozen(options.against)
    versions = dict.fromkeys(filter(None, [now, then]))
    jobs = [(name, version, seed) for name in names for version in versions for seed in seeds]
    studies = run_jobs(studied, jobs, options)
    raced = [name for name in names if has_peers(tasks[name])]
    jobs = [(name, peer, seed) for name in raced for peer in PEERS for seed in seeds]
    peers = run_jobs(by_peer, jobs, options)

    def own(name, version=now, until="reported"):
        return median(studies[name, version, seed][until] for seed in seeds)

    def best_peer(name):
        return min((median(peers[name, peer, seed] for seed in seeds), peer) for peer in PEERS)

    def row(name):
        beside = ["", ""]
        if name in raced:
            steps, peer = best_peer(name)
            said = shown(steps) + f", {peer}" * (steps < math.inf)
            beside = [shown(own(name, until="met")), said]
        earlier = [shown(own(name, then))] if then else []
        lengths = [studies[name, now, seed].get("length") for seed in seeds]
        length = median_low(filter(None, lengths)) if any(lengths) else ""
        return [name, f"{tasks[name].steps:,}", *beside, length, shown(own(name)), *earlier]

    header = ["Task", "Budget", "First met", "Best peer", "Inputs", "Reported"]
    print_table(header + ([f"By {options.against}"] if then else []), map(row, names))
    print(f"It solves {sum(own(name) < math.inf for name in names)} of {len(names)} tasks.")
    behind = [name for name in raced if own(name, until="met") > FAR_BEHIND * best_peer(name)[0]]
    print(f"It needs over {FAR_BEHIND} times a peer's steps on: {'; '.join(behind) or 'none'}.")
    if then:
        solved = [name for name in names if own(name, then) < math.inf]
        ratios = [own(name) / own(name, then) for name in solved if own(name) < math.inf]
        print(f"{options.against} solves {len(solved)}.")
        if ratios:
            print(f"Where both do, it takes {geometric_mean(ratios):.0%} of that commit's steps.")


if __name__ == "__main__":
    main()
