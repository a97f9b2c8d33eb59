import pytest

from jam_edge.radio import registers as reg
from jam_edge.radio.registers import CaptureStatus, Command


def capture(rig, length):
    rig.set(CAPTURE_LENGTH=length, CAPTURE_COMMAND=Command.START)
    rig.finish(reg.CAPTURE_COMMAND.offset)
    return rig.packets.pop(), rig.read(reg.CAPTURE_STATUS.offset)


@pytest.mark.parametrize(("rf_mhz", "adc_duty"), [(163.84, 1.0), (37.0, 0.9), (410.0, 0.3)])
def test_packets_are_whole_under_back_pressure(make_rig, samples, start_of, rf_mhz, adc_duty):
    rig = make_rig(rf_mhz=rf_mhz)
    rig.feed(samples)
    rig.adc_duty, rig.dma_duty = adc_duty, 0.6
    for length in (1, 140):
        packet, status = capture(rig, length)
        assert (packet.shape, status, rig.packets) == ((4, length, 2), 0, [])
        start_of(packet, samples)


def test_an_overflow_is_flagged_and_the_packet_still_ends(rig, samples, start_of):
    rig.feed(samples)
    rig.dma_duty = 0.25
    packet, status = capture(rig, 150)
    assert (packet.shape[1], status) == (150, CaptureStatus.OVERFLOW)
    packet, status = capture(rig, 20)
    assert status == 0
    start_of(packet, samples)


@pytest.mark.parametrize("stop_first", [True, False])
def test_no_packet_holds_beats_of_an_abandoned_one(rig, samples, start_of, stop_first):
    rig.dma_duty = 0
    rig.set(CAPTURE_LENGTH=1000, CAPTURE_COMMAND=Command.START)
    rig.wait(200)
    assert rig.read(reg.CAPTURE_STATUS.offset) == CaptureStatus.BUSY | CaptureStatus.OVERFLOW
    rig.feed(samples)
    rig.rf_running = False
    if stop_first:
        rig.set(CAPTURE_COMMAND=Command.STOP)
        assert rig.read(reg.CAPTURE_STATUS.offset) == 0
    rig.set(CAPTURE_LENGTH=30, CAPTURE_COMMAND=Command.START)
    rig.dma_duty = 1
    rig.wait(100)
    assert rig.read(reg.CAPTURE_STATUS.offset) == CaptureStatus.BUSY
    rig.rf_running = True
    rig.finish(reg.CAPTURE_COMMAND.offset)
    (packet,) = rig.packets
    assert packet.shape[1] == 30
    start_of(packet, samples)
