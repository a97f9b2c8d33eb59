"""The demo's trials, as a table and as a report."""

from collections.abc import Sequence

from ..workflows.demo import Trial
from ..workflows.story import JAMMER, Story
from .nulling import nulling_sections
from .parts import Badge, Report, Row, Section, Table
from .wording import VERDICT_COLUMNS, VERDICT_NUMBERS, count, quantity, rate, verdict_cells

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


def story_table(story: Story) -> Table:
    """The story, a step to a row."""
    nulling = story.nulling
    lost, back = (count(len(view.satellites or ()), "satellite") for view in (nulling.before, nulling.after))
    verdict = nulling.before.verdict
    places = [f"azimuth {d.azimuth:.1f}°, elevation {d.elevation:.1f}°" for d in nulling.directions or ()]
    rows: list[Row] = [
        ("Quiet sky", count(len(story.quiet), "satellite")),
        ("Jammer on", lost),
        ("Named", f"{verdict.label}, JNR {verdict.jnr_db or 0:.1f} dB" if verdict else "–"),
        ("Located", f"{'; '.join(places) or 'nowhere'} (it is at {JAMMER[0]:g}°, {JAMMER[1]:g}°)"),
        ("Null steered", f"power lowered by {nulling.suppression_db:.1f} dB"),
        ("Won back", back),
    ]
    return Table(("Step", "Result"), rows)


def demo_report(trials: Sequence[Trial], story: Story | None, radio: str, seed: int) -> Report:
    """The story, then the verdicts, then the spectrum and waterfall of every capture."""
    from .cards import verdict_card  # matplotlib is slow to import, and a table does without

    first = trials[0].capture
    cards = [
        verdict_card(f"Played {trial.played or 'nothing'}", _badge(trial), trial.capture, trial.verdict)
        for trial in trials
    ]
    title, told = demo_summary(trials), []
    if story:
        title += f", and {count(len(story.nulling.after.satellites or ()), 'satellite')} won back"
        text = (
            "Four mismatched antennas under a simulated sky. The DAC's chirp arrives from near the horizon."
        )
        told = [
            Section("Satellites lost and won back", text, story_table(story)),
            *nulling_sections(story.nulling),
        ]
    return Report(
        title,
        "Each test waveform went from the DAC, through a cable, to the ADC, and an int8 network named it "
        f"from the capture alone. {_RADIOS.get(radio.partition(':')[0], '')}",
        {
            "Radio": radio,
            "Sample rate": rate(first.sample_rate),
            "Each capture": f"{first.samples:,} samples, {quantity(first.duration, 's')}",
            "Seed": str(seed),
        },
        [
            *told,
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
