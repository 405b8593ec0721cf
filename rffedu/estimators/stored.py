"""Load the pickles of earlier releases.

A pickle holds an estimator's parameters and the attributes that end in `_`, all plain
values. Format 2 added frames, weights, progress bars and the choice of flavor.
"""

from typing import Any, ClassVar

from sklearn.base import BaseEstimator

FORMAT = 2


class StoredEstimator(BaseEstimator):
    # What format 1 lacked, with the values that keep its behavior.
    _new_parameters: ClassVar[dict[str, Any]] = {}
    _new_attributes: ClassVar[dict[str, Any]] = {}

    def __setstate__(self, state: dict[str, Any]) -> None:
        version = state.get("format_version_")
        if version == 1:
            added = {"columns_": None} | self._new_attributes
            state = added | state | {"format_version_": FORMAT}
        elif version is not None and version > FORMAT:
            raise ValueError(
                f"This estimator was stored in format {version}, and this release of "
                f"rffedu reads up to format {FORMAT}. Upgrade it."
            )
        # An estimator that was never fitted has no version.
        super().__setstate__(self._new_parameters | state)
