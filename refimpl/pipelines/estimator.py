"""scikit-learn's conventions for an estimator, kept without importing scikit-learn."""

import sys
from collections.abc import Callable
from functools import wraps
from typing import Any, ClassVar, ParamSpec, Self, TypeVar

import numpy as np

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


class Estimator:
    """An object whose constructor only keeps its arguments, and whose `fit` does the learning."""

    parameters: ClassVar[tuple[str, ...]]
    """The names of the constructor's arguments, which are also attributes."""

    def __repr__(self) -> str:
        defaults = type(self)().get_params()
        shown = (
            f"{name}={getattr(value, 'name', value)!r}"
            for name, value in self.get_params().items()
            if name == "method" or repr(value) != repr(defaults[name])
        )
        return f"{type(self).__name__}({', '.join(shown)})"

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The arguments of the constructor."""
        return {name: getattr(self, name) for name in self.parameters}

    def set_params(self, **params: Any) -> Self:
        """Change arguments of the constructor, for the next `fit`."""
        if strange := params.keys() - self.parameters:
            choices = ", ".join(self.parameters)
            raise ValueError(f"no parameter {min(strange)!r}: choose from {choices}")
        vars(self).update(params)
        return self

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import InputTags, Tags, TargetTags

        images = InputTags(two_d_array=False, three_d_array=True, string=True)
        return Tags(None, TargetTags(required=False), input_tags=images)

    def _learned(self, attribute: str) -> Any:
        """An attribute that `fit` sets."""
        if hasattr(self, attribute):
            return getattr(self, attribute)
        # Only a program that has imported scikit-learn can be waiting for its kind of ValueError.
        error = getattr(sys.modules.get("sklearn.exceptions"), "NotFittedError", ValueError)
        raise error(f"this {type(self).__name__} has not been trained: call fit first")


def images_and_labels(method: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Let a method's ``X`` and ``y`` also be passed as ``images`` and ``labels``."""

    @wraps(method)
    def renamed(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Result:
        for ours, theirs in (("images", "X"), ("labels", "y")):
            if ours in keywords and theirs not in keywords:
                keywords[theirs] = keywords.pop(ours)
        return method(*arguments, **keywords)

    return renamed


def chosen_seed(seed: Any) -> int:
    """The seed itself, or for None a fresh one."""
    if seed is None:
        return int(np.random.default_rng().integers(2**32))
    if not isinstance(seed, int | np.integer) or seed < 0:
        raise ValueError(f"seed must be an integer from 0, or None, not {seed!r}")
    return int(seed)
