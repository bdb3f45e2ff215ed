# mistakes: other, unweighted-error, no-perfect-guard
# other: the tree and beta lists are made only in the constructor, so a second fit keeps the first fit's trees in the vote
import numpy as np
from sklearn import tree

class BoostedDT:
    def __init__(self, numBoostingIters=100, maxTreeDepth=3):
        self.numBoostingIters=numBoostingIters
        self.maxTreeDepth=maxTreeDepth
        self.forest=[]
        self.say=[]

    def fit(self,X,y):
        n=len(X)
        self.names=np.unique(y)
        prob=np.ones(n)/n
        for rnd in range(self.numBoostingIters):
            #draw a new training set
            pick=np.random.choice(n,size=n,replace=True,p=prob)
            t=tree.DecisionTreeClassifier(max_depth=self.maxTreeDepth)
            t.fit(X[pick],y[pick])
            guess=t.predict(X)
            err=np.count_nonzero(guess!=y)/np.float64(n)
            s=0.5*(np.log((1-err)/err)+np.log(len(self.names)-1))
            prob=np.where(guess==y,prob*np.exp(-s),prob*np.exp(s))
            prob=prob/prob.sum()
            self.forest.append(t)
            self.say.append(s)

    def predict(self,X):
        G=np.column_stack([t.predict(X) for t in self.forest])
        table=[]
        for c in self.names:
            table.append((G==c).dot(self.say))
        return self.names[np.argmax(table,axis=0)]
