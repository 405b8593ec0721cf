"""What kernels, maps and models share: they print their values, and old ones load."""

import dataclasses
from typing import Any, ClassVar

import equinox as eqx
import numpy as np

_MOST_PRINTED_NUMBERS = 8


class Module(eqx.Module):
    _printed: ClassVar[tuple[str, ...]] = ()
    """The attributes to print, if not the public fields."""

    def __repr__(self) -> str:
        fields = [f.name for f in dataclasses.fields(self) if f.name[0] != "_"]
        values = {name: getattr(self, name, None) for name in self._printed or fields}
        shown = [f"{name}={text(v)}" for name, v in values.items() if v is not None]
        return f"{type(self).__name__}({', '.join(shown)})"

    def __setstate__(self, state: dict[str, Any]) -> None:
        """A field that is newer than the pickle takes its default."""
        fields = dataclasses.fields(self)
        new = {
            f.name: f.default for f in fields if f.default is not dataclasses.MISSING
        }
        vars(self).update(new | state)


def text(value: Any) -> str:
    if isinstance(value, tuple):
        return f"({', '.join(map(text, value))}{',' * (len(value) == 1)})"
    if not eqx.is_inexact_array(value) or not hasattr(value, "__array__"):
        return repr(value)
    try:
        numbers = np.asarray(value)
    except TypeError:  # A traced array has no values yet.
        numbers = None
    if numbers is None or numbers.size > _MOST_PRINTED_NUMBERS or numbers.ndim > 1:
        return f"<{value.dtype}{list(value.shape)}>"
    listed = ", ".join(f"{number:.4g}" for number in numbers.flat)
    return f"[{listed}]" if numbers.ndim else listed
