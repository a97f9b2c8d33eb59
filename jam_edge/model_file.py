"""A model is one ONNX file, whose metadata holds our settings as versioned JSON, and a checksum."""

import json
from collections.abc import Mapping
from hashlib import sha256
from pathlib import Path
from typing import Any

import onnxruntime

from .errors import JamEdgeError
from .files import PathLike

SHIPPED = Path(__file__).parent / "models"
FORMAT_VERSION = 1
MAX_BYTES = 256 * 2**20

_KEY = "jam_edge"
_CHECKSUM = "jam_edge.sha256"  # of the whole file, with zeros in its own place
_BLANK = "0" * 64


def read_model(path: PathLike) -> bytes:
    """Return a model file's bytes."""
    try:
        if Path(path).stat().st_size > MAX_BYTES:
            raise JamEdgeError(f"{path} is too large for a model: the limit is {MAX_BYTES >> 20} MiB.")
        with Path(path).open("rb") as file:
            return file.read(MAX_BYTES)  # a device has no size, and may have no end
    except OSError as error:
        raise JamEdgeError(f"Cannot read the model {path}: {error.strerror}.") from error


def open_session(model: bytes, kind: str, name: str) -> tuple[Any, dict[str, Any]]:
    """Return a single-threaded onnxruntime session and the model's settings. Errors call it ``name``."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 4
    # Without this, 8-bit products saturate on x86 processors that lack VNNI.
    options.add_session_config_entry("session.x64quantprecision", "1")
    try:
        session = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
        metadata = session.get_modelmeta().custom_metadata_map
        settings = json.loads(metadata[_KEY])
        version, found = settings["version"], settings.get("kind")
    except Exception as error:  # onnxruntime's errors have no common base
        raise JamEdgeError(f"{name} is damaged, or is not a jam_edge model.") from error
    if type(version) is not int or version < 1:
        raise JamEdgeError(f"{name} is damaged: its version is {version!r:.60}.")
    if version > FORMAT_VERSION:
        raise JamEdgeError(f"{name} was written by a newer jam_edge: upgrade to read it.")
    # Changed weights still run, and would give wrong verdicts without a sign.
    stated = metadata.get(_CHECKSUM, "")
    if sha256(_swap(model, stated, _BLANK)).hexdigest() != stated:
        raise JamEdgeError(
            f"{name} is damaged, or was edited: its checksum is wrong, so copy or make it again."
        )
    if found != kind:
        raise JamEdgeError(f"{name} is a {found!s:.60} model, but a {kind} model is needed.")
    return session, settings


def with_settings(model: bytes, kind: str, settings: Mapping[str, Any]) -> bytes:
    """Return the model with these settings in its metadata."""
    import onnx  # slow to import, and only needed to write

    proto = onnx.load_from_string(model)
    text = json.dumps({**settings, "version": FORMAT_VERSION, "kind": kind}, allow_nan=False)
    onnx.helper.set_model_props(proto, {_KEY: text, _CHECKSUM: _BLANK})
    blank = bytes(proto.SerializeToString())
    return _swap(blank, _BLANK, sha256(blank).hexdigest())


def _swap(model: bytes, old: str, new: str) -> bytes:
    """Replace the last ``old``, which is the checksum: the metadata follows the graph."""
    return new.encode().join(model.rsplit(old.encode(), 1)) if old else model
