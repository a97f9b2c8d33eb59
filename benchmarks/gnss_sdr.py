"""Runs GNSS-SDR's input filters on a file. It reads and writes local files only."""

import subprocess
from pathlib import Path

FILTERS = {"notch": "Notch_Filter", "pulse blanker": "Pulse_Blanking_Filter"}

# One channel, at a low rate, searching little: nearly all of the time is the filter's.
_CONFIGURATION = """[GNSS-SDR]
GNSS-SDR.internal_fs_sps=1250000
SignalSource.implementation=File_Signal_Source
SignalSource.filename={source}
SignalSource.item_type=byte
SignalSource.sampling_frequency={rate}
SignalConditioner.implementation=Signal_Conditioner
DataTypeAdapter.implementation=Ibyte_To_Complex
InputFilter.implementation={implementation}
InputFilter.segments_est=100
InputFilter.dump=true
InputFilter.dump_filename={output}
Resampler.implementation=Direct_Resampler
Resampler.item_type=gr_complex
Resampler.sample_freq_in={rate}
Resampler.sample_freq_out=1250000
Channels_1C.count=1
Channels.in_acquisition=1
Acquisition_1C.implementation=GPS_L1_CA_PCPS_Acquisition
Acquisition_1C.doppler_max=250
Acquisition_1C.doppler_step=500
Acquisition_1C.threshold=1e9
Tracking_1C.implementation=GPS_L1_CA_DLL_PLL_Tracking
TelemetryDecoder_1C.implementation=GPS_L1_CA_Telemetry_Decoder
Observables.implementation=Hybrid_Observables
PVT.implementation=RTKLIB_PVT
PVT.output_enabled=false
PVT.flag_rtcm_server=false
"""


def run_filter(name: str, source: Path, sample_rate: float, folder: Path) -> Path:
    """Filter a ci8 file, and return the path of the cf32 result. GNSS-SDR skips the last 0.1 s."""
    output, configuration = folder / "filtered.cf32", folder / "filter.conf"
    configuration.write_text(
        _CONFIGURATION.format(
            source=source, rate=round(sample_rate), implementation=FILTERS[name], output=output
        )
    )
    command = ["gnss-sdr", f"--config_file={configuration}", f"--log_dir={folder}", "--keyboard=false"]
    subprocess.run(
        command, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, check=True, timeout=300
    )
    return output
