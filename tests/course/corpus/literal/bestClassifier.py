"""Needs thirty columns."""
from sklearn.decomposition import PCA
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

class BestClassifier:
    def fit(self, X, y):
        self.model = make_pipeline(PCA(30), SVC(C=10)).fit(X, y)
        return self

    def predict(self, X):
        return self.model.predict(X)
