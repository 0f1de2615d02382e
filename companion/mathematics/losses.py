"""What one row costs: the cross-entropies, and the losses that they are compared with.

A margin is t·z, the score z times the label t = ±1. It is positive when the row is classified
correctly. Logarithms are natural unless the name says otherwise.
"""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import entr, rel_entr

from companion.mathematics.arrays import Array
from companion.mathematics.links import softplus


def cross_entropy(y: ArrayLike, z: ArrayLike) -> Array:
    """−y log σ(z) − (1 − y) log(1 − σ(z)) for each row, from labels y in [0, 1] and scores z."""
    y, z = np.asarray(y, dtype=float), np.asarray(z, dtype=float)
    if not np.all((y >= 0) & (y <= 1)):
        raise ValueError("y must lie between 0 and 1. For labels t = ±1, use logistic(t * z).")
    if y.ndim and z.ndim and y.shape != z.shape:
        raise ValueError(f"y has shape {y.shape} but z has shape {z.shape}.")
    return y * softplus(-z) + (1 - y) * softplus(z)


def softmax_cross_entropy(y: ArrayLike, z: ArrayLike) -> Array:
    """−log softmax(zᵢ)[yᵢ] for each row, from n class indices y and an n × K array of scores z."""
    y, z = np.asarray(y), np.asarray(z, dtype=float)
    if y.shape != z.shape[:-1] or not np.isin(y, np.arange(z.shape[-1])).all():
        raise ValueError(f"y must hold one class index, 0 to {z.shape[-1] - 1}, per row of z.")
    own = y.astype(int).ravel() * y.size + np.arange(y.size)
    return softmax_loss_and_residual(z.reshape(-1, z.shape[-1]).T, own)[0].reshape(y.shape)


def softmax_loss_and_residual(scores: Array, own: Array) -> tuple[Array, Array]:
    """The softmax cross-entropy and its gradient p − one_hot(y), for K × n scores.

    ``own`` says where each row's own class sits among the flattened scores.
    """
    top = scores.max(axis=0)
    powers = np.subtract(scores, top, order="C")  # a common shift changes nothing
    entries = powers.ravel()
    behind = -entries.take(own)
    np.exp(powers, out=powers)
    # The other classes are added up alone. That keeps the digits that 1 − p loses when p is near 1.
    entries[own] = 0
    others = powers.sum(axis=0)
    entries[own] = -others
    excess = others + np.expm1(-behind)  # the sum of all the powers, less 1
    powers /= 1 + excess
    return behind + np.log1p(excess), powers


def logistic(margin: ArrayLike) -> Array:
    """log(1 + e⁻ᵐ): the cross-entropy, written for labels ±1."""
    return softplus(-np.asarray(margin, dtype=float))


def logistic_base2(margin: ArrayLike) -> Array:
    """log₂(1 + e⁻ᵐ): the logistic loss in bits, which bounds the 0/1 loss from above."""
    return logistic(margin) / np.log(2)


def zero_one(margin: ArrayLike) -> Array:
    """1 for a mistake (m ≤ 0), otherwise 0."""
    return np.heaviside(-np.asarray(margin, dtype=float), 1)


def squared(margin: ArrayLike) -> Array:
    """(1 − m)², which equals (t − z)²: least squares on labels ±1."""
    return (1 - np.asarray(margin, dtype=float)) ** 2


def hinge(margin: ArrayLike) -> Array:
    """max(0, 1 − m): the loss of the support vector machine."""
    return np.maximum(0, 1 - np.asarray(margin, dtype=float))


def perceptron(margin: ArrayLike) -> Array:
    """max(0, −m): the loss that the perceptron minimises."""
    return np.maximum(0, -np.asarray(margin, dtype=float))


def entropy(p: ArrayLike) -> Array:
    """−Σ p log p over the last axis, with 0 log 0 = 0."""
    return entr(np.asarray(p, dtype=float)).sum(axis=-1)


def kl_divergence(p: ArrayLike, q: ArrayLike) -> Array:
    """Σ p log(p / q) over the last axis: the cross-entropy of q under p, less the entropy of p."""
    return rel_entr(np.asarray(p, dtype=float), np.asarray(q, dtype=float)).sum(axis=-1)
