import pytest

import pgdsl


@pytest.fixture(scope="session")
def models():
    names = [name + size for name in ("german", "dutch", "english") for size in ("", "-core")]
    return {name: pgdsl.load(name) for name in names}


@pytest.fixture(scope="session")
def german(models):
    return models["german-core"]
