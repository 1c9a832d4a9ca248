"""Seeded synthetic tables for timing tree learners. The target is always `y`."""

import numpy as np
import pandas as pd


def _classes(rng, score, count, noise=0.1):
    codes = np.searchsorted(np.quantile(score, np.arange(1, count) / count), score)
    flipped = rng.random(len(codes)) < noise
    codes[flipped] = rng.integers(0, count, flipped.sum())
    return pd.Categorical.from_codes(codes, [f"c{number:02d}" for number in range(count)])


def _nominal(codes, levels):
    return pd.Categorical.from_codes(codes, [f"v{number:04d}" for number in range(levels)])


def _measurements(rng, rows, columns):
    x = rng.normal(size=(rows, columns)).round(5)
    score = x[:, :8] @ rng.normal(size=8) + 2 * x[:, 0] * x[:, 1] + 2 * np.sin(2 * x[:, 2])
    return pd.DataFrame(x).add_prefix("x"), score


def numeric(rng, rows):
    """20 continuous fields with many distinct values, two classes."""
    table, score = _measurements(rng, rows, 20)
    return table.assign(y=_classes(rng, score, 2))


def wide(rng, rows):
    """500 continuous fields, nearly all noise, three classes."""
    table, score = _measurements(rng, rows, 500)
    return table.assign(y=_classes(rng, score, 3))


def regression(rng, rows):
    """20 continuous fields, a continuous target."""
    table, score = _measurements(rng, rows, 20)
    return table.assign(y=(score + rng.normal(size=rows)).round(4))


def customers(rng, rows):
    """A business table: money, small integers and categories, two classes."""
    salary = rng.uniform(20e3, 150e3, rows).round()
    commission = np.where(salary < 75e3, rng.uniform(10e3, 75e3, rows), 0).round()
    age, years = rng.integers(20, 81, rows), rng.integers(1, 31, rows)
    education, car, region = (rng.integers(0, levels, rows) for levels in (5, 20, 9))
    house = (rng.uniform(50e3, 150e3, rows) * (region + 1)).round()
    loan = rng.uniform(0, 500e3, rows).round()
    equity = 0.1 * house * np.maximum(years - 20, 0)
    score = 0.67 * (salary + commission) - 5e3 * education - 0.2 * loan + 0.05 * equity + 2e4 * (age > 55)
    columns = {"salary": salary, "commission": commission, "age": age, "education": _nominal(education, 5)}
    columns |= {"car": _nominal(car, 20), "region": _nominal(region, 9), "house": house, "years": years}
    return pd.DataFrame(columns).assign(loan=loan, y=_classes(rng, score, 2))


def survey(rng, rows):
    """20 categories and 10 rating scales, 5% of the cells missing, five classes."""
    score, columns = np.zeros(rows), {}
    for number in range(30):
        is_nominal = number < 20
        levels = 2 + number % 6 if is_nominal else 10
        codes, missing = rng.integers(0, levels, rows), rng.random(rows) < 0.05
        if number % 4 == 0:
            score += rng.normal(size=levels)[codes] if is_nominal else codes / 3
        columns[f"q{number}"] = (
            _nominal(np.where(missing, -1, codes), levels) if is_nominal else np.where(missing, np.nan, codes)
        )
    return pd.DataFrame(columns).assign(y=_classes(rng, score, 5))


def many_classes(rng, rows):
    """12 continuous fields, 20 classes."""
    table, score = _measurements(rng, rows, 12)
    return table.assign(y=_classes(rng, score, 20))


def categories(rng, rows, levels=200):
    """Three fields of hundreds of unevenly common categories beside 8 continuous ones, two classes."""
    table, score = _measurements(rng, rows, 8)
    for number in range(3):
        codes = (levels * rng.random(rows) ** 2).astype(int)
        table[f"n{number}"] = _nominal(codes, levels)
        score = score + number * rng.normal(size=levels)[codes]
    return table.assign(y=_classes(rng, score, 2))


def skewed(rng, rows):
    """15 long-tailed amounts with many ties and a tenth of them missing, three classes."""
    table, score = _measurements(rng, rows, 15)
    amounts = np.exp(2 * table).round(1).mask(rng.random(table.shape) < 0.1)
    return amounts.assign(y=_classes(rng, score, 3))


def rare(rng, rows):
    """20 continuous fields, and a class of about one record in a hundred."""
    table, score = _measurements(rng, rows, 20)
    score = score + rng.normal(size=rows)
    return table.assign(y=pd.Categorical(np.where(score > np.quantile(score, 0.99), "yes", "no")))


def ordered(rng, rows):
    """As `numeric`, but the records are sorted by class and by the first field."""
    return numeric(rng, rows).sort_values(["y", "x0"], ignore_index=True)


def flags(rng, rows):
    """60 fields of 0 or 1, most of them seldom 1, two classes."""
    table = pd.DataFrame(rng.random((rows, 60)) < rng.uniform(0.02, 0.5, 60), dtype=int).add_prefix("f")
    score = (
        table.iloc[:, :20] @ rng.normal(size=20) + 2 * table["f0"] * table["f1"] + rng.normal(size=rows) / 4
    )
    return table.assign(y=_classes(rng, score.to_numpy(), 2))


def texts(rng, rows):
    """As `categories` with 50 levels, but held as plain strings, and 5% of all cells missing."""
    table = categories(rng, rows, 50)
    inputs = table.drop(columns="y").astype(dict.fromkeys(["n0", "n1", "n2"], "str"))
    return inputs.mask(rng.random(inputs.shape) < 0.05).assign(y=table["y"])


def narrow(rng, rows):
    """Four continuous fields that never repeat a value, and three classes with little noise."""
    x = rng.normal(size=(rows, 4))
    return pd.DataFrame(x).add_prefix("x").assign(y=_classes(rng, x[:, 0] * x[:, 1] + x[:, 2], 3, 0.01))


def zeros(rng, rows):
    """20 amounts that are zero for most records, as purchases are, two classes."""
    table, _score = _measurements(rng, rows, 20)
    amounts = np.exp(table + 3).round(2) * (rng.random(table.shape) < rng.uniform(0.03, 0.4, 20))
    return amounts.assign(y=_classes(rng, np.log1p(amounts.to_numpy()) @ rng.normal(size=20), 2))


def one_hot(rng, rows):
    """As `categories` with 25 levels, but each level is a field of 0 or 1."""
    table = categories(rng, rows, 25)
    return pd.get_dummies(table.drop(columns="y"), dtype=int).assign(y=table["y"])


def nominal(rng, rows):
    """Twelve fields of 3 to 14 categories and nothing else, three classes."""
    codes = {levels: rng.integers(0, levels, rows) for levels in range(3, 15)}
    score = sum(rng.normal(size=levels)[codes[levels]] for levels in range(3, 9)) + rng.normal(size=rows) / 10
    columns = {f"n{levels}": _nominal(codes[levels], levels) for levels in codes}
    return pd.DataFrame(columns).assign(y=_classes(rng, score, 3))


SHAPES = {
    shape.__name__: shape
    for shape in (
        numeric,
        wide,
        regression,
        customers,
        survey,
        many_classes,
        categories,
        skewed,
        rare,
        ordered,
        flags,
        texts,
        narrow,
        zeros,
        one_hot,
        nominal,
    )
}
