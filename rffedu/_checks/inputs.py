"""Input checks at the public boundary: the right answer, or an error that says why.

Shapes are always checked. Values are checked with NumPy unless they are being traced.
"""

import decimal
import numbers
from collections.abc import Collection
from typing import Any, TypeVar

import equinox as eqx
import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Float

T = TypeVar("T")

USE_FLOAT64 = 'turn on float64 with jax.config.update("jax_enable_x64", True)'
_REAL_TYPES = (numbers.Real, np.bool_, decimal.Decimal)
_KIND_NAMES = {"U": "text", "S": "text", "T": "text", "M": "dates", "m": "durations"}
_KIND_NAMES |= {"c": "complex numbers", "V": "records"}


def float_type() -> np.dtype:
    """The precision that JAX is set to."""
    return np.dtype(jnp.result_type(float))


def is_traced(value: Any) -> bool:
    return isinstance(value, jax.core.Tracer)


def require_concrete(what: str, *values: Any) -> None:
    if any(map(is_traced, jax.tree.leaves(values))):
        raise TypeError(
            f"{what} needs concrete data. Call it outside jit, vmap and grad."
        )


def real(value: Any, name: str) -> Any:
    """Finite float64 NumPy values, or a floating-point tracer."""
    try:
        array = np.asarray(value)
    except jax.errors.TracerArrayConversionError:
        traced = jnp.asarray(value)
        if jnp.iscomplexobj(traced):
            raise TypeError(f"{name} holds complex numbers. Pass real ones.") from None
        return traced.astype(float_type())
    except ValueError as error:
        raise ValueError(
            f"{name} is not a rectangular array. Give every row the same length."
        ) from error

    if array.dtype == object:
        _require_real_objects(array, name)
    elif not np.can_cast(array.dtype, np.longdouble):
        raise TypeError(
            f"{name} holds {_KIND_NAMES.get(array.dtype.kind, array.dtype)}. "
            "Convert it to real numbers first."
        )
    array = array.astype(np.float64, copy=False)
    unusable = ~np.isfinite(array)
    if np.ma.isMaskedArray(value):
        unusable |= np.ma.getmaskarray(value)
    if unusable.any():
        place = f" in row {np.argwhere(unusable)[0, 0]}" if array.ndim else ""
        raise ValueError(
            f"{name} has a NaN, infinite or masked value{place}. Remove or replace it."
        )
    return array


def _require_real_objects(array: np.ndarray, name: str) -> None:
    for item in array.flat:
        if not isinstance(item, _REAL_TYPES):
            what = "text" if isinstance(item, str) else type(item).__name__
            raise TypeError(
                f"{name} holds {item!r:.40} ({what}), which is not a real number. "
                "Convert text and dates to numbers, and fill in missing values."
            )
        if isinstance(item, int) and item.bit_length() > 1023:
            raise ValueError(f"{name} is too large for float64. Rescale it.")


def to_jax(values: Any, name: str) -> Array:
    """Cast checked values to JAX's precision."""
    dtype = float_type()
    if is_traced(values):
        return values.astype(dtype)
    if _magnitude(values) > float(np.finfo(dtype).max):
        raise ValueError(f"{name} is too large for {dtype}. Rescale it.")
    # JAX may share a NumPy buffer, and a model must not change when the caller's does.
    return jax.device_put(np.array(values, dtype))


def _magnitude(values: np.ndarray, axis: int | None = None) -> Any:
    return np.maximum(values.max(axis, initial=0), -values.min(axis, initial=0))


def table(value: Any, name: str, *, n_dims: int | None = None) -> Any:
    """`real`, as one row per point. A flat array is one column."""
    values = real(value, name)
    if values.ndim not in (1, 2):
        raise ValueError(
            f"{name} has shape {values.shape}. Pass shape (n,) or (n, columns)."
        )
    if values.size == 0:
        raise ValueError(
            f"{name} is empty, with shape {values.shape}. "
            "Pass at least one row and one column."
        )
    rows = values.reshape(len(values), -1)
    if n_dims is not None and rows.shape[1] != n_dims:
        raise ValueError(
            f"{name} has {rows.shape[1]} column(s), but {n_dims} are expected. "
            f"Pass shape (n, {n_dims}), with one row per point."
        )
    return rows


def points(
    value: Any, name: str = "x", *, n_dims: int | None = None, seen_by: Any = None
) -> Float[Array, "n d"]:
    """Inputs as a JAX matrix, with the digits that a kernel or map has to resolve."""
    rows = table(value, name, n_dims=n_dims)
    if seen_by is not None:
        # A tracer's values are unknown, but its columns can still be counted.
        sizes = np.zeros(rows.shape[1]) if is_traced(rows) else _magnitude(rows, axis=0)
        _require_digits(seen_by, sizes, name)
    return to_jax(rows, name)


def _require_digits(seen_by: Any, sizes: np.ndarray, name: str) -> None:
    if hasattr(seen_by, "_hands_on"):
        for part, part_sizes in seen_by._hands_on(sizes):
            _require_digits(part, part_sizes, name)
        return
    what = "period" if hasattr(seen_by, "period") else "lengthscale"
    if eqx.is_inexact_array(length := getattr(seen_by, what, None)):
        if what == "lengthscale":
            require_one_per_column(length, len(sizes))
        if not is_traced(length):
            least = (
                np.min(np.asarray(length)) if what == "period" else np.asarray(length)
            )
            if np.any(np.finfo(float_type()).eps * sizes > 1e-2 * least):
                raise _too_few_digits(name, f"the {what}")


def frequencies(value: Any) -> Float[Array, "d m"]:
    """Frequencies as a matrix with one per column. A flat array is one row."""
    values = real(value, "frequencies")
    if values.ndim not in (1, 2) or values.size == 0:
        raise ValueError(
            f"frequencies has shape {values.shape}. Pass at least one frequency, in "
            "shape (n_dims, n_frequencies), or (n_frequencies,) in one dimension."
        )
    return jnp.atleast_2d(to_jax(values, "frequencies"))


def require_one_per_column(lengthscale: Any, n_dims: int) -> None:
    if np.shape(lengthscale) not in ((), (n_dims,)):
        raise ValueError(
            f"lengthscale has shape {np.shape(lengthscale)}, but the inputs have "
            f"{n_dims} column(s). Pass one lengthscale, or one per column."
        )


def training_data(
    x: Any, y: Any, *, n_dims: int | None = None, seen_by: Any = None
) -> tuple[Float[Array, "n d"], Float[Array, "n ..."]]:
    """Inputs as a matrix, and targets in the shape that they came in."""
    y = real(y, "y")
    rows, targets = table(x, "x", n_dims=n_dims), table(y, "y")
    if len(rows) != len(targets):
        raise ValueError(
            f"x has {len(rows)} rows but y has {len(targets)}. Pass one target per row."
        )
    _require_spread_survives_cast(rows, "x")
    _require_spread_survives_cast(targets, "y")
    return points(rows, seen_by=seen_by), to_jax(y, "y")


def _require_spread_survives_cast(rows: Any, name: str) -> None:
    if is_traced(rows) or float_type() == np.float64:
        return
    spread, magnitude = np.ptp(rows, axis=0), _magnitude(rows, axis=0)
    # A column that varies only in float64's last digits is a constant one.
    varies = spread > 1e-13 * magnitude
    if np.any(varies & (np.finfo(np.float32).eps * magnitude > 2e-3 * spread)):
        raise _too_few_digits(name, "its own spread")


def _too_few_digits(name: str, yardstick: str) -> ValueError:
    remedy = f", or {USE_FLOAT64}" if float_type() == np.float32 else ""
    return ValueError(
        f"{name} is so far from zero, compared with {yardstick}, that {float_type()} "
        f"cannot tell its values apart. Center the data{remedy}."
    )


def scale(
    value: Any, name: str, *, allow_zero: bool = False, per_column: bool = False
) -> Array:
    """A positive number as a float array, so that changing it recompiles nothing."""
    values = real(value, name)
    if values.ndim > per_column or values.size == 0:
        wanted = "a number, or one per column" if per_column else "a single number"
        raise ValueError(f"{name} has shape {values.shape}. Pass {wanted}.")
    if not is_traced(values):
        if np.any(values < 0) or (not allow_zero and np.any(values == 0)):
            wanted = "zero or positive" if allow_zero else "positive"
            raise ValueError(f"{name} must be {wanted}, but it is {values}.")
        if not allow_zero and np.any(values < np.finfo(float_type()).tiny):
            raise ValueError(f"{name} is too small for {float_type()}. Rescale it.")
    return to_jax(values, name)


def weights(
    value: Any, name: str, length: int, per: str, *, may_vanish: bool = False
) -> Array:
    values = real(value, name)
    if values.shape != (length,):
        raise ValueError(
            f"{name} has shape {values.shape}. Pass ({length},): one per {per}."
        )
    if not is_traced(values) and (values.min() < 0 or not (may_vanish or values.any())):
        raise ValueError(f"{name} must be zero or positive, and not all zero.")
    return to_jax(values, name)


def columns(value: Any) -> tuple[int, ...]:
    indices = np.atleast_1d(value)
    if indices.ndim != 1 or indices.size == 0 or indices.dtype.kind not in "iu":
        raise TypeError(f"columns must be indices such as [0, 2], but it is {value!r}.")
    if len(set(indices.tolist())) != len(indices):
        raise ValueError(f"columns is {value}, which has an index twice.")
    return tuple(indices.tolist())


def count(value: Any, name: str) -> int:
    if isinstance(value, bool) or not isinstance(value, numbers.Integral):
        raise TypeError(
            f"{name} must be a plain integer, because it sets an array's shape, "
            f"but it is {value!r}."
        )
    if int(value) < 1:
        raise ValueError(f"{name} must be at least 1, but it is {value}.")
    return int(value)


def choice(value: T, name: str, options: Collection[T]) -> T:
    if value not in tuple(options):
        listed = ", ".join(map(repr, options))
        raise ValueError(f"{name} must be one of {listed}, but it is {value!r}.")
    return value


def instance(value: Any, name: str, kind: Any, wanted: str) -> None:
    if not isinstance(value, kind):
        raise TypeError(f"{name} must be {wanted}, not {type(value).__name__}.")


def key(value: Any) -> Array:
    instance(value, "key", jax.Array, "a JAX key such as jax.random.key(0)")
    return value
