"""The functions that the expression editor lists. DuckDB has many more."""

from workbench.language import N_

FUNCTIONS: dict[str, tuple[tuple[str, str], ...]] = {
    N_("Conditions"): (
        ("CASE WHEN x > 0 THEN 'yes' ELSE 'no' END", N_("One value or another")),
        ("x BETWEEN 1 AND 9", N_("Within a range, ends included")),
        ("x IN ('a', 'b')", N_("One of several values")),
        ("NOT (x)", N_("The opposite")),
    ),
    N_("Missing Values"): (
        ("x IS NULL", N_("Is missing")),
        ("x IS NOT NULL", N_("Is not missing")),
        ("coalesce(x, 0)", N_("The first that is not missing")),
        ("nullif(x, 0)", N_("Missing where the two are equal")),
        ("try(x)", N_("Missing where it would fail")),
    ),
    N_("Numbers"): (
        ("abs(x)", N_("Without its sign")),
        ("round(x, 2)", N_("Rounded to so many decimals")),
        ("floor(x)", N_("Rounded down")),
        ("ceil(x)", N_("Rounded up")),
        ("sqrt(x)", N_("Square root")),
        ("pow(x, 2)", N_("Raised to a power")),
        ("ln(x)", N_("Natural logarithm")),
        ("log10(x)", N_("Logarithm to base 10")),
        ("exp(x)", N_("e to this power")),
        ("least(x, 0)", N_("The least of several")),
        ("greatest(x, 0)", N_("The greatest of several")),
    ),
    N_("Text"): (
        ("trim(x)", N_("Without spaces at the ends")),
        ("lower(x)", N_("In small letters")),
        ("upper(x)", N_("In capitals")),
        ("length(x)", N_("Number of characters")),
        ("left(x, 3)", N_("The first characters")),
        ("right(x, 3)", N_("The last characters")),
        ("substring(x, 2, 3)", N_("From a position, so many characters")),
        ("replace(x, 'old', 'new')", N_("With one text for another")),
        ("contains(x, 'text')", N_("Whether it holds a text")),
        ("split_part(x, '-', 1)", N_("One of the parts between separators")),
        ("concat(x, 'text')", N_("Joined together")),
        ("regexp_extract(x, '[0-9]+')", N_("The part that matches a pattern")),
    ),
    N_("Dates"): (
        ("year(x)", N_("The year")),
        ("month(x)", N_("The month, from 1 to 12")),
        ("day(x)", N_("The day of the month")),
        ("isodow(x)", N_("The day of the week; Monday is 1")),
        ("x + INTERVAL (7) DAY", N_("So many days later")),
        ("date_diff('day', x, DATE '2025-01-01')", N_("Days from one date to another")),
        ("date_sub('year', x, DATE '2025-01-01')", N_("Whole years from one date to another")),
    ),
    N_("Conversion"): (
        ("TRY_CAST(x AS DOUBLE)", N_("As a number, or missing")),
        ("TRY_CAST(x AS BIGINT)", N_("As a whole number, or missing")),
        ("TRY_CAST(x AS DATE)", N_("As a date, or missing")),
        ("CAST(x AS VARCHAR)", N_("As text")),
    ),
}
"""By group: a pattern in which x stands for the field, and what it gives."""
