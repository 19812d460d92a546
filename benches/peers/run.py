"""Runs our crates and their peers on the same inputs, checks that the results agree, and prints the ratios.

Needs `pip install -r benches/peers/requirements.txt`. Everything runs on one thread.
"""

import argparse
import importlib
import os
from pathlib import Path

# Each task is the function of that name in the module given.
TASKS = {
    "signed_distance": "levelset_tasks",
    "cosine_transform": "levelset_tasks",
    "gplvm_objective": "gp_tasks",
    "gplvm_training": "gp_tasks",
    "gp_regression": "gp_tasks",
    "gp_likelihood": "gp_tasks",
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", nargs="*", help=f"any of {', '.join(TASKS)} (default: all)")
    parser.add_argument("--oil", type=Path, help="embed the oil flow data instead: a CSV with the phase first")
    arguments = parser.parse_args()
    if unknown := set(arguments.tasks) - set(TASKS):
        parser.error(f"there is no task {', '.join(sorted(unknown))}")

    # The libraries read these as they load, so they are imported only afterwards.
    for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "RAYON_NUM_THREADS"):
        os.environ[variable] = "1"
    for pin_to_an_older_processor in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):
        os.environ.pop(pin_to_an_older_processor, None)

    if arguments.oil:
        importlib.import_module("gp_tasks").oil(arguments.oil)
        return
    importlib.import_module("harness").print_header()
    for task in arguments.tasks or TASKS:
        getattr(importlib.import_module(TASKS[task]), task)()


if __name__ == "__main__":
    main()
