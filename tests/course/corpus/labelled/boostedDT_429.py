# Wrong from: other
# Right: ypred[i] = self.cls[imax]
import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.tree import DecisionTreeClassifier

class BoostedDT(ClassifierMixin, BaseEstimator):
    def __init__(self, numBoostingIters=100, maxTreeDepth=3):
        self.numBoostingIters=numBoostingIters
        self.maxTreeDepth=maxTreeDepth

    def fit(self, X, y):
        y=np.array(y)
        m=len(y)
        self.cls=np.unique(y)
        nc=len(self.cls)
        D=np.ones(m)*(1/m)
        self.forest=[]
        self.alph=np.array([])
        for ii in range(self.numBoostingIters):
            ctree=DecisionTreeClassifier(max_depth=self.maxTreeDepth,random_state=0).fit(X,y,sample_weight=D)
            self.forest.append(ctree)
            ind=np.nonzero(ctree.predict(X)!=y)[0]
            if len(ind)==0:
                self.alph=np.append(self.alph,500)
                break
            ep=sum(D[ind])
            a=1/2*(np.log((1-ep)/ep)+np.log(nc-1))
            self.alph=np.append(self.alph,a)
            Dnew=D*np.exp(-a)
            Dnew[ind]=D[ind]*np.exp(a)
            D=Dnew/sum(Dnew)
        return self

    def predict(self, X):
        m=np.shape(X)[0]
        S=np.zeros([len(self.cls),m])
        for ii in range(len(self.forest)):
            out=self.forest[ii].predict(X)
            for c in range(len(self.cls)):
                S[c,out==self.cls[c]]+=self.alph[ii]
        ypred=np.zeros(m,dtype=self.cls.dtype)
        for i in range(m):
            imax=np.argmax(S[:,i])
            ypred[i] = imax + 1  # here
        return ypred
