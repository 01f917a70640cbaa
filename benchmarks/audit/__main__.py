"""Audits the verdicts on a range of seeds, and prints each false claim with its command."""

import argparse
import sys
import time

from threadpoolctl import threadpool_limits

from benchmarks.audit import PROBLEMS, audit_seeds
from benchmarks.audit.problems import FAMILIES
from benchmarks.audit.report import faults, print_report


def main():
    parser = argparse.ArgumentParser("python -m benchmarks.audit", description=__doc__)
    parser.add_argument("--first", type=int, default=0, metavar="SEED")
    parser.add_argument("--count", type=int, default=PROBLEMS, metavar="N")
    parser.add_argument("--family", choices=FAMILIES, help="by default, a mixture of them all")
    parser.add_argument("--codes", action="store_true", help="count the true claims by code too")
    options = parser.parse_args()
    seeds, began = range(options.first, options.first + options.count), time.process_time()
    with threadpool_limits(1):
        results = audit_seeds(seeds, options.family)
    print_report(results, options.codes)
    print(f"It took {(time.process_time() - began) / len(results):.2f} s of CPU time a problem.")
    sys.exit(any(map(faults, results)))


if __name__ == "__main__":
    main()
