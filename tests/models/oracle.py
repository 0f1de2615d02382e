"""The optimum in 80-digit arithmetic, where squaring the columns loses nothing that matters.

It shares no code with the package.
"""

from decimal import Decimal, localcontext

import numpy as np

exact = np.vectorize(lambda value: Decimal(float(value)), otypes=[object])


def solve(A, b):
    """Gauss–Jordan elimination, for a positive definite A."""
    table = np.column_stack([A, b])
    for j in range(len(A)):
        row = table[j] / table[j, j]
        table -= np.outer(table[:, j], row)
        table[j] = row
    return table[:, len(A) :]


def optimum(X, y, weight=None, l2=0.0, l1=0.0, guess=None, held=None):
    """The probabilities, the standard errors against class 0, and how much L1's zeros are pulled.

    With ``l1``, pass a fitted model as a ``guess`` at the signs. It is right if no pull is above 1.
    With ``held`` = (class, term), the ``guess`` is a table of (b, w) by class. That entry is kept,
    the others are refitted, and only the deviance is returned.
    """
    with localcontext(prec=80, Emin=-(10**17), Emax=10**17):
        X, K = exact(np.column_stack([np.ones(len(X)), X])), int(max(y)) + 1
        counts = exact(np.ones(len(X)) if weight is None else weight)
        s, Y, l1 = counts / counts.sum(), np.eye(K, dtype=int)[np.asarray(y, int)], Decimal(l1)
        is_slope, free = np.tile(np.arange(X.shape[1]) > 0, (K, 1)), np.ones((K, X.shape[1]), bool)
        free[0] = is_slope[0] & (K > 2 and bool(l1 or l2))
        movable, sign = free & is_slope, np.zeros(free.shape, int)
        ridge, theta = is_slope * Decimal(l2), exact(np.zeros(free.shape))
        if l1:
            theta[-len(guess.coef_) :] = exact(np.column_stack([guess.intercept_, guess.coef_]))
            sign = np.sign(theta.astype(float)).astype(int) * is_slope
            free &= (sign != 0) | ~is_slope
        if held:
            theta, free[held] = exact(guess) - exact(guess[0]), False

        def evaluate(theta):
            z = X @ theta.T
            z = z - z.max(axis=1, keepdims=True)
            powers = np.exp(np.maximum(z, Decimal(-1000)))
            totals = powers.sum(axis=1)
            loss = s @ (np.array([total.ln() for total in totals]) - (z * Y).sum(axis=1))
            return loss + ((ridge * theta / 2 + l1 * sign) * theta).sum(), powers / totals[:, None]

        value, p = evaluate(theta)
        for _ in range(300):
            gradient = ((p - Y).T * s) @ X + ridge * theta + l1 * sign
            used = [k for k in range(K) if free[k].any()]
            H = np.block(
                [[(X.T * (s * p[:, j] * (int(j == k) - p[:, k]))) @ X for k in used] for j in used]
            )
            chosen = free[used].ravel()
            H = H[chosen][:, chosen] + np.diag(ridge[free] + Decimal("1e-45"))
            step = 0 * theta
            step[free] = -solve(H, gradient[free])[:, 0]
            if -(gradient * step).sum() < 1e-35:
                break
            while (trial := evaluate(theta + step))[0] > value:
                step /= 2
            theta, (value, p) = theta + step, trial
        else:
            raise ArithmeticError("The oracle did not converge.")
        if held:
            return float(2 * counts.sum() * value)
        variances = solve(H, np.eye(len(H), dtype=int)).diagonal() / counts.sum()
        pulls = abs(gradient[movable & ~free]) / l1 if l1 else []
        wrong_sign = bool((theta * sign < 0).any())
        return (
            p.astype(float),
            np.sqrt(variances.astype(float)),
            float(max([2 * wrong_sign, *pulls])),
        )
