"""`--scheduler`, against a real cluster of two worker processes on 127.0.0.1."""

import socket
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import pytest
from sklearn.datasets import load_wine

from classbook import cluster as cluster_module
from classbook.homework import challenge, newsgroups
from classbook.resources import project_file

distributed = pytest.importorskip("distributed")


@pytest.fixture(scope="module")
def cluster():
    with distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0", "dashboard": False},
    ) as running:
        yield running


def tasks_done(cluster):
    return sum(p.state_counts["memory"] for p in list(cluster.scheduler.task_prefixes.values()))


@pytest.fixture
def wine(cli):
    table = load_wine(as_frame=True).frame
    table.to_csv("wine.csv", index=False)
    table[::3].to_csv("challengeTrainLabeled.dat", index=False, header=False)
    table.iloc[1::3, :-1].to_csv("challengeTestUnlabeled.dat", index=False, header=False)


@pytest.mark.parametrize("command", ["challenge", "newsgroups"])
def test_an_experiment_gives_the_local_results(command, cluster, cli, wine, monkeypatch):
    monkeypatch.setattr(challenge, "ROUNDS", (10, 20))
    monkeypatch.setattr("classbook.homework.command.read_scripts", lambda process: {})
    monkeypatch.setitem(
        newsgroups.LEARNERS, "tree", replace(newsgroups.LEARNERS["tree"], grid=(2, 4))
    )
    before = tasks_done(cluster)
    cli(command, "--data", ".", "--out", "local")
    cli(command, "--data", ".", "--out", "remote", "--scheduler", cluster.scheduler_address)
    assert tasks_done(cluster) > before
    for file in Path("local").iterdir():
        assert file.read_text() == Path("remote", file.name).read_text()


def test_evaluate_gives_the_local_results(cluster, cli, wine):
    command = "evaluate", "wine.csv", "--model", "tree", "--json"
    before = tasks_done(cluster)
    assert cli(*command, "--scheduler", cluster.scheduler_address).out == cli(*command).out
    assert tasks_done(cluster) > before


@pytest.mark.parametrize("model", ["boost", "best"])
@pytest.mark.parametrize("table", ["sales.csv", "tickets.csv"])  # rare categories, and text
def test_a_search_gives_the_local_predictions(model, table, cluster, cli):
    data, before = project_file("tests/fixtures") / table, tasks_done(cluster)
    cli("fit", data, "--model", model, "-o", "remote", "--scheduler", cluster.scheduler_address)
    assert tasks_done(cluster) > before
    cli("fit", data, "--model", model, "-o", "local")
    local, remote = (cli("predict", m, data, "--probabilities") for m in ("local", "remote"))
    assert local.out == remote.out


def test_a_search_survives_a_worker_that_stops_midway(cluster, cli, wine):
    midway = tasks_done(cluster) + 30

    def stop_a_worker():
        deadline = time.monotonic() + 120
        while tasks_done(cluster) < midway and time.monotonic() < deadline:
            time.sleep(0.02)
        done = tasks_done(cluster)
        cluster.sync(cluster.workers[0].close)
        return done

    with ThreadPoolExecutor(1) as pool:
        stopped = pool.submit(stop_a_worker)
        cli("fit", "wine.csv", "-o", "remote", "--scheduler", cluster.scheduler_address)
    assert midway <= stopped.result() < tasks_done(cluster)
    assert len(cluster.scheduler.workers) == 1
    cli("fit", "wine.csv", "-o", "local")
    local, remote = (cli("predict", m, "wine.csv", "--probabilities") for m in ("local", "remote"))
    assert local.out == remote.out


def test_an_unreachable_scheduler_is_a_clear_error(cli, monkeypatch):
    monkeypatch.setattr(cluster_module, "CONNECT_SECONDS", 1)
    with socket.socket() as ours:  # bound, so that the port is ours, and not listening
        ours.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{ours.getsockname()[1]}"
        failure = cli("newsgroups", "--scheduler", address, status=1)
    assert f"Cannot reach a Dask scheduler at {address}" in failure.err
