"""The `classbook` command. Each product adds its subcommands, in its `command.py`."""

import argparse
import io
import logging
import os
import sys
import warnings
from collections.abc import Sequence

from classbook import __version__
from classbook.classify import command as classify
from classbook.course import command as course
from classbook.errors import InputError
from classbook.homework import command as homework
from classbook.progress import MessageHandler

log = logging.getLogger("classbook")


def build_parser() -> argparse.ArgumentParser:
    """Return the parser, with every product's commands."""
    parser = argparse.ArgumentParser(
        prog="classbook",
        description="Run two machine-learning assignments, classify your own data, or teach.",
    )
    parser.add_argument("--version", action="version", version=f"classbook {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for product in (homework, classify, course):
        product.add_commands(commands)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command, and return its exit status."""
    args = build_parser().parse_args(argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Labels may be in any script, whatever the locale.
        sys.stdout.reconfigure(encoding="utf-8")
    handler = MessageHandler()
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_: log.warning("warning: %s", message)
            return args.run(args) or 0
    except BrokenPipeError:  # The reader, such as `head`, has seen enough.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except InputError as error:
        log.error("classbook: %s", error)
    except OSError as error:
        log.error(
            "classbook: %s", f"{error.filename}: {error.strerror}" if error.filename else error
        )
    except KeyboardInterrupt:
        log.error("classbook: interrupted")
        return 130
    finally:
        log.removeHandler(handler)
    return 1
