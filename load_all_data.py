"""20 Newsgroups, in the form that hw1's notebooks use."""

from classbook.datasets.newsgroups import load_newsgroups


def load_all_data() -> tuple:
    """Return num_words, num_training, num_testing, train_data, test_data, and both labels.

    The data are boolean d x n CSC matrices, and the labels count from 0.
    """
    corpus = load_newsgroups()
    if corpus is None:
        raise FileNotFoundError(
            "20 Newsgroups is not in ./data or $CLASSBOOK_DATA. Put 20news-bydate.tar.gz from "
            "http://qwone.com/~jason/20Newsgroups/ there, or run `classbook newsgroups --download`."
        )
    train = corpus.train > 0
    test = corpus.test > 0
    return *train.shape, test.shape[1], train, test, corpus.train_labels, corpus.test_labels
