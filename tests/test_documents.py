import json

import pytest

from workbench.documents import Format


@pytest.mark.parametrize("length", [0, 999, 1000, 1001, 2000, 2500])
def test_a_long_column_stands_on_one_line_and_is_read_back_exactly(length):
    column = [[index, index / 7, f"], {index}", [index]][index % 4] for index in range(length)]
    text = Format("model", 1).text({"column": column})
    assert f'  "column": {json.dumps(column)}' in text.splitlines()
    assert repr(Format("model", 1).parse(text, "text")) == repr({"column": column})
