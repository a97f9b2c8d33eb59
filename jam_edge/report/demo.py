"""The demo's trials, as a table and as a report."""

from collections.abc import Sequence

from ..workflows.demo import Trial
from .parts import Badge, Report, Row, Section, Table
from .wording import VERDICT_COLUMNS, VERDICT_NUMBERS, quantity, rate, verdict_cells

_RADIOS = {
    "sim": "The radio is a simulated bench: no hardware took part.",
    "emulated": "The radio is the PYNQ driver on an emulated board: no hardware took part.",
}


def demo_summary(trials: Sequence[Trial]) -> str:
    """The score."""
    return f"{sum(trial.correct for trial in trials)} of {len(trials)} captures named correctly"


def demo_table(trials: Sequence[Trial]) -> Table:
    """What was played, beside what was heard."""
    rows: list[Row] = [
        (trial.played or "nothing", _badge(trial), *verdict_cells(trial.verdict)) for trial in trials
    ]
    return Table(("Played", "Label", *VERDICT_COLUMNS), rows, VERDICT_NUMBERS)


def demo_report(trials: Sequence[Trial], radio: str, seed: int) -> Report:
    """The table, then the spectrum and waterfall of every capture."""
    from .cards import verdict_card  # matplotlib is slow to import, and a table does without

    first = trials[0].capture
    cards = [
        verdict_card(f"Played {trial.played or 'nothing'}", _badge(trial), trial.capture, trial.verdict)
        for trial in trials
    ]
    return Report(
        demo_summary(trials),
        "Each test waveform went from the DAC, through a cable, to the ADC, and an int8 network named it "
        f"from the capture alone. {_RADIOS.get(radio, '')}",
        {
            "Radio": radio,
            "Sample rate": rate(first.sample_rate),
            "Each capture": f"{first.samples:,} samples, {quantity(first.duration, 's')}",
            "Seed": str(seed),
        },
        [
            Section(
                "Verdicts",
                "JNR is interference over all the noise in the band. Frequencies are from its centre.",
                demo_table(trials),
            ),
            Section("Spectra and waterfalls", "The first channel of each capture.", cards=cards),
        ],
    )


def _badge(trial: Trial) -> Badge:
    label = trial.verdict.label
    return Badge(label, "good") if trial.correct else Badge(f"{label} (wrong)", "bad")
