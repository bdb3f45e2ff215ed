# Wrong from: mean. The running total is overwritten in each round, so only the last accuracy is divided by the number of folds.
def cross_validate(trainer, predictor, all_data, all_labels, folds, params):
    n = all_data.shape[1]
    groups = [list(range(k, n, folds)) for k in range(folds)]
    total = 0.0
    fitted = []
    for k, validation in enumerate(groups):
        training = [i for j, g in enumerate(groups) if j != k for i in g]
        model = trainer(all_data[:, training], all_labels[training], params)
        fitted.append(model)
        output = predictor(all_data[:, validation], model)
        correct = sum(1 for guess, i in zip(output, validation) if guess == all_labels[i])
        acc = correct / len(validation)
        total = acc  # here
    return total / folds, fitted
