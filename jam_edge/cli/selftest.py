"""jam-edge selftest"""

from dataclasses import asdict
from functools import partial

import click

from ..errors import JamEdgeError
from ..report.parts import Badge, Table
from . import options
from .output import print_json, print_table

_TONES = {"pass": "good", "warn": "alert", "fail": "bad"}


@click.command()
@options.radio()
@options.cabled
@click.option("--no-transmit", is_flag=True, help="Keep the DAC off, and skip the checks that need it.")
@click.option(
    "--port", "ports", metavar="NAME", multiple=True, help="An input that is cabled to the DAC. Default: all."
)
@click.option(
    "--fault",
    "faults",
    metavar="NAME[:PORT]",
    multiple=True,
    help="A fault for the emulated radio, such as pll_slow or inverted:ADC_C. May be repeated.",
)
@options.seed
@options.json
def selftest(
    radio_name: str,
    cabled: bool,
    no_transmit: bool,
    ports: tuple[str, ...],
    faults: tuple[str, ...],
    seed: int,
    as_json: bool,
) -> None:
    """Check a radio's software, clocks, inputs and cabling.

    A board transmits only with --cabled. The exit status is 1 if a check fails.
    """
    from ..radio.emulator.faults import Faults
    from ..radio.opening import check_radio, open_radio
    from ..selftest.run import self_test

    check_radio(radio_name, faults)  # a slip in the command is not a fault of the radio
    Faults(faults=faults)
    transmit = not no_transmit and (cabled or not radio_name.startswith("board"))
    opener = partial(open_radio, radio_name, seed=seed, cabled=transmit, faults=faults)
    checks = list(self_test(opener, transmit=transmit, looped=ports))
    if as_json:
        for check in checks:
            print_json(asdict(check))
    else:
        rows = [
            (c.name, Badge(c.status, _TONES[c.status]) if c.status in _TONES else c.status, c.detail)
            for c in checks
        ]
        print_table(Table(("Check", "Result", "Detail"), rows))
    if failed := [check for check in checks if check.status == "fail"]:
        raise JamEdgeError(f"The {failed[0].name} check failed. {failed[0].detail}")
    if not as_json:
        hint = "" if transmit or no_transmit else " To test the loop too, cable the DAC and add --cabled."
        click.echo(f"\nThe {radio_name} radio passed.{hint}")
