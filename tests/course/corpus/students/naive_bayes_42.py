# mistakes: wrong-denominator, added
import numpy as np

def naive_bayes_train(train_data, train_labels, params):
    a = params["alpha"]
    X = train_data.astype(float)
    K = int(max(train_labels)) + 1
    n = len(train_labels)
    Y = np.zeros((n, K))
    for i in range(n):
        Y[i, int(train_labels[i])] = 1
    wordCounts = np.asarray(X.dot(Y))      # d x K
    perClass = Y.sum(0)
    cond = (wordCounts + a) / (n + 2 * a)
    return [perClass / n, cond]

def naive_bayes_predict(data, model):
    prior, cond = model
    Xt = data.T.astype(float)
    present = Xt.dot(cond)
    missing = (1 - cond).sum(0) - Xt.dot(1 - cond)
    # go to log space
    logpost = np.log(present + missing) + np.log(prior)
    #print(logpost[:5])
    return np.asarray(logpost).argmax(axis=1)
