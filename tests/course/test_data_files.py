"""Which data files of an instructor's folder reach the students, and which are asked about."""

import re
from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook, new_output

from classbook.course.assignment.data_files import Doubt
from classbook.course.assignment.hidden_data import withheld_files
from classbook.course.assignment.source import Source
from classbook.errors import InputError

MODULES = 'modules = ["work.py"]\n'
SOLUTION = "def f(x):\n    # TASK: Double x.\n    return 2 * x\n    # END\n"
SCRIPT = f"{SOLUTION}if __name__ == '__main__':\n    print(f(1))\n"
CHECKS = (
    "from checking import check\n@check('work', 'doubles')\ndef a(work, rng): return work.f(1)\n"
)


def given(path):
    return sorted(Source(path).data.given)


def doubts(path):
    return Source(path).data.doubts


def notebook_of(cells):
    """Return the files that make the assignment's module a notebook of these cells."""
    notebook = nbformat.writes(new_notebook(cells=list(map(new_code_cell, cells))))
    return {"assignment.toml": 'modules = ["work.ipynb"]', "work.ipynb": notebook, "work.py": ""}


def published():
    """Return the text of each file in the kit's student folder."""
    paths = (path for path in Path("kit/student").rglob("*") if path.is_file())
    return {path.relative_to("kit/student").as_posix(): path.read_text("utf-8") for path in paths}


@pytest.mark.parametrize(
    "saving",
    [
        "np.save(os.path.join('data', 'fit.npy'), 1)",
        "np.save(Path(__file__).parent / 'data' / 'fit.npy', 1)",
        "out = 'data'\n    np.save(f'{out}/fit.npy', 1)",
        "(Path('data') / 'fit.npy').write_bytes(b'')",
        "Path('data/fit.npy').open('wb').write(b'')",
        "gzip.open('data/fit.npy', mode='wt')",
        "open('data/fit.npy', 'a+')",
        "open('data/fit.npy', 'a' if resume else 'w')",
        "np.save(os.path.join('data/', 'fit.npy'), 1)",
        "Path('data/fit.npy').open(mode)",
        "def run(*, out='data/fit.npy'): np.save(out)\n    run()",
        "out = 'data/fit.npy'\n    def a(p=out): np.save(p)\n    def b(out='x.txt'): a()\n    b()",
        "def a():\n        p = 'data/fit.npy'\n        def b(): np.save(p)\n        b()\n    a()",
        "parser.add_argument('--out', default='data/fit.npy')\n    np.save(args.out)",
        "tarfile.open('data/fit.npy', 'w:gz')",
        "open('data/fit.npy', 'r+b')",
        "out = Path('data/fit.npy')\n    out.open(mode)",
        "table.to_stata('data/fit.npy')",
        "np.save('data/{}t.npy'.format(name), 1)",
        "def keep(path): np.save(path)\n    keep('data/f%s.npy' % name)",
        "zipfile.ZipFile('data/fit.npy', 'w')",
        "p.add_argument('--to', default='out')\n    np.save(f'{args.to}/fit.npy', 1)",
        "table.write_parquet('data/fit.npy')",
        "np.save('data/fit', 1), np.load('data/fit.npy'), np.loadtxt('data/rows.csv')",
        "def save_fit(a, b): np.save(b, np.load(a))\n    save_fit('data/rows.csv', 'data/fit.npy')",
        "def save(self): np.save('data/fit.npy')",
        "def run(a, b): np.save(b, np.load(a))\n    run('data/rows.csv', 'data/fit.npy')",
        "def run(out='data/fit.npy'): open(out, 'w')\n    run()",
        "def a(p): np.save(p)\n    def b(n): a(p=f'data/{n}.npy'), b(n)\n    b('fit')",
        "open('data/rows.csv', 'rb'), load_saved('data/rows.csv'), save('data/fit.npy', 1)",
    ],
)
def test_a_file_that_the_solution_saves_stays_back_however_its_path_is_built(saving, folder):
    solution = f"{SOLUTION}if __name__ == '__main__':\n    {saving}\n"
    files = {"work.py": solution, "data/fit.npy": "1", "data/rows.csv": "1"}
    assert given(folder(files)) == ["data/rows.csv"]


@pytest.mark.parametrize(
    "saving",
    [
        "table.to_sql('fit', sqlite3.connect('data/fit.npy'))",
        "model.fit(x, callbacks=[ModelCheckpoint('data/fit.npy')])",
        "shutil.copy(scratch, 'data/fit.npy')",
        "torch.onnx.export(model, x, f='./data/fit.npy')",
        "os.system(f'python {__file__} >data/fit.npy')",
        "subprocess.run(['solver', '--out=data/fit.npy'])",
        "class Log:\n        def __init__(self, p): h5py.File(p, 'w')\n    Log('data/fit.npy')",
        "shutil.copy(scratch, Path('data') / 'fit.npy')",
        "def export(m, p): torch.onnx.export(m, p)\n    export(1, 'data/fit.npy')",
        "for name in ('fit', 'more'):\n        np.save(f'data/{name}.npy', 1)",
    ],
)
def test_a_file_that_may_be_written_is_in_doubt_though_it_is_read_back(saving, folder):
    reading = "np.load('data/fit.npy'), np.loadtxt('data/rows.csv')"
    solution = f"{SOLUTION}if __name__ == '__main__':\n    {saving}\n    {reading}\n"
    files = {"work.py": solution, "data/fit.npy": "1", "data/rows.csv": "1"}
    assert doubts(folder(files)) == {"data/fit.npy": Doubt.MAY_BE_SAVED}


SAVING_ANYWHERE = [
    "np.savetxt(sys.argv[1], rows, fmt='%.3f', delimiter=',')",
    "with open(settings['out'], 'w') as file:\n        json.dump(rows, file)",
    "def keep(path): np.save(path)\n    keep('other.npy'), keep(os.environ['OUT'])",
    "out = 'predictions.csv'\n    np.save(out)\n    out = 'other.npy'\n    np.save(out)",
    "def main(out='a.csv'): out = rename(out); rows.to_csv(out)\n    main()",
    "def main(out): rows.to_csv(out)\n    typer.run(main)",
    "def keep(path): np.save(path)\n    keep('other.npy'), list(map(keep, sys.argv))",
    "import tools\n    tools.export(rows, sys.argv[1])",
    "class Trainer:\n        def fit(self): open(self.path, 'wb')\n    Trainer().fit()",
]


@pytest.mark.parametrize(
    "saving",
    [
        "print(rows)",
        "csv.writer(sys.stdout).writerows(rows)",
        "logging.info(rows)",
        "shutil.copy(scratch, sys.argv[1])",
        "some_library.finish()",
        "p.add_argument('-o', '--out', default='other.csv')\n    rows.to_csv(p.parse_args().out)",
        *SAVING_ANYWHERE,
    ],
)
def test_whatever_a_script_does_each_file_that_it_does_not_read_is_in_doubt(saving, folder):
    reading = "rows = pd.read_csv('data/rows.csv'), [imread(f'data/faces/{n}.png') for n in 'ab']"
    files = {
        "work.py": f"{SOLUTION}if __name__ == '__main__':\n    {reading}\n    {saving}\n",
        "tools.py": "def export(rows, path): rows.to_csv(path)",
        "README.md": "Hand in predictions.csv. ![](sketch.png)",
    }
    read = ["data/faces/a.png", "data/rows.csv"]
    unread = ["data/out.csv", "predictions.csv"]
    expected = dict.fromkeys(unread, Doubt.UNREAD)
    if saving in SAVING_ANYWHERE:
        expected |= dict.fromkeys(read, Doubt.SAVES_ANYWHERE)
    assert doubts(folder(files | dict.fromkeys([*read, *unread, "sketch.png"], "1"))) == expected


@pytest.mark.parametrize(
    ("cell", "readme"), [("!echo {w} > a.txt", ""), ("", "Run `python fit.py >> ./a.txt`.")]
)
def test_a_file_that_a_shell_writes_is_in_doubt_though_it_is_read_back(cell, readme, folder):
    cells = [SOLUTION, cell, "print(open('a.txt').read())"]
    files = notebook_of(cells) | {"README.md": readme, "a.txt": "1"}
    assert doubts(folder(files)) == {"a.txt": Doubt.MAY_BE_SAVED}


@pytest.mark.parametrize("outputs", [[], [new_output("stream", text="w = 0.3")]])
def test_a_linked_notebook_is_in_doubt_if_it_holds_output(outputs, folder):
    demo = new_notebook(cells=[new_code_cell("import work; print(work.f(1))", outputs=outputs)])
    files = {"README.md": "See [this](demo.ipynb).", "demo.ipynb": nbformat.writes(demo)}
    assert doubts(folder(files)) == ({"demo.ipynb": Doubt.HAS_OUTPUT} if outputs else {})


def test_what_goes_nowhere_is_named_and_a_listed_script_brings_what_it_needs(folder, cli, write):
    files = {"train.py": "import work, tools\nwork.f(open('sets/a.yaml'))", "tools.py": ""}
    path = folder(files | {"sets/a.yaml": "1", "drafts/b.py": "", "drafts/c.pdf": ""})
    told = cli("handout", "first", "--assignment", path).out
    assert "use them: drafts/b.py, drafts/c.pdf, sets/a.yaml, tools.py, train.py." in told
    write(path / "assignment.toml", f'{MODULES}hand_out = ["train.py"]\nkeep_back = ["drafts"]')
    assert "Not handed out" not in cli("handout", "kit", "--assignment", path).out
    assert published().keys() >= {"train.py", "tools.py", "sets/a.yaml"}
    assert "2 * x" not in published()["work.py"]


@pytest.mark.parametrize(
    ("main", "hand_out"),
    [("load('train')", []), ("load(sys.argv[1])", ["data/train"]), ("load('train')", ["data"])],
)
def test_a_loader_that_a_hidden_check_shares_hides_only_its_own_data(main, hand_out, folder, cli):
    checks = f"{CHECKS}from loader import load\n@check('work', 'b', hidden=True)\n"
    checks += "def b(work, rng): return work.f(len(load('test')))\n"
    files = {
        "assignment.toml": f"{MODULES}hand_out = {hand_out}",
        "work.py": f"from loader import load\n{SOLUTION}def main(): return {main}\n",
        "loader.py": "import os\ndef load(part, root='data'): return os.listdir(root + '/' + part)",
        "checks.py": checks,
    }
    path = folder(files | {"data/train/0.txt": "1", "data/test/0.txt": "2"})
    cli("handout", "kit", "--assignment", path)
    assert [name for name in published() if name.startswith("data/")] == ["data/train/0.txt"]


@pytest.mark.parametrize(
    "line",
    [
        "def save(self, path): np.save(path, self.weights)",
        "def show(table): return table.to_numpy(float), table.to_csv()",
        "def forward(ctx, x): ctx.save_for_backward(x)",
        "def show(rows): print(rows)",
        "ROWS = np.loadtxt(str(Path('data') / 'rows.csv'))",
        "rng = np.random.default_rng(0)",
        "PATHS = [Path('more.csv'), os.path.join('data', 'rows.csv')]",
        "try:\n    import numba\nexcept ImportError:\n    numba = None",
    ],
)
def test_all_the_data_goes_out_if_the_folder_has_no_script(line, folder):
    path = folder({"work.py": f"{SOLUTION}{line}\n", "data/rows.csv": "1", "more.csv": "1"})
    assert given(path) == ["data/rows.csv", "more.csv"]
    assert doubts(path) == {}


@pytest.mark.parametrize(
    "script",
    [
        "zipfile.ZipFile('data/rows.csv')",
        "tarfile.open('data/rows.csv', 'r:gz')",
        "utilities.load_saved('data/rows.csv')",
        "with h5py.File('data/rows.csv', 'r') as rows: pass",
        "p.add_argument('--train-set', default='data/rows.csv')\nnp.loadtxt(args.train_set)",
        "class Table:\n    def __init__(self, p): open(p)\nTable('data/rows.csv')",
        "import tools\ntools.fetch('data/rows.csv')",
        "P = 'data/rows.csv'\nassert os.path.exists(P)\nprint(f'Reading {P}', open(P))",
        "np.loadtxt('data/rows.csv'), plt.savefig('loss_{}.png'.format(k))",
    ],
)
def test_a_file_that_a_script_reads_goes_out_with_no_question(script, folder):
    files = {"work.py": f"{SOLUTION}{script}\n", "tools.py": "def fetch(path): return open(path)"}
    data = Source(folder(files | {"data/rows.csv": "1"})).data
    assert (list(data.given), data.doubts) == (["data/rows.csv"], {})


@pytest.mark.parametrize(
    "files",
    [
        {"work.py": f"{SOLUTION}scores = f(1)\n"},
        {"work.py": f"{SOLUTION}# HIDE\nprint(np.loadtxt('a.txt'))\n# END\n"},
        {"plot.py": "import work\nprint(np.loadtxt('a.txt'))"},
        {"last_year.py": "print(2)"},
        {"scratch.ipynb": "{}"},
        {"work.py": SCRIPT, "README.md": "Try your code on [this](a.txt.gz)."},
        {"work.py": f"{SOLUTION}print(1)\n", "README.md": "Hand in `a.txt`."},
    ],
)
def test_any_script_of_the_instructors_raises_doubt_and_settles_none(files, folder):
    assert doubts(folder(files | {"a.txt": "1"})) == {"a.txt": Doubt.UNREAD}


@pytest.mark.parametrize("script", ["train.ipynb", "run.sh", "jobs/run.BAT", "Makefile"])
def test_a_script_that_is_not_followed_may_have_written_any_file(script, folder):
    files = {"work.py": f"{SOLUTION}def weights(): return np.load('w.npy')\n", script: ""}
    expected = {"data/out.csv": Doubt.UNREAD, "w.npy": Doubt.SAVES_ANYWHERE}
    assert doubts(folder(files | dict.fromkeys(expected, "1"))) == expected


def test_a_file_that_the_readme_links_to_is_an_input(folder):
    files = {"work.py": SCRIPT, "README.md": "Try your code on [this](a.txt).", "a.txt": "1"}
    assert (given(folder(files)), doubts(folder(files))) == (["a.txt"], {})


def test_what_a_driver_of_the_solution_saves_stays_back(folder):
    files = {
        "run.py": "from work import f\nnp.savetxt('guesses.csv', f(1))",
        "make_data.py": "np.savetxt('rows.csv', [1])",
    }
    assert given(folder(files | {"guesses.csv": "2", "rows.csv": "1"})) == ["rows.csv"]


def test_a_figure_to_hand_in_is_no_illustration(folder):
    files = {
        "work.py": f"{SOLUTION}plt.savefig(sys.argv[1])\n",
        "README.md": 'Hand in loss.png. <img src="sketch.png">',
    }
    assert list(doubts(folder(files | {"loss.png": "1", "sketch.png": "1"}))) == ["loss.png"]


def test_the_instructors_own_copy_of_a_file_to_hand_in_stays_back(folder):
    settings = 'modules = ["work.py"]\n[files]\n"guesses.csv" = { title = "accuracy", points = 1 }'
    files = {"assignment.toml": settings, "checks.py": f"{CHECKS}NAME = 'guesses.csv'\n"}
    files |= {"marking.py": "class Marker: pass", "guesses.csv": "1", "rows.csv": "1"}
    assert given(folder(files)) == ["rows.csv"]


def test_a_download_that_the_solution_caches_is_in_doubt_if_a_check_reads_it(folder):
    solution = f"{SOLUTION}def fetch(table): table.to_csv('data/rows.csv')\n"
    files = {"work.py": solution, "checks.py": f"{CHECKS}ROWS = 'data/rows.csv'\n"}
    assert doubts(folder(files | {"data/rows.csv": "1"})) == {"data/rows.csv": Doubt.MAY_BE_SAVED}


def test_files_that_a_wildcard_names_are_handed_out(folder):
    files = {"work.py": f"{SOLUTION}POSTS = 'posts/*.eml'\n", "posts/a.eml": "", "drafts/b.eml": ""}
    assert given(folder(files)) == ["posts/a.eml"]


def test_handout_asks_about_a_file_in_doubt_and_follows_the_answer(folder, cli, write):
    files = {"work.py": SCRIPT, "data/out.csv": "SECRET", "data/extra.csv": "1"}
    path = folder(files | {f"data/posts/{number}.txt": "1" for number in range(60)})
    question = cli("handout", "kit", "--assignment", path, status=1).err
    assert "No code is seen to read: data/extra.csv, data/out.csv, data/posts/0.txt" in question
    assert "50 more in data/posts/" in question
    assert not Path("kit").exists()
    answer = 'hand_out = ["data/"]\nkeep_back = ["./data/out.csv"]\n'
    write(path / "assignment.toml", MODULES + answer)
    assert "Not handed out" not in cli("handout", "kit", "--assignment", path).err
    assert published().keys() >= {"data/extra.csv", "data/posts/59.txt"}
    assert not [text for text in published().values() if "SECRET" in text]
    assert "SECRET" not in Path("kit/key/key.json").read_text()


def test_handout_does_not_ask_about_what_the_checks_need_or_keep_back(folder, cli):
    reading = "def rows(): return [open(f'data/{n}.csv').read() for n in 'ab']\n"
    checks = f"{CHECKS}@check('work', 'b')\ndef b(work, rng): return work.rows()\n"
    checks += "def load(split): return open(f'data/{split}.csv').read()\n"
    checks += "@check('work', 'c', hidden=True)\ndef c(work, rng): return work.f(load('test'))\n"
    files = {"work.py": reading + SCRIPT, "checks.py": checks, "data/test.csv": "3"}
    path = folder(files | {"data/a.csv": "1", "data/b.csv": "2", "data/out.csv": "4"})
    question = cli("handout", "kit", "--assignment", path, status=1).err
    assert re.findall(r"\S+\.csv", question) == ["data/out.csv"]


def test_a_hidden_checks_need_does_not_publish_a_file(folder, cli):
    checks = f"{CHECKS}@check('work', 'b', hidden=True)\ndef b(work, rng): return work.rows('t')\n"
    reading = "def rows(part): return open(f'data/{part}.csv').read()\n"
    path = folder({"work.py": reading + SCRIPT, "checks.py": checks, "data/t.csv": "1"})
    assert "read: data/t.csv" in cli("handout", "kit", "--assignment", path, status=1).err


def test_a_file_that_only_a_notebooks_given_cell_needs_goes_out(folder, cli):
    cells = ["rows = [open(f'data/{n}.csv').read() for n in 'ab']", SOLUTION]
    files = notebook_of(cells) | {"data/a.csv": "1", "data/b.csv": "2"}
    cli("handout", "kit", "--assignment", folder(files))
    assert published().keys() >= {"data/a.csv", "data/b.csv"}


def test_a_class_is_graded_from_a_folder_whose_doubts_are_not_settled(folder, graded, write):
    write("al/work.py", f"open('data/extra.csv')\n{SOLUTION}")
    path = folder({"work.py": SCRIPT, "data/extra.csv": "1"})
    assert graded("al", "--assignment", path) == (1, {})


@pytest.mark.parametrize(
    ("lists", "expected"),
    [
        ('hand_out = ["data"]', ["data/rows.csv"]),
        ('hand_out = ["data/*"]', ["data/rows.csv"]),
        ('hand_out = ["data/labels.csv"]', ["data/labels.csv", "data/rows.csv"]),
        ("hand_out = ['data\\fit.npy']", ["data/fit.npy", "data/rows.csv"]),
        ('hand_out = ["data/copy.txt"]', ["data/rows.csv"]),
        ('hand_out = ["notes"]', ["data/rows.csv", "notes/week [1].pdf"]),
        ('hand_out = ["notes/week [1].pdf"]', ["data/rows.csv", "notes/week [1].pdf"]),
        ('keep_back = ["*.csv"]', []),
        ('keep_back = ["data"]\nhand_out = ["data/labels.csv"]', ["data/labels.csv"]),
        ('keep_back = ["data/rows.csv"]\nhand_out = ["data/rows.csv"]', []),
    ],
)
def test_only_a_files_own_path_hands_out_what_would_stay_back(lists, expected, folder):
    files = {
        "assignment.toml": MODULES + lists,
        "work.py": f"{SOLUTION}def save(): np.save('data/fit.npy', 1)\n",
        "data/copy.txt": SOLUTION,
    }
    others = ["data/rows.csv", "data/labels.csv", "data/fit.npy", "notes/week [1].pdf"]
    assert given(folder(files | dict.fromkeys(others, "1"))) == expected


@pytest.mark.parametrize("lists", ["", 'hand_out = ["data"]'])
@pytest.mark.parametrize("listing", ["glob('data/*.npy')", "Path('data').glob('*.npy')"])
def test_what_only_a_hidden_checks_wildcard_fits_stays_back(listing, lists, folder):
    checks = f"{CHECKS}@check('work', 'b', hidden=True)\ndef b(work, rng): return {listing}\n"
    files = {"work.py": f"{SOLUTION}ROWS = 'data/rows.csv'\n", "checks.py": checks}
    files |= {"assignment.toml": MODULES + lists, "data/rows.csv": "1", "data/y.npy": "2"}
    assignment = Source(folder(files)).assignment
    assert withheld_files(assignment, assignment.checks[-1:]) == ["data/y.npy"]


def test_a_listed_folder_goes_out_but_for_what_the_problems_name(folder):
    files = {
        "assignment.toml": f'{MODULES}hand_out = ["data"]',
        "problems.py": "BANK = Path('data') / 'bank.csv'",
    }
    assert given(folder(files | {"data/bank.csv": "1", "data/rows.csv": "1"})) == ["data/rows.csv"]


@pytest.mark.parametrize(("entry", "is_published"), [("data", False), ("data/test.csv", True)])
def test_only_a_files_own_path_hands_out_a_hidden_checks_data(entry, is_published, folder, cli):
    checks = f"{CHECKS}@check('work', 'b', hidden=True)\n"
    checks += "def b(work, rng): return work.f(open('data/test.csv').read())\n"
    files = {"assignment.toml": f'{MODULES}hand_out = ["{entry}"]', "checks.py": checks}
    cli("handout", "kit", "--assignment", folder(files | {"data/test.csv": "1"}))
    assert ("data/test.csv" in published()) == is_published


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ('keep_back = ["data/otu.csv"]', "line 2: data/otu.csv is no file of this folder"),
        ('hand_out = ["../secret.csv"]', "line 2: ../secret.csv is no file of this folder"),
        ('hand_out = ["work.py"]', "line 2: work.py is no file of this folder that can be listed"),
        ('hand_out = ["old.py"]', "old.py has a TASK"),
        ('keep_back = "data/out.csv"', "line 2: keep_back must be a list"),
        ('keep_back = ["tools"]', "line 2: tools/__init__.py is imported"),
    ],
)
def test_a_list_that_cannot_be_followed_is_refused(setting, message, folder):
    files = {"assignment.toml": MODULES + setting, "work.py": f"import tools\n{SOLUTION}"}
    files |= {
        "data/out.csv": "1",
        "tools/__init__.py": "",
        "tools/notes.txt": "",
        "old.py": SOLUTION,
    }
    with pytest.raises(InputError, match=message):
        Source(folder(files))
