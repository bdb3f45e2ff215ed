# Wrong from: posteriors
# Right: P[i,:] = np.exp(L[i,:] - np.max(L[i,:]))
import numpy as np
import scipy.sparse
from sklearn.base import BaseEstimator, ClassifierMixin

def tomat(X):
    if scipy.sparse.issparse(X): X = X.toarray()
    return np.array(X,dtype=float,ndmin=2)

class NaiveBayes(ClassifierMixin, BaseEstimator):
    def __init__(self, useLaplaceSmoothing=True):
        self.useLaplaceSmoothing = useLaplaceSmoothing
        self.lab = None

    def fit(self, X, y):
        X = tomat(X)
        y = np.ravel(y)
        self.lab = np.unique(y)
        self.cnt = np.zeros(len(self.lab))
        self.A = np.zeros((X.shape[1],len(self.lab)))    # one column per class
        for k in range(len(self.lab)):
            idx = np.where(y==self.lab[k])[0]
            self.cnt[k] = len(idx)
            self.A[:,k] = np.sum(X[idx,:],0)
        return self

    def loglik(self, X):
        X = tomat(X)
        (d,K) = self.A.shape
        s = 1 if self.useLaplaceSmoothing else 0
        py = self.cnt/np.sum(self.cnt)
        pxy = (self.A+s)/(np.sum(self.A,0)+s*d)
        L = X @ np.log(np.where(pxy>0,pxy,1)) + np.log(py)
        L[X @ (pxy==0) > 0] = -np.inf
        return L

    def predictProbs(self, X):
        L = self.loglik(X)
        P = np.zeros(L.shape)
        for i in range(L.shape[0]):
            P[i,:] = np.exp(L[i,:] - np.max(L))  # here
            P[i,:] = P[i,:]/np.sum(P[i,:])
        return P

    def predict(self, X):
        return self.lab[np.argmax(self.loglik(X),1)]

class OnlineNaiveBayes(NaiveBayes):
    def fit(self, X, y):
        if self.lab is None:
            return super().fit(X,y)
        X = tomat(X)
        y = np.ravel(y)
        for i in range(len(y)):
            if not np.any(self.lab==y[i]):
                self.lab = np.append(self.lab,y[i])
                self.cnt = np.append(self.cnt,0)
                self.A = np.hstack([self.A,np.zeros((X.shape[1],1))])
            k = np.where(self.lab==y[i])[0][0]
            self.cnt[k] = self.cnt[k]+1
            self.A[:,k] = self.A[:,k]+X[i,:]
        I = np.argsort(self.lab)
        self.lab = self.lab[I]; self.cnt = self.cnt[I]; self.A = self.A[:,I]
        return self
