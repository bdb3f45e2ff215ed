"""`classbook run`, and its three steps: `challenge`, `newsgroups` and `writeup`."""

import logging
import re
from argparse import ArgumentTypeError, Namespace
from contextlib import ExitStack
from pathlib import Path
from subprocess import Popen
from tempfile import TemporaryFile
from typing import TYPE_CHECKING, Any

from classbook.cluster import add_scheduler, on_cluster
from classbook.files import write_whole
from classbook.homework.results import NO_NETID, read_results, save_section
from classbook.homework.scripts import read_scripts, running_scripts

if TYPE_CHECKING:
    from classbook.datasets.challenge import Challenge
    from classbook.datasets.newsgroups import Corpus

STAND_IN = "STAND-IN: scikit-learn's digits, as the data folder has no {} (see data/README.md)"

log = logging.getLogger(__name__)


def add_commands(commands: Any) -> None:
    """Add `run` and its three steps to the command line."""
    for name, steps, summary in (
        ("run", {"challenge", "newsgroups", "writeup"}, "do both assignments: the next three"),
        ("challenge", {"challenge"}, "hw3: tune two classifiers and write their predictions"),
        ("newsgroups", {"newsgroups"}, "hw1: naive Bayes against a tree, on 20 Newsgroups"),
        ("writeup", {"writeup"}, "make the PDFs and hw3's zip from results.json"),
    ):
        parser = commands.add_parser(name, help=summary, description=summary)
        parser.set_defaults(run=_run, steps=steps, scheduler=None)
        parser.add_argument(
            "--out", type=Path, default="out", metavar="DIR", help="where results go (./out)"
        )
        if steps != {"writeup"}:
            parser.add_argument(
                "--data", metavar="DIR", help="the course's files ($CLASSBOOK_DATA, else ./data)"
            )
            add_scheduler(parser)
        if "newsgroups" in steps:
            parser.add_argument(
                "--download", action="store_true", help="fetch 20 Newsgroups if it is not there"
            )
        if "writeup" in steps:
            parser.add_argument(
                "--netid", type=_netid, default=NO_NETID, metavar="ID", help="as in hw3-ID.pdf"
            )


def _netid(text: str) -> str:
    if not re.fullmatch(r"[\w.@+-]{1,64}", text.strip()):
        raise ArgumentTypeError("it goes in a file name, so use letters, digits and . @ + - _")
    return text.strip()


def _run(args: Namespace) -> None:
    read_results(args.out)  # A file that cannot be added to is refused before any long work.
    if args.steps != {"writeup"}:
        _experiments(args)
    if "writeup" in args.steps:
        _writeup(args.out, args.netid)


def _experiments(args: Namespace) -> None:
    with ExitStack() as stack:
        # hw3's three test_*.py scripts start first, on a core that is idle while the data is read.
        if "challenge" in args.steps:
            scripts = stack.enter_context(running_scripts())
        challenge, corpus = _load_data(args)
        args.out.mkdir(parents=True, exist_ok=True)
        TemporaryFile(dir=args.out).close()  # An unwritable folder also shows before long work.

        stack.enter_context(on_cluster(args.scheduler))
        if challenge:
            _challenge(challenge, scripts, args.out)
        if corpus:
            _newsgroups(corpus, args.out)


def _load_data(args: Namespace) -> tuple["Challenge | None", "Corpus | None"]:
    """Read the data of every step that is asked for, so that a fault in any of it shows early."""
    from classbook.datasets.challenge import load_challenge
    from classbook.datasets.newsgroups import load_newsgroups, stand_in_corpus

    challenge = None
    corpus = None
    if "challenge" in args.steps:
        challenge = load_challenge(args.data)
    if "newsgroups" in args.steps:
        corpus = load_newsgroups(args.data, args.download) or stand_in_corpus()
    return challenge, corpus


def _challenge(data: "Challenge", scripts: Popen, out: Path) -> None:
    from classbook.datasets.challenge import predictions_line
    from classbook.homework.challenge import run_challenge

    source = STAND_IN.format("challenge files") if data.stand_in else "the data folder's files"
    print(f"Challenge, on {source}", flush=True)
    results, predictions = run_challenge(data)
    results["scripts"] = read_scripts(scripts)
    for name, labels in predictions.items():
        model = results["BoostedDT"] if name == "BoostedDT" else results["BestClassifier"]
        path = out / f"predictions-{name}.dat"
        write_whole(path, predictions_line(labels))
        low, high = model["expected_interval"]
        truth = f", true {model['test_accuracy']:.1%}" if data.stand_in else ""
        print(
            f"  {name}: expected accuracy {model['expected_accuracy']:.1%} "
            f"(95% interval {low:.1%} to {high:.1%}){truth}; wrote {path}"
        )
    save_section(out, "challenge", results)


def _newsgroups(corpus: "Corpus", out: Path) -> None:
    from classbook.homework.newsgroups import run_newsgroups

    source = STAND_IN.format("20 Newsgroups") if corpus.stand_in else "the data folder's corpus"
    print(f"Newsgroups test accuracy, on {source}", flush=True)
    results = run_newsgroups(corpus)
    save_section(out, "newsgroups", results)
    studies = {"Bernoulli naive Bayes, alpha": results["bernoulli"], "Tree, depth": results["tree"]}
    for name, study in studies.items():
        for which, model in (("default", study["default"]), ("chosen", study["chosen"])):
            print(f"  {name} {model['value']:g} ({which}): {model['test_accuracy']:.1%}")
    print(f"  Multinomial naive Bayes, all words: {results['multinomial']['test_accuracy']:.1%}")
    print("  Top words:", ", ".join(entry["word"] for entry in results["top_words"][:10]))


def _writeup(out: Path, netid: str) -> None:
    from classbook.homework.writeups import write_up

    written, not_run = write_up(out, netid)
    for path in written:
        print(f"Wrote {path}")
    for experiment in not_run:
        log.warning("The other write-up needs `classbook %s` to run first.", experiment)
