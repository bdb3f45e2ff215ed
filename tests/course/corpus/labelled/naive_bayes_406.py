# Wrong from: probabilities
# Right: log_denominator = np.log(examples_in_class + 2 * smoothing)
import numpy as np
from scipy.sparse import csc_array


def get_presence_matrix(data):
    return csc_array(data).toarray() > 0


def naive_bayes_train(train_data, train_labels, params):
    smoothing = params["alpha"]
    presence = get_presence_matrix(train_data)
    label_array = np.ravel(train_labels)
    vocabulary_size, total_examples = presence.shape
    class_values = np.unique(label_array)

    log_class_prior = np.empty(len(class_values))
    # last axis: 0 = word absent, 1 = word present
    log_table = np.empty((len(class_values), vocabulary_size, 2))

    for position in range(len(class_values)):
        class_mask = label_array == class_values[position]
        examples_in_class = class_mask.sum()
        log_class_prior[position] = np.log(examples_in_class) - np.log(total_examples)

        with_word = np.sum(presence & class_mask, axis=1)
        without_word = examples_in_class - with_word
        log_denominator = np.log(total_examples + 2 * smoothing)  # here
        log_table[position, :, 0] = np.log(without_word + smoothing) - log_denominator
        log_table[position, :, 1] = np.log(with_word + smoothing) - log_denominator

    return {"class_values": class_values, "log_class_prior": log_class_prior, "log_table": log_table}


def naive_bayes_predict(data, model):
    presence = get_presence_matrix(data).astype(int)
    vocabulary_size, total_examples = presence.shape
    winners = np.zeros(total_examples, dtype=int)
    for example in range(total_examples):
        looked_up = model["log_table"][:, np.arange(vocabulary_size), presence[:, example]]
        class_scores = model["log_class_prior"] + looked_up.sum(axis=1)
        winners[example] = np.argmax(class_scores)
    return model["class_values"][winners]
