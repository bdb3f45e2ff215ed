"""The page of a student's marks, as a browser shows it."""

import json
import os
import re
import shutil
import subprocess
import sys
from html import unescape
from pathlib import Path

import pytest

BROWSER = shutil.which("chromium") or shutil.which("chromium-browser")
FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --allow-file-access-from-files --dump-dom"
)
MARKUP = "</pre><script>document.title = 'run'</script><img src=x>"
# A frame gives the page a phone's width, which is narrower than any window can be.
PHONE = """
<iframe src="report.html" style="width: 360px; height: 700px; border: 0"></iframe><output></output>
<script>
onload = () => {
  const page = frames[0].document;
  const slider = page.querySelector("input");
  const shown = () => [...slider.closest("figure").querySelectorAll("img:not([hidden])")];
  const before = shown().map(image => image.src);
  slider.value = 2;
  slider.dispatchEvent(new Event("input"));
  document.querySelector("output").textContent = JSON.stringify({
    title: page.title,
    text: page.body.innerText,
    overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
    broken: [...page.images].filter(image => !image.naturalWidth).length,
    pictures: page.querySelectorAll("figure").length,
    wrong: [...page.querySelectorAll(".source .wrong")].map(line => line.textContent),
    moved: shown().map((image, side) => image.src !== before[side]),
    alike: new Set(shown().map(image => image.src)).size === 1,
  });
};
</script>
"""


def on_a_phone(folder):
    if not BROWSER:
        pytest.skip("needs Chromium")
    (folder / "phone.html").write_text(PHONE)
    command = [BROWSER, *FLAGS.split(), f"--user-data-dir={folder / '.profile'}"]
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        command.append("--no-sandbox")
    address = (folder / "phone.html").as_uri()
    dom = subprocess.run([*command, address], capture_output=True, text=True, timeout=120).stdout
    return json.loads(unescape(re.search(r"(?s)<output>(.+)</output>", dom)[1]))


def write_page(folder):
    subprocess.run([sys.executable, "check.py", "--html"], cwd=folder, check=True)


@pytest.fixture(scope="module")
def failing(kit, corpus, tmp_path_factory):
    """A student whose booster is wrong, and whose text is meant to pass for markup."""
    folder = shutil.copytree(kit / "student", tmp_path_factory.mktemp("page") / "al")
    for name in ("naiveBayes.py", "naive_bayes.py", "decision_tree.py"):
        shutil.copy(corpus / "plain" / name, folder)
    booster = (corpus / "plain" / "boostedDT.py").read_text()
    booster = booster.replace("np.log2(K - 1)", f"np.log2(K + 3)  # {MARKUP}")
    (folder / "boostedDT.py").write_text(booster)
    (folder / "crossval.py").write_text(f"def cross_validate(*_):\n    raise KeyError({MARKUP!r})")
    write_page(folder)
    return folder


def test_a_failure_fits_a_phone_and_its_slider_moves_both_sides(failing):
    seen = on_a_phone(failing)
    assert (seen["overflow"], seen["broken"], seen["pictures"]) == (0, 0, 5)
    assert seen["moved"] == [True, True] and not seen["alike"]
    assert (
        "The first wrong step: the beta of each tree." in seen["text"] and "Round 3" in seen["text"]
    )
    assert seen["wrong"][0].split()[:3] == ["22", "say", "="]
    assert seen["title"].startswith("Homework 3") and MARKUP in seen["text"]


def test_with_nothing_written_the_solutions_pictures_still_show(kit, tmp_path):
    folder = shutil.copytree(kit / "student", tmp_path / "student")
    write_page(folder)
    seen = on_a_phone(folder)
    assert (seen["overflow"], seen["broken"], seen["moved"]) == (0, 0, [True])
    assert seen["text"].count("not written yet") == 6 and "Total: 0/90" in seen["text"]


def test_grading_writes_the_same_page_which_needs_no_network(failing, kit, cli):
    own = (failing / "report.html").read_text("utf-8")
    Path("al").mkdir()
    for path in failing.glob("*.py"):
        shutil.copy(path, "al")
    shutil.copytree(kit / "key", "key")
    rubric = Path("key/rubric.toml")
    hidden = '[visibility]\n"boostedDT: keeps to the depth limit" = "hidden"\n'
    rubric.write_text(rubric.read_text().replace("\n[visibility]\n", f"\n{hidden}"))
    for _ in range(2):  # The second page comes from the store.
        cli("grade", "al", "--key", "key", "--feedback", "feedback")
        page = Path("feedback/al.html").read_text("utf-8")
        assert page.count("<img ") == own.count("<img ") == 17
        assert "The first wrong step: the beta of each tree." in page and "<script>doc" not in page
        assert "depth limit" not in page and "checks that are not shown" in page
        assert set(re.findall(r' (?:src|href)="(\w+)', page)) == {"data"}
