"""Under a simulated sky: satellites lost, the jammer located and nulled, satellites back."""

from dataclasses import asdict, dataclass
from typing import Any

from ..array.calibrating import calibrate
from ..gnss.acquisition import Satellite, acquire_gps
from ..radio.opening import open_radio
from ..radio.protocol import Radio
from ..recognition.events import Classifies
from ..signals.gps import CODE_PERIOD
from ..signals.scenario import Bearing, Mismatch, Scenario, SkySatellite
from ..signals.waveforms import waveform
from .nulling import Beamformer, Nulling, examine

JAMMER: Bearing = (125.0, 20.0)
ZENITH: Bearing = (0.0, 90.0)
_SATELLITES = (
    SkySatellite(3, (20, 80), 51, 1200, 5000),
    SkySatellite(8, (340, 60), 50, -2600, 91000),
    SkySatellite(14, (45, 65), 49, 3100, 40200),
    SkySatellite(19, (280, 58), 49, -900, 130500),
    SkySatellite(22, (215, 75), 51, 400, 66000),
    SkySatellite(27, (315, 72), 50, -3800, 17300),
)


@dataclass(frozen=True)
class Story:
    """The satellites under a quiet sky, and what became of them."""

    quiet: list[Satellite]
    nulling: Nulling

    def as_dict(self) -> dict[str, Any]:
        """The findings, ready for JSON."""
        return {"quiet_satellites": [asdict(s) for s in self.quiet]} | self.nulling.as_dict()


def obstacle(radio: Radio, radio_name: str) -> str | None:
    """Why the story cannot be told on a radio, if it cannot."""
    if not radio.coherent:
        return "This radio's channels are not sampled together, so they cannot steer a null"
    if (seconds := radio.max_capture / radio.sample_rate) < CODE_PERIOD:
        return f"This radio captures {1e6 * seconds:.0f} µs, and GPS needs {1e3 * CODE_PERIOD:g} ms"
    return "Satellites are simulated only in software" if radio_name.startswith("board") else None


def tell_story(radio_name: str, classifier: Classifies, seed: int = 0) -> Story:
    """Calibrate a mismatched array through a splitter, then sweep a jammer over its satellites."""
    sky = Scenario(mismatch=Mismatch(seed=seed), source=JAMMER, satellites=_SATELLITES)
    with open_radio(radio_name, seed=seed, scenario=sky.splitter()) as radio:
        rate = radio.sample_rate
        radio.play(waveform("band_noise", rate, seed, frequency=0, bandwidth=rate / 4))
        calibration = calibrate(radio.capture(32768).raw, rate)
    with open_radio(radio_name, seed=seed, scenario=sky) as radio:
        quiet = acquire_gps(radio.capture(radio.max_capture).raw, rate)
        radio.play(waveform("chirp", rate, seed, frequency=0, bandwidth=12e6, period=10e-6))
        jammed = radio.capture(radio.max_capture)
    return Story(quiet, examine(jammed, Beamformer(sky.array, ZENITH, calibration=calibration), classifier))
