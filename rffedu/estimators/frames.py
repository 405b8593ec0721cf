"""Turn a frame's columns into numbers, with scikit-learn's encoder and imputer.

What they learn is kept as plain values, a dictionary for each column, so that a pickle
does not depend on scikit-learn's version.
"""

import datetime
import decimal
import numbers
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import narwhals as nw
import numpy as np
from sklearn.impute import SimpleImputer
from sklearn.preprocessing import OneHotEncoder
from sklearn.utils.validation import check_array, validate_data

from .._checks.sizes import require_room

Column = dict[str, Any]

MOST_CATEGORIES = 64
_EPOCH = datetime.datetime(1970, 1, 1, tzinfo=datetime.UTC)
_NUMERAL = re.compile(r"[-+]?(?!0\d)(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,2})?")
_KINDS_OF_OBJECTS: dict[str, Any] = {
    "durations": datetime.timedelta | np.timedelta64 | datetime.time,
    "numbers": numbers.Real | decimal.Decimal | np.bool_,
    "dates": datetime.date | np.datetime64,
    "categories": str | numbers.Real,
}


def fit_encode(estimator: Any, X: Any) -> np.ndarray:
    """Set the estimator's `columns_`, which is None for an array of numbers."""
    estimator.columns_ = None
    if not _is_frame(X) and not _holds_times(X):
        return validate_data(estimator, X, dtype=np.float64)
    validate_data(estimator, X, skip_check_array=True)
    estimator.columns_ = [_describe(*column) for column in _columns(X)]
    return encode(estimator, X)


def encode(estimator: Any, X: Any) -> np.ndarray:
    """X as float64, in the columns that `fit_encode` gave."""
    if estimator.columns_ is None:
        return validate_data(estimator, X, dtype=np.float64, reset=False)
    given = _columns(X)
    validate_data(estimator, X, skip_check_array=True, reset=False)
    shape = (len(X), len(encoded_names(estimator.columns_)))
    require_room(shape, "The encoded table", "Drop columns of text")
    parts = []
    for column, (_, values, blank, _) in zip(estimator.columns_, given, strict=True):
        with _named(column["name"]):
            parts.append(_encoded(column, values, blank))
    return np.hstack(parts)


def encoded_names(columns: list[Column]) -> list[str]:
    names = []
    for column in columns:
        name, labels = column["name"], column.get("categories")
        names += [name] if labels is None else [f"{name}={one}" for one in labels]
        names += [f"{name} is blank"] * column["flags_blanks"]
    return names


def _is_frame(X: Any) -> bool:
    return nw.dependencies.is_into_dataframe(X)


def _holds_times(X: Any) -> bool:
    return isinstance(X, np.ndarray) and X.dtype.kind in "mM"


def _columns(X: Any) -> list[tuple[str, np.ndarray, np.ndarray, bool]]:
    """Each one's name, its values but the blanks, those, and if it is categorical."""
    if not _is_frame(X):
        X = X if hasattr(X, "dtype") else np.asarray(X, object)
        table = check_array(X, dtype=None, ensure_all_finite=False)
        return [
            (f"x{i}", *_without_blanks(values, np.zeros(len(values), bool)), False)
            for i, values in enumerate(table.T)
        ]
    frame = nw.from_native(X, eager_only=True)
    if 0 in frame.shape:
        raise ValueError(f"X has shape {frame.shape}. It needs a row and a column.")
    return [
        (
            str(series.name),
            *_without_blanks(_present(series), series.is_null().to_numpy()),
            series.dtype in (nw.Categorical, nw.Enum),
        )
        for series in frame.iter_columns()
    ]


def _present(series: Any) -> np.ndarray:
    present = series.drop_nulls()
    if series.dtype in (nw.String, nw.Categorical, nw.Enum):
        # NumPy's own strings would give every row the width of the longest.
        return np.fromiter(present.to_list(), object, len(present))
    return present.to_numpy()


def _without_blanks(
    values: np.ndarray, blank: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Add NaN, NaT and empty text to the blanks that the frame itself knows of."""
    if values.dtype.kind in "OU":
        more = np.fromiter(map(_is_blank, values), bool, len(values))
    else:
        more = values != values if values.ndim == 1 else np.zeros(len(values), bool)
    return _without(values, blank, more)


def _without(values: np.ndarray, blank: np.ndarray, more: Any) -> tuple[Any, Any]:
    blank, more = blank.copy(), np.asarray(more, bool)
    blank[~blank] = more
    return values[~more], blank


def _is_blank(value: Any) -> bool:
    if isinstance(value, str):
        return not value.strip()
    if isinstance(value, float | np.floating | datetime.date | np.datetime64):
        return bool(value != value)
    return value is None or type(value).__name__ == "NAType"


@contextmanager
def _named(name: str) -> Iterator[None]:
    try:
        yield
    except (TypeError, ValueError) as error:
        raise ValueError(f"Column {name!r} cannot be used: {error}") from None


def _describe(
    name: str, values: np.ndarray, blank: np.ndarray, is_categorical: bool
) -> Column:
    column: Column = {"name": name, "flags_blanks": bool(blank.any())}
    with _named(name):
        if not len(values):
            return column | {"kind": "blanks", "categories": []}
        kind = "categories" if is_categorical else _kind(values)
        if kind == "categories":
            return column | {"kind": kind, "categories": _categories(name, values)}
        imputer = SimpleImputer(strategy="median").fit(_numbers(values)[:, None])
        return column | {"kind": kind, "fill": float(imputer.statistics_[0])}


def _kind(values: np.ndarray) -> str:
    if values.ndim == 1 and values.dtype.kind in "biufmM":
        return {"M": "dates", "m": "durations"}.get(values.dtype.kind, "numbers")
    types = set(map(type, values))
    for kind, allowed in _KINDS_OF_OBJECTS.items():
        if all(issubclass(one, allowed) for one in types):
            is_numeric = kind == "categories" and all(map(_is_numeral, values))
            return "numerals" if is_numeric else kind
    found = ", ".join(sorted(one.__name__ for one in types))
    raise ValueError(
        f"it holds values of type {found}. Drop it, or convert it to numbers, text "
        "or dates."
    )


def _is_numeral(value: Any) -> bool:
    """A leading zero marks a code, such as a postal one."""
    return bool(_NUMERAL.fullmatch(str(value).strip()))


def _numbers(values: np.ndarray) -> np.ndarray:
    """Dates become seconds since 1970 in UTC, and durations become seconds."""
    if values.dtype.kind == "M":
        # Through a unit that holds any year, and then the part of a second.
        seconds = values.astype("datetime64[s]")
        return seconds.astype(float) + (values - seconds) / np.timedelta64(1, "s")
    if values.dtype.kind == "m":
        return values / np.timedelta64(1, "s")
    floats = np.array([*map(_number, values)] if values.dtype == object else values)
    if np.isinf(floats := floats.astype(float)).any():
        raise ValueError("it holds an infinite value. Replace it, or leave it blank.")
    return floats


def _number(value: Any) -> float:
    match value:
        case np.datetime64() | np.timedelta64():
            return float(_numbers(np.array([value]))[0])
        case datetime.datetime():
            aware = value if value.tzinfo else value.replace(tzinfo=datetime.UTC)
            return (aware - _EPOCH).total_seconds()
        case datetime.date():
            return (value - _EPOCH.date()).total_seconds()
        case datetime.time():
            return _number(datetime.datetime.combine(_EPOCH, value))
        case datetime.timedelta():
            return value.total_seconds()
    return float(value)


def _labels(values: np.ndarray) -> np.ndarray:
    """A column of text. A code is the same whether it was read as 7 or as 7.0."""
    labels = [
        str(int(value) if isinstance(value, float) and value.is_integer() else value)
        for value in values.tolist()
    ]
    return np.array(labels, object)[:, None]


def _categories(name: str, values: np.ndarray) -> list[str]:
    labels = _labels(values)
    known = OneHotEncoder().fit(labels).categories_[0]
    if len(known) <= MOST_CATEGORIES:
        return known.tolist()
    encoder = OneHotEncoder(min_frequency=2, max_categories=MOST_CATEGORIES + 1)
    common = set(known) - set(encoder.fit(labels).infrequent_categories_[0])
    warnings.warn(
        f"Column {name!r} has {len(known):,} different values. Only the "
        f"{len(common)} commonest of those that repeat are used. If it holds dates or "
        "numbers, convert it. Otherwise, consider scikit-learn's TargetEncoder.",
        stacklevel=2,
    )
    return sorted(common)


def _encoded(column: Column, values: np.ndarray, blank: np.ndarray) -> np.ndarray:
    if "categories" in column:
        table = np.zeros((len(blank), len(column["categories"])))
        if len(values) and column["categories"]:
            encoder = OneHotEncoder(
                categories=[column["categories"]],
                handle_unknown="ignore",
                sparse_output=False,
            )
            table[~blank] = encoder.fit_transform(_labels(values))
    else:
        if column["kind"] == "numerals":
            # Text like "5+" among "1" to "4" is an unseen category, so it says nothing.
            values, blank = _without(
                values, blank, [not _is_numeral(v) for v in values]
            )
        elif len(values):
            _require_kind(column["kind"], _kind(values))
        table = np.full((len(blank), 1), np.nan)
        table[~blank, 0] = _numbers(values)
        table = SimpleImputer().fit([[column["fill"]]]).transform(table)
    return np.column_stack([table, blank]) if column["flags_blanks"] else table


def _require_kind(fitted: str, found: str) -> None:
    found = {"categories": "text", "numerals": "numbers"}.get(found, found)
    if found != fitted:
        raise ValueError(f"it held {fitted} in fit, and now holds {found}.")
