import datetime
import decimal
import io
import tracemalloc

import numpy as np
import pandas as pd
import polars as pl
import pytest

import rffedu as rff
from rffedu.estimators import RFFClassifier, RFFRegressor, RFFSampler
from rffedu.estimators.frames import encode

DAY = 86_400
SALES = """day,shop,open,staff,price,note
1970-01-02,north,true,3,1.5,
1970-01-04,south,false,,2.5,
,north,true,5,,
1970-01-09,,true,10,6.5,
"""


def fitted(frame):
    return RFFSampler(n_frequencies=1, lengthscale=1).fit(frame)


def encoded(frame, new=None):
    return encode(fitted(frame), frame if new is None else new).tolist()


def small(**options):
    return RFFRegressor(n_frequencies=64, random_state=0, **options)


@pytest.mark.parametrize(
    "read",
    [
        lambda file: pd.read_csv(file, parse_dates=["day"]),
        lambda file: pd.read_csv(file, parse_dates=["day"]).convert_dtypes(),
        lambda file: pd.read_csv(file, parse_dates=["day"]).astype(object),
        lambda file: pd.read_csv(file, parse_dates=["day"], dtype={"shop": "category"}),
        lambda file: pl.read_csv(file, try_parse_dates=True),
        lambda file: pl.read_csv(file, try_parse_dates=True).cast(
            {"shop": pl.Categorical}
        ),
    ],
    ids=["pandas", "nullable", "objects", "category", "polars", "polars category"],
)
def test_a_csv_file_is_encoded_alike_however_it_was_read(read):
    frame = read(io.StringIO(SALES))
    assert encoded(frame) == [
        [1 * DAY, 0, 1, 0, 0, 1, 3, 0, 1.5, 0, 1],
        [3 * DAY, 0, 0, 1, 0, 0, 5, 1, 2.5, 0, 1],
        [3 * DAY, 1, 1, 0, 0, 1, 5, 0, 2.5, 1, 1],
        [8 * DAY, 0, 0, 0, 1, 1, 10, 0, 6.5, 0, 1],
    ]
    # Alone, a row has columns of nothing but blanks.
    assert [encoded(frame, frame[i : i + 1])[0] for i in range(4)] == encoded(frame)


@pytest.mark.parametrize("library", [pd, pl], ids=["pandas", "polars"])
def test_text_blanks_and_numbers_all_inform_the_fit(library):
    rng = np.random.default_rng(0)
    color, size = rng.choice(["red", "green", "blue"], 400), rng.normal(size=400)
    size[rng.random(400) < 0.2] = np.nan
    y = 2 * (color == "red") + np.where(np.isnan(size), -3, np.sin(2 * size))
    frame = library.DataFrame({"color": color, "size": size})
    model = small().fit(frame[:300], y[:300])
    assert model.score(frame[300:], y[300:]) > 0.98
    names = ["color=blue", "color=green", "color=red", "size", "size is blank"]
    assert model.encoded_names_ == names
    assert model.n_features_in_ == 2 and len(model.lengthscale_) == 5
    classifier = RFFClassifier(n_frequencies=64, random_state=0)
    assert (
        classifier.fit(frame[:300], y[:300] > 0).score(frame[300:], y[300:] > 0) > 0.9
    )


def test_an_unseen_category_is_none_of_the_known_ones():
    old, new = pd.DataFrame({"a": ["x", "y"]}), pd.DataFrame({"a": ["z", "y", None]})
    assert encoded(old, new) == [[0, 0], [0, 1], [0, 0]]


def test_numbered_categories_are_matched_by_value():
    old = pd.DataFrame({"a": pd.Categorical([7, 30])})
    assert encoded(old, pd.DataFrame({"a": [30.0, np.nan]})) == [[1, 0], [0, 0]]


def test_codes_are_categories_and_stray_text_among_numerals_is_a_blank():
    assert encoded(pd.DataFrame({"zip": ["02139", "10001"]})) == [[1, 0], [0, 1]]
    old, new = pd.DataFrame({"a": ["1", "2", "4"]}), pd.DataFrame({"a": ["5+", "3"]})
    assert encoded(old, new) == [[2], [3]]


@pytest.mark.filterwarnings("ignore:X does not have valid feature names")
def test_a_frames_blanks_survive_its_conversion_to_an_array():
    frame = pd.read_csv(io.StringIO(SALES), parse_dates=["day"]).convert_dtypes()
    assert encoded(frame, frame.to_numpy()) == encoded(frame)


def test_one_long_text_does_not_widen_every_row():
    frame = pl.DataFrame({"note": ["ok"] * 5000 + ["long " * 2000]})
    tracemalloc.start()
    fitted(frame)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 5000 * 10_000


def test_a_blank_that_fit_never_saw_is_filled():
    old, new = pd.DataFrame({"a": [1, 2, 9]}), pd.DataFrame({"a": [None, 4]})
    assert encoded(old, new) == [[2], [4]]


@pytest.mark.parametrize(
    "convert",
    [
        lambda dates: dates.astype("datetime64[s]"),
        lambda dates: dates.dt.tz_localize("UTC").dt.tz_convert("Asia/Tokyo"),
        lambda dates: dates.dt.tz_localize("UTC").dt.tz_convert("EST").astype(object),
        lambda dates: dates.dt.date,
    ],
    ids=["seconds", "time zone", "objects", "dates"],
)
def test_the_unit_and_zone_of_a_date_do_not_matter(convert):
    dates = pd.Series(pd.date_range("2020-01-01", periods=200), dtype="datetime64[ns]")
    y = np.sin(np.arange(200) / 10)
    model = small().fit(pd.DataFrame({"day": dates}), y)
    assert model.score(pd.DataFrame({"day": dates}), y) > 0.999
    np.testing.assert_array_equal(
        model.predict(pd.DataFrame({"day": convert(dates)})),
        model.predict(pd.DataFrame({"day": dates})),
    )


def test_polars_and_numpy_dates_are_seconds_too():
    dates = np.array(["1970-01-02", "NaT", "1970-01-04T00:00:00.5"], "datetime64[ns]")
    expected = [[DAY, 0], [2 * DAY + 0.25, 1], [3 * DAY + 0.5, 0]]
    assert encoded(dates[:, None], dates.astype("datetime64[ms]")[:, None]) == expected
    zoned = pl.Series("a", dates).dt.replace_time_zone("UTC")
    assert encoded(zoned.dt.convert_time_zone("Asia/Tokyo").to_frame()) == expected


@pytest.mark.parametrize("library", [pd, pl], ids=["pandas", "polars"])
@pytest.mark.parametrize(
    "value, number",
    [
        (datetime.timedelta(minutes=2), 120),
        (datetime.time(1, 30), 5400),
        (decimal.Decimal("2.5"), 2.5),
        ("2.5", 2.5),
        (True, 1),
    ],
)
def test_other_kinds_of_numbers(library, value, number):
    assert encoded(library.DataFrame({"a": [value, None]})) == [
        [number, 0],
        [number, 1],
    ]


@pytest.mark.parametrize(
    "frame",
    [
        pd.DataFrame({"tags": [[1], [2, 3]]}),
        pd.DataFrame({"tags": ["a", {"b": 1}]}),
        pd.DataFrame({"tags": ["a"] * 200 + [["b"]]}),
        pd.DataFrame({"tags": [1j, 2]}),
        pd.DataFrame({"tags": [1, np.inf]}),
        pl.DataFrame({"tags": [[1], [2, 3]]}),
        pl.DataFrame({"tags": [{"a": 1}, {"a": 2}]}),
    ],
)
def test_a_column_that_cannot_be_used_is_named(frame):
    with pytest.raises(ValueError, match="Column 'tags' cannot be used"):
        small().fit(frame, np.arange(len(frame)))


@pytest.mark.parametrize("new", ["2020-01-01", 5.0])
def test_a_column_that_changed_its_kind_is_named(new):
    old = pd.DataFrame({"day": pd.date_range("2020-01-01", periods=2)})
    with pytest.raises(ValueError, match="'day'.*held dates in fit"):
        encoded(old, pd.DataFrame({"day": [new]}))


def test_thousands_of_values_keep_only_the_commonest():
    names = [f"customer {i}" for i in range(20_000)]
    frame = pd.DataFrame({"who": names + names[:500] + names[:64]})
    with pytest.warns(UserWarning, match="'who' has 20,000 different values"):
        assert fitted(frame).columns_[0]["categories"] == sorted(names[:64])
    with pytest.warns(UserWarning, match="Only the 0 commonest"):
        assert encoded(frame[:100].assign(a=1))[0] == [1]


def test_an_encoding_too_large_for_memory_is_refused():
    frame = pd.DataFrame({"a": [f"kind {i % 60}" for i in range(6000)]})
    previous = rff.set_memory_limit(0.001)
    try:
        with pytest.raises(ValueError, match="6,000 × 60.*Drop columns of text"):
            fitted(frame)
    finally:
        rff.set_memory_limit(previous)


def test_a_frame_of_numbers_fits_as_its_array_does(table):
    X, y, *_ = table
    model = small().fit(pd.DataFrame(X), y)
    np.testing.assert_array_equal(model.predict(X), small().fit(X, y).predict(X))
