"""The pretrained sentence encoder under the abuse classifier. It runs on this machine, and is fetched only once."""

import hashlib
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from consensus_grading.errors import GradingError
from consensus_grading.translation import gettext as _

MODEL = "Xenova/all-MiniLM-L6-v2"
REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
# The classifier was trained on exactly these files.
FILES = {
    "tokenizer.json": "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
    "onnx/model_quantized.onnx": "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
}
MAX_TOKENS = 96


class ModelUnavailable(GradingError):
    pass


def model_files(folder: Path | None = None, *, download: bool = True) -> list[Path]:
    """From `folder`, or else from the hub's cache on this machine, which is filled if `download` allows."""
    paths = [folder / name if folder else _from_hub(name, download) for name in FILES]
    for path, digest in zip(paths, FILES.values(), strict=True):
        if not path.is_file() or hashlib.sha256(path.read_bytes()).hexdigest() != digest:
            message = _(
                "The model that screens comments cannot be loaded: %(path)s is missing or is not from %(model)s."
            )
            raise ModelUnavailable(message % {"path": path, "model": MODEL})
    return paths


def _from_hub(name: str, download: bool) -> Path:
    from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url, try_to_load_from_cache

    try:
        if download and not try_to_load_from_cache(MODEL, name, revision=REVISION):
            # Without a network this fails at once, where a download would keep trying for half a minute.
            get_hf_file_metadata(hf_hub_url(MODEL, name, revision=REVISION))
        # With a commit as the revision, a file that is in the cache costs no request.
        return Path(hf_hub_download(MODEL, name, revision=REVISION, local_files_only=not download))
    except Exception as error:  # The hub's client lets the errors of its HTTP library through.
        message = _(
            "The model that screens comments (%(model)s) is not on this machine and could not be downloaded. "
            "Run “consensus-grading fetch-model FOLDER” where there is a network, and name that folder."
        )
        raise ModelUnavailable(message % {"model": MODEL}) from error


class Encoder:
    def __init__(self, tokenizer: Path, network: Path) -> None:
        import onnxruntime
        from tokenizers import Tokenizer

        self._tokenizer = Tokenizer.from_file(str(tokenizer))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(MAX_TOKENS)
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        # Workers share the cores between them, and a process with no threads of its own is safe to fork.
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(network, options, providers=["CPUExecutionProvider"])

    def unit_vector(self, sentence: str) -> NDArray[np.float32]:
        """One at a time: the network quantises a batch as a whole, so its neighbours would change a sentence."""
        ids = np.array([self._tokenizer.encode(sentence).ids], np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        vector: NDArray[np.float32] = self._session.run(None, inputs)[0][0].sum(axis=0)
        return vector / np.linalg.norm(vector)


_loaded: dict[Path | None, Encoder] = {}


def load_encoder(folder: Path | None = None, *, download: bool = True) -> Encoder:
    if folder not in _loaded:
        _loaded[folder] = Encoder(*model_files(folder, download=download))
    return _loaded[folder]
