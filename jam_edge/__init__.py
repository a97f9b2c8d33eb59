"""Name, locate and remove interference to GNSS and satellite receivers.

Names are imported on first use, so that the command line starts at once.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .array.calibrating import calibrate as calibrate
    from .array.calibration import Calibration as Calibration
    from .array.combining import combine as combine
    from .array.directions import find_directions as find_directions
    from .array.geometry import Array as Array
    from .array.weights import null_weights as null_weights
    from .dsp.spectrum import psd as psd
    from .errors import JamEdgeError as JamEdgeError
    from .excision.stream import Exciser as Exciser
    from .excision.stream import excise as excise
    from .gnss.acquisition import Satellite as Satellite
    from .gnss.acquisition import acquire_gps as acquire_gps
    from .live import LiveView as LiveView
    from .radio.opening import on_board as on_board
    from .radio.opening import open_radio as open_radio
    from .radio.protocol import Radio as Radio
    from .recognition.classifier import Classifier as Classifier
    from .recognition.verdict import Verdict as Verdict
    from .recordings.reading import read as read
    from .recordings.recording import Recording as Recording
    from .signals.waveforms import waveform as waveform

_HOMES = {
    "Array": "array.geometry",
    "Calibration": "array.calibration",
    "Classifier": "recognition.classifier",
    "Exciser": "excision.stream",
    "JamEdgeError": "errors",
    "LiveView": "live",
    "Radio": "radio.protocol",
    "Recording": "recordings.recording",
    "Satellite": "gnss.acquisition",
    "Verdict": "recognition.verdict",
    "acquire_gps": "gnss.acquisition",
    "excise": "excision.stream",
    "calibrate": "array.calibrating",
    "combine": "array.combining",
    "find_directions": "array.directions",
    "null_weights": "array.weights",
    "on_board": "radio.opening",
    "open_radio": "radio.opening",
    "psd": "dsp.spectrum",
    "read": "recordings.reading",
    "waveform": "signals.waveforms",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'jam_edge' has no attribute {name!r}")
    globals()[name] = getattr(import_module(f".{_HOMES[name]}", __name__), name)
    return globals()[name]


def __dir__() -> list[str]:
    return __all__
