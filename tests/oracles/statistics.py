"""Sums of squares and cross-validation as a textbook computes them."""

import numpy as np
from scipy import stats


def sums_of_squares(values, axes):
    """Average over the other axes, and take away the mean along each of *axes*."""
    for axis in range(values.ndim):
        mean = np.broadcast_to(values.mean(axis=axis, keepdims=True), values.shape)
        values = values - mean if axis in axes else mean
    return np.square(values).sum()


def held_out_densities(predictors, response, folds):
    """Refit least squares from scratch for each row."""
    design = np.column_stack([np.ones(len(response)), predictors])
    densities = []
    for row, fold in enumerate(folds):
        training = folds != fold
        weights = np.linalg.pinv(design[training]) @ response[training]
        deviation = np.std(response[training] - design[training] @ weights)
        densities.append(stats.norm.logpdf(response[row], design[row] @ weights, deviation))
    return densities
