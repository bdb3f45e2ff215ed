from sklearn.svm import SVC


class BestClassifier:
    def fit(self, X, y):
        self.svm = SVC(C=10).fit(X, y)

    def predict(self, X):
        return list(self.svm.predict(X))
