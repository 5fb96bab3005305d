"""Small sigmoid networks. Many of one shape are evaluated, and trained, as one batch."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from qgptables.quasiparticles.physics.namespace import Values, sigmoid


@dataclass(frozen=True)
class Networks:
    weights: Sequence[Values]  # of each layer, (networks, inputs, outputs)
    biases: Sequence[Values]  # of each layer, (networks, outputs)

    def __call__(self, inputs: Values) -> Values:
        """Take inputs (points, inputs) to outputs (networks, points, outputs)."""
        signal = inputs
        for layer, (weight, bias) in enumerate(zip(self.weights, self.biases, strict=True)):
            activation = sigmoid(signal) if layer else signal
            signal = activation @ weight + bias[:, None]
        return signal

    def converted(self, convert: Callable[[Values], Values]) -> "Networks":
        """Return the networks with each array converted, such as from NumPy to torch."""
        return Networks(list(map(convert, self.weights)), list(map(convert, self.biases)))
