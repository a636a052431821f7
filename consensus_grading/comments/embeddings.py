"""Pretrained word vectors: the bundled ones, a model from a hub or a folder, or a word2vec file."""

import hashlib
import mmap
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from importlib.metadata import distribution
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from consensus_grading.consensus.arrays import Floats
from consensus_grading.errors import InputError
from consensus_grading.translation import gettext as _

MAX_WORDS = 400_000  # of a word2vec file, which lists the most frequent words first
_TOKEN_TABLES = ("word_embeddings.weight", "embed_tokens.weight", "embedding.weight", "embeddings")


class Embeddings(ABC):
    def __init__(self, *files: Path) -> None:
        self.files = files

    @cached_property
    def digest(self) -> bytes:
        digests = []
        for path in self.files:
            with path.open("rb") as file:
                digests.append(hashlib.file_digest(file, "sha256").digest())
        return b"".join(digests)

    def unit_vectors(self, terms: Sequence[str]) -> Floats:
        """One row for each word or phrase: the direction of the mean of its pieces, or zeros if it has none."""
        from scipy import sparse  # Slow to import, and neither pages nor grading need it.

        rows = self._rows(terms)
        used, columns = np.unique(np.fromiter(chain.from_iterable(rows), np.intp), return_inverse=True)
        starts = np.cumsum([0, *map(len, rows)])
        pieces = sparse.csr_array((np.ones(len(columns)), columns, starts), (len(terms), len(used)))
        vectors: Floats = pieces @ self._table[used]
        lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))[:, None]
        vectors /= np.where(lengths > 0, lengths, 1)
        return vectors

    @property
    @abstractmethod
    def _table(self) -> NDArray[Any]: ...

    @abstractmethod
    def _rows(self, terms: Sequence[str]) -> list[list[int]]: ...


class TokenTable(Embeddings):
    """A model's input embeddings with its tokenizer, which has pieces for any word."""

    @cached_property
    def _tokenizer(self) -> Any:
        from tokenizers import Tokenizer

        tokenizer = Tokenizer.from_file(str(self.files[0]))
        tokenizer.no_padding()
        return tokenizer

    @cached_property
    def _table(self) -> NDArray[Any]:
        from safetensors import safe_open

        with safe_open(self.files[1], framework="numpy") as file:
            names = [name for name in sorted(file.keys()) if name.endswith(_TOKEN_TABLES)]
            if not names:
                raise InputError(_("%(path)s holds no table of word embeddings.") % {"path": self.files[1]})
            return np.asarray(file.get_tensor(names[0]), np.float32)

    def _rows(self, terms: Sequence[str]) -> list[list[int]]:
        return [self._tokenizer.encode(term, add_special_tokens=False).ids for term in terms]


class Word2Vec(Embeddings):
    """The word2vec format: binary if the name ends in .bin, and otherwise text."""

    @cached_property
    def _contents(self) -> tuple[dict[str, int], NDArray[np.float32]]:
        path = self.files[0]
        index: dict[str, int] = {}
        try:
            with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
                count, width = map(int, data.readline().split())
                if not 0 < count * width < len(data):
                    raise ValueError("the header does not fit the file")
                table = np.empty((min(count, MAX_WORDS), width), np.float32)
                entries = (_binary_entries if path.suffix.lower() == ".bin" else _text_entries)(data, width)
                for row, (spelling, vector) in zip(range(len(table)), entries, strict=False):
                    table[row] = vector
                    word = spelling.decode(errors="replace").strip()
                    if word.islower() or word.lower() not in index:
                        index[word.lower()] = row
        except ValueError as error:
            raise InputError(_("%(path)s is not a complete word2vec file.") % {"path": path}) from error
        return index, np.nan_to_num(table, copy=False, posinf=0, neginf=0)

    @property
    def _table(self) -> NDArray[Any]:
        return self._contents[1]

    def _rows(self, terms: Sequence[str]) -> list[list[int]]:
        index = self._contents[0]
        words = ([whole] if (whole := term.replace(" ", "_")) in index else term.split() for term in terms)
        return [[index[word] for word in some if word in index] for some in words]


def _binary_entries(data: mmap.mmap, width: int) -> Iterator[tuple[bytes, NDArray[np.float32]]]:
    while True:
        word = data.read(max(data.find(b" ") - data.tell() + 1, 0))
        yield word, np.frombuffer(data.read(4 * width), "<f4", width)


def _text_entries(data: mmap.mmap, width: int) -> Iterator[tuple[bytes, NDArray[np.float32]]]:
    while True:
        word, *numbers = data.readline().rstrip().rsplit(b" ", width)
        yield word, np.array(numbers, np.float32).reshape(width)


@lru_cache(maxsize=2)
def load_embeddings(source: str | None = None) -> Embeddings:
    """`source` is a word2vec file, a model's folder, or its name on the Hugging Face hub. The default is offline."""
    if not source:
        # Found without importing the package, whose own loader goes to the network.
        package = Path(str(distribution("wordllama").locate_file("wordllama")))
        tokenizer = package / "tokenizers" / "l2_supercat_tokenizer_config.json"
        return TokenTable(tokenizer, package / "weights" / "l2_supercat_256.safetensors")
    path = Path(source).expanduser()
    if path.is_file():
        return Word2Vec(path)
    names = ("tokenizer.json", "model.safetensors")
    if all((path / name).is_file() for name in names):
        return TokenTable(*(path / name for name in names))
    message = _(
        "The embeddings “%(source)s” are not a word2vec file, a folder with tokenizer.json and model.safetensors, "
        "or a hub model that could be fetched."
    ) % {"source": source}
    # A mistyped path is nothing to ask a hub about.
    if source.count("/") != 1 or path.parent.exists() or path.suffix.lower() in {".bin", ".txt", ".vec"}:
        raise InputError(message)
    from huggingface_hub import hf_hub_download

    try:
        return TokenTable(*(Path(hf_hub_download(source, name)) for name in names))
    except (OSError, ValueError) as error:
        raise InputError(message) from error
