import pytest
from treebanks import generate_parallel

from phrasewright.deep.settings import DeepSettings
from phrasewright.deep.training import train_generator


@pytest.fixture(scope="session")
def spanish():
    """Return a generator trained on the toy Spanish treebank."""
    return train_generator([sentence.nodes for sentence in generate_parallel(300)[1]], DeepSettings())
