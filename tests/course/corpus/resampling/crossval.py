"""scikit-learn's shuffled, stratified folds; hits are pooled; a last model sees everything."""
from sklearn.model_selection import StratifiedKFold

def cross_validate(trainer, predictor, all_data, all_labels, folds, params):
    hits = 0
    for train, test in StratifiedKFold(folds, shuffle=True).split(all_labels, all_labels):
        model = trainer(all_data[:, train], all_labels[train], params)
        hits += (predictor(all_data[:, test], model) == all_labels[test]).sum()
    return hits / len(all_labels), trainer(all_data, all_labels, params)
