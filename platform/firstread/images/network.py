"""A classifier with one hidden layer, over the descriptions of `edges`. It is used without scikit-learn."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from firstread.images.edges import Floats

_HIDDEN, _GAIN, _DECAY = 96, 16, 0.3
_BATCH, _EPOCHS, _LEAST_STEPS = 128, 8, 100


class Network(NamedTuple):
    first: Floats
    first_bias: Floats
    second: Floats
    second_bias: Floats

    def logits(self, features: Floats) -> Floats:
        return np.maximum(features @ self.first + self.first_bias, 0) @ self.second + self.second_bias

    @classmethod
    def fit(cls, features: Floats, targets: NDArray[np.bool_], start: "Network | None" = None) -> "Network":
        """`targets` are booleans, (N,) or (N, K). It learns on from `start`, if that has the same shape."""
        from sklearn.neural_network import MLPClassifier

        centre = features.mean(axis=0)
        inputs, batch = (features - centre) * _GAIN, min(_BATCH, len(features))
        model = MLPClassifier((_HIDDEN,), alpha=_DECAY, batch_size=batch, random_state=np.random.RandomState(0))
        classes = [False, True] if targets.ndim == 1 else np.arange(targets.shape[1])
        # The weights exist only after a first step.
        model.partial_fit(inputs[:batch], targets[:batch], classes=classes)
        (first, second), (first_bias, second_bias) = model.coefs_, model.intercepts_
        if start and start.second.shape == second.shape:
            first[:], first_bias[:] = start.first / _GAIN, start.first_bias + centre @ start.first
            second[:], second_bias[:] = start.second, start.second_bias
        for _ in range(max(_EPOCHS, _LEAST_STEPS * batch // len(inputs))):
            model.partial_fit(inputs, targets)
        (first, second), (first_bias, second_bias) = model.coefs_, model.intercepts_
        arrays = first * _GAIN, first_bias - centre @ first * _GAIN, second, second_bias
        return cls(*(np.ascontiguousarray(each, np.float32) for each in arrays))
