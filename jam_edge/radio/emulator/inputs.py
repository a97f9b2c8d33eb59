"""What a tile's offset and an input's faults do to its channel of the bench."""

from dataclasses import replace

from ...signals.bench import Channel
from .faults import Faults

_SPUR = (0.137, 0.0)  # cycles a sample, and dB over the noise
_OVERDRIVE_DB = 40.0


def disturbed(channel: Channel, port: str, faults: Faults, delay: float, phase: float) -> Channel:
    """Return ``channel``, later by ``delay`` seconds and turned by ``phase`` degrees, with its faults."""
    receiver = channel.receiver
    if faults.has("spur", port):
        receiver = replace(receiver, spurs=(*receiver.spurs, _SPUR))
    gain_db = _OVERDRIVE_DB * faults.has("clipping", port) - 200 * faults.has("unplugged", port)
    phase += 180 * faults.has("inverted", port)
    return Channel(channel.gain_db + gain_db, channel.delay + delay, receiver, channel.phase + phase)
