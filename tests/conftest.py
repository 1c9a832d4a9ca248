import os

import pytest
from hypothesis import HealthCheck, settings

from workbench.translations import use_language

# Set before Qt is imported. A desktop's own choice would open real windows.
os.environ["WORKBENCH_LANGUAGE"] = "en"
os.environ["QT_QPA_PLATFORM"] = os.environ.get("WORKBENCH_TEST_PLATFORM", "offscreen")
# As the command does, before NumPy is imported.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.too_slow, HealthCheck.function_scoped_fixture],
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def own_user_folders(tmp_path_factory, monkeypatch):
    """Keep tests out of the user's preferences, autosaves and logs. Compiled kernels stay shared."""
    home = tmp_path_factory.mktemp("user")
    for name in ("XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME"):
        monkeypatch.setenv(name, str(home / name.lower()))


@pytest.fixture(autouse=True)
def back_to_english():
    yield
    use_language("en")


@pytest.fixture
def chinese():
    use_language("zh_CN")
