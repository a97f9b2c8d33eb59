import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import jam_edge as je

PAIRS = np.random.default_rng(0).integers(-2000, 2000, (40, 2))
IQ = PAIRS @ [1, 1j]


def rows(template, scale=1):
    return "".join(
        template.format(i=i * scale, q=q * scale, n=n) + "\n" for n, (i, q) in enumerate(PAIRS.tolist())
    )


def read(folder, text, format=None, rate=1e6, encoding="utf-8"):
    (folder / "a.csv").write_bytes(text.encode(encoding))
    return je.read(folder / "a.csv", rate, format)


@settings(deadline=None)
@given(
    separator=st.sampled_from([",", ", ", ";", "\t", " ", "|"]),
    mark=st.sampled_from(".,"),
    quote=st.sampled_from(["", '"']),
    preamble=st.sampled_from(["", "Roof capture, 3 March\n\n", "# gain: 30\n% note\n", "sep=;\n", "; 1\n"]),
    names=st.sampled_from([None, ("I", "Q"), ("rx_real", "rx_imag"), ("In-phase(V)", "Quadrature(V)")]),
    index=st.booleans(),
    newline=st.sampled_from(["\n", "\r\n", "\r", "\n\n"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_any_dialect_gives_the_same_samples(
    tmp_path_factory, separator, mark, quote, preamble, names, index, newline, encoding
):
    assume(names or index or "," not in separator or "," not in preamble)  # or the title could be a header
    quote = '"' if mark in separator else quote
    table = [[str(n), *(f"{v / 1024}".replace(".", mark) for v in pair)] for n, pair in enumerate(PAIRS)]
    table = [["index", *names], *table] if names else table
    text = preamble + newline.join(
        separator.join(quote + c + quote for c in row[not index :]) for row in table
    )
    assert np.array_equal(read(tmp_path_factory.mktemp("csv"), text, encoding=encoding).iq, IQ / 1024)


def test_a_title_that_could_name_the_columns_is_asked_about(tmp_path):
    with pytest.raises(je.JamEdgeError, match="columns=I,Q"):
        read(tmp_path, "Roof capture, 3 March\n\n" + rows("{i},{q}"))


@pytest.mark.parametrize(
    ("text", "format"),
    [
        ("Q,I\n" + rows("{q},{i}"), None),
        (",0,1\n" + rows("{n},{i},{q}"), None),
        ("I;Q;\nV;V;\n" + rows("{i};{q};") + ";;\n;;\nEnd of data\n", None),
        ("when,I,Q\n" + rows("2024-03-01 12:00:{n:02},{i},{q}"), None),
        (rows("({i}{q:+}j)"), None),
        (rows("{i} + {q}i").replace("+ -", "- "), None),
        ("I;Q\n" + rows("{i:,.1f};{q:,.1f}").translate({44: ".", 46: ","}), None),
        ("I;Q\n" + rows("{i:,};{q:,}"), "decimal=point"),
        ("CH1 (V),CH2 (V),CH3 (V)\n" + rows("{q},7,{i}"), "columns=ch3,1"),
    ],
)
def test_layouts(tmp_path, text, format):
    assert np.array_equal(read(tmp_path, text, format).iq, IQ)


@pytest.mark.parametrize("header", ["", "volts\n"])
def test_one_column_with_decimal_commas_is_not_i_and_q(tmp_path, header):
    recording = read(tmp_path, header + rows("{i}", 1 / 1024).replace(".", ","))
    assert np.array_equal(recording.iq, IQ.real / 1024)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("CH1,CH2\n" + rows("{i},{q}"), "--format columns="),
        (rows("{i},{q},{i}"), "--format columns="),
        ("I;Q\n" + rows("{i:,};{q:,}"), "decimal=comma or decimal=point"),
        ("I,Q\n" + rows("{i},{q}") + "1,\n" + rows("{i},{q}"), "Line 42 .* lacks a number"),
        ("I,Q\n#\n" + rows("{i},{q}") + "1,nan\n" + rows("{i},{q}"), "Line 43 .* NaN"),
        ("I,Q\n" + rows("{i},{q}") + "1,5,2\n" + rows("{i},{q}"), "Line 42 .* more cells"),
        ("I,Q\n" + rows("{i},{q}", 1 / 1024).replace(".", ","), "--format columns="),
        ("I,Q\n#VALUE!,3\n" + rows("{i},{q}"), "Line 2 .* lacks a number"),
        ("I,Q\n", "no columns of numbers"),
        ("I,Q\n" + rows("{i},"), "do not fit its header"),
        ("I,Q\nn/a,3\n" + rows("{i},{q}"), "Line 2 .* lacks a number"),
    ],
)
def test_what_is_ambiguous_or_wrong_is_named(tmp_path, text, message):
    with pytest.raises(je.JamEdgeError, match=message):
        read(tmp_path, text)


@pytest.mark.parametrize(
    "text",
    [
        "; Sample rate: 2.5 MHz\n" + rows("{i},{q}"),
        "Sample Rate (kHz);2500\n\nI;Q\n" + rows("{i};{q}"),
        "# fs=2.5e6\n" + rows("{i},{q}"),
        "Time (ns),I,Q\n" + "".join(f"{400 * n},{i},{q}\n" for n, (i, q) in enumerate(PAIRS)),
        "t,I,Q\n" + "".join(f"{n / 2.5e6},{i},{q}\n" for n, (i, q) in enumerate(PAIRS)),
    ],
)
def test_the_rate_comes_from_the_file_unless_an_option_gives_it(tmp_path, text):
    recording = read(tmp_path, text, rate=None)
    assert recording.sample_rate == 2.5e6 and np.array_equal(recording.iq, IQ)
    assert read(tmp_path, text, rate=7).sample_rate == 7


def test_a_time_without_a_unit_gives_no_rate(tmp_path):
    with pytest.raises(je.JamEdgeError, match="--rate"):
        read(tmp_path, "time,I,Q\n" + rows("{n},{i},{q}"), rate=None)


def ila(radix, cell, pairs=PAIRS):
    head = "Sample in Buffer,Sample in Window,TRIGGER,top/adc_i[11:0],top/adc_q[11:0],valid\n"
    head += f"Radix - UNSIGNED,UNSIGNED,UNSIGNED,{radix},{radix},HEX\n"
    return head + "".join(f"{n},{n},0,{cell(i)},{cell(q)},1\n" for n, (i, q) in enumerate(pairs.tolist()))


@pytest.mark.parametrize(
    ("radix", "cell", "scale"),
    [
        ("HEX", lambda v: f"{v % 4096:03x}", 2048),
        ("BINARY", lambda v: f"{v % 4096:012b}", 2048),
        ("UNSIGNED", lambda v: v + 2048, 2048),
        ("SIGNED", str, 1),
    ],
)
def test_a_vivado_ila_export_in_each_radix(tmp_path, radix, cell, scale):
    assert np.array_equal(read(tmp_path, ila(radix, cell)).iq, IQ / scale)


def test_offset_binary_in_hex_is_not_taken_for_signed(tmp_path):
    text = ila("HEX", lambda v: f"{v + 2048:03x}", PAIRS // 8)
    with pytest.raises(je.JamEdgeError, match="cu16"):
        read(tmp_path, text)
    assert np.array_equal(
        read(tmp_path, text, "cu16:columns=4,top/adc_q[11:0]").iq, PAIRS // 8 @ [1, 1j] / 2048
    )


@settings(deadline=None)
@given(st.text('0123456789,;.-e"j \t\n\n#Iq', max_size=80))
def test_any_text_is_read_or_refused(tmp_path_factory, text):
    try:
        assert read(tmp_path_factory.mktemp("text"), text).iq.size
    except je.JamEdgeError as error:
        assert str(error).endswith(".")


def test_public_exports(recordings):
    scope = je.read(recordings / "formats/csvtest.csv", format="columns=1,2")
    assert (scope.samples, scope.sample_rate, scope.iq[0]) == (100, 100e6, np.complex64(0.23 - 10.07j))
    probe = je.read(recordings / "formats/eedesign_iladata.csv", 1e6, "columns=adc_in_IBUF")
    assert (probe.samples, probe.iq[:3].tolist()) == (65536, [64, 62, 56])
