"""A search, with the student's own script left unguarded below it."""
import numpy as np
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier

class BestClassifier(GridSearchCV):
    def __init__(self):
        super().__init__(KNeighborsClassifier(), {"n_neighbors": [1, 3, 5]}, cv=10, n_jobs=-1)

train = np.loadtxt("data/challengeTrainLabeled.dat", delimiter=",")
print(BestClassifier().fit(train[:, :-1], train[:, -1]).best_score_)
