"""What hw1 adds to the students' folder: the notebooks, the corpus's reader and a write-up."""

import re
from pathlib import Path

from publishing import add_writeup, read, script_for_students

NOTEBOOKS = ("notebooks/test_predictors.ipynb", "notebooks/cv_predictors.ipynb")
READER = ("errors.py", "files.py", "datasets/folder.py", "datasets/newsgroups.py")

# The handout gives this function complete. It must serve whatever form a student gives the tree.
GIVEN_TRAINER = '''

def decision_tree_train(train_data: Data, train_labels: ArrayLike, params: dict) -> dict:
    """Grow a tree with at most params["max_depth"] tests on any path."""
    num_classes = len(np.unique(train_labels))
    return recursive_tree_train(train_data, train_labels, 0, params["max_depth"], num_classes)
'''


def finish(files: dict, *_: object) -> dict:
    """Add hw1's write-up, notebooks and data reader to the students' files."""
    add_writeup(files, "hw1")
    files["decision_tree.py"] += GIVEN_TRAINER
    files |= {name: script_for_students(name) for name in NOTEBOOKS}
    files["requirements.txt"] += "notebook\n"
    files["fitted.py"] = read("assignments/hw1/student/fitted.py")
    files["data/README.txt"] = "hw1's notebooks look for 20news-bydate.tar.gz here.\n"
    # The reader moves to a package of its own, so that classbook need not be installed.
    paths = {f"coursedata/{Path(name).name}": f"classbook/{name}" for name in READER}
    for name, path in (paths | {"load_all_data.py": "load_all_data.py"}).items():
        files[name] = re.sub(r"from classbook(\.datasets)?\.", "from coursedata.", read(path))
    files["coursedata/__init__.py"] = '"""Reading 20 Newsgroups, for load_all_data.py."""\n'
    return {}
