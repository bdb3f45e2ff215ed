"""Options that more than one group of commands takes."""

from argparse import ArgumentParser


def add_scheduler(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--scheduler", metavar="ADDRESS", help="run the searches on this Dask scheduler's workers"
    )
