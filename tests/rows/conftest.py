import pytest
from harness import Database


@pytest.fixture(scope="session")
def database():
    return Database()
