"""A sweep's accuracy against JNR, as tables and as a report."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

from ..workflows.sweep import Outcome
from ..workflows.sweep_level import DIRECT_DB
from .parts import Badge, Card, Picture, Report, Row, Section, Table
from .wording import count

_Classes = dict[str, dict[float, Outcome]]


def accuracy_table(outcomes: Sequence[Outcome]) -> Table:
    """A row for each class and a column for each JNR. A dash marks a point that was not reached."""
    classes, columns = _by_class(outcomes), _by_jnr(outcomes)
    rows: list[Row] = [
        (_title(next(iter(points.values()))), *(_cell([point]) for point in points.values()))
        for points in classes.values()
    ]
    rows.append(("All", *map(_cell, columns.values())))
    rows.append(("True JNR", *map(_true_jnr, columns.values())))
    heads = [f"{jnr_db:g} dB" for jnr_db in columns]
    return Table(("Class", *heads), rows, heads)


def unreached_table(outcomes: Sequence[Outcome]) -> Table:
    """The points that have no captures, and why."""
    groups: dict[tuple[str, str], list[str]] = defaultdict(list)
    for outcome in outcomes:
        if reason := outcome.measured.unreached:
            groups[outcome.point.label, reason].append(f"{outcome.point.jnr_db:g}")
    rows = [(label, f"{', '.join(jnrs)} dB", reason) for (label, reason), jnrs in groups.items()]
    return Table(("Not reached", "JNR", "Why"), rows)


def sweep_summary(outcomes: Sequence[Outcome]) -> str:
    """The score, and the false alarms, in two sentences."""
    quiet, *played = outcomes
    captures = sum(outcome.captures for outcome in played)
    score = (
        f"Right on {_share(played):.1%} of {count(captures, 'capture')}" if captures else "Nothing was played"
    )
    return f"{score}. With the DAC off, {quiet.right} of {quiet.captures} were clean."


def sweep_report(outcomes: Sequence[Outcome], name: str, facts: Mapping[str, str]) -> Report:
    """The curves and the table, then what was not reached, and what the mistakes were."""
    method = (
        "The true JNR is the power that the DAC adds, over the noise with the DAC off. "
        f"Under {DIRECT_DB:g} dB, it is measured at a higher level and scaled. "
        "A line under -15 dB is a spur, and is called clean."
    )
    curves = Card("Accuracy against JNR", _curves(outcomes))
    sections = [Section("Accuracy", method, accuracy_table(outcomes), [curves])]
    if (unreached := unreached_table(outcomes)).rows:
        sections.append(Section("Not reached", "These points have no captures.", unreached))
    sections.append(Section("Verdicts", "What each class was called, over all JNRs.", _confusion(outcomes)))
    return Report(f"Sweep of {name}", sweep_summary(outcomes), facts, sections)


def _by_class(outcomes: Sequence[Outcome]) -> _Classes:
    classes: _Classes = defaultdict(dict)
    for outcome in outcomes:
        if outcome.point.jnr_db is not None:
            classes[outcome.point.label][outcome.point.jnr_db] = outcome
    return classes


def _by_jnr(outcomes: Sequence[Outcome]) -> dict[float, list[Outcome]]:
    rows = list(_by_class(outcomes).values())
    return {jnr_db: [row[jnr_db] for row in rows] for jnr_db in rows[0]}


def _title(outcome: Outcome) -> str:
    label = outcome.point.label
    return label if label == outcome.expected else f"{label} (as {outcome.expected})"


def _share(outcomes: Sequence[Outcome]) -> float:
    captures = sum(outcome.captures for outcome in outcomes)
    return sum(outcome.right for outcome in outcomes) / captures if captures else float("nan")


def _cell(outcomes: Sequence[Outcome]) -> str | Badge:
    if not any(outcome.captures for outcome in outcomes):
        return "–"
    share = _share(outcomes)
    return Badge(f"{share:.0%}", "good" if share >= 0.9 else "alert" if share >= 0.5 else "bad")


def _true_jnr(outcomes: Iterable[Outcome]) -> str:
    found = [level.jnr_db for outcome in outcomes for level in outcome.measured.levels]
    return f"{round(sum(found) / len(found), 1) + 0.0:.1f}" if found else "–"


def _confusion(outcomes: Sequence[Outcome]) -> Table:
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for outcome in outcomes:
        counts[_title(outcome)].update(outcome.verdicts)
    given = [label for outcome in outcomes for label in outcome.verdicts]
    labels = list(dict.fromkeys([*(outcome.expected for outcome in outcomes), *given]))
    rows = [(title, *(str(row[label] or "·") for label in labels)) for title, row in counts.items()]
    return Table(("Played", *labels), rows, labels)


def _curves(outcomes: Sequence[Outcome]) -> Picture:
    from matplotlib import style  # slow to import, and a table does without
    from matplotlib.figure import Figure

    from .look import STYLE, WIDTH, as_picture

    classes, columns = _by_class(outcomes), _by_jnr(outcomes)
    with style.context(STYLE):
        figure = Figure((WIDTH, 3.8), layout="tight")
        axes, lines = figure.subplots(), []
        for index, points in enumerate(classes.values()):
            shares = [100 * _share([point]) for point in points.values()]
            lines += axes.plot(list(points), shares, marker="osD^v<>"[index % 7], markersize=4, linewidth=1)
        overall = [100 * _share(column) for column in columns.values()]
        lines += axes.plot(list(columns), overall, color="black", linewidth=2.2, marker=".")
        axes.set(xlabel="JNR (dB)", ylabel="Right (%)", ylim=(-4, 104))
        axes.grid()
        names = [*(f" {label:.24}" for label in classes), " All"]  # a leading underscore would hide a name
        axes.legend(lines, names, loc="center left", bbox_to_anchor=(1, 0.5), ncols=1 + len(classes) // 17)
        return as_picture(figure, "The share of captures named right, against JNR, for each class")
