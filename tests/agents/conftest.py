import pytest

from harness import World
from harness.model import MockModel


@pytest.fixture
def world(tmp_path):
    with MockModel() as model:
        yield World(tmp_path, model)
