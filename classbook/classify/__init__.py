"""Your own data: the kinds of model, model files, evaluating and predicting."""
