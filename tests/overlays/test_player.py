import numpy as np
import pytest

from jam_edge.radio import registers as reg
from jam_edge.radio.registers import Command, PlayerStatus

LOOP = [0x8000_7FFF, 2, 3, 4, 0xFFFF_FFFF]
MS = 100  # clocks


@pytest.fixture
def player(make_rig):
    rig = make_rig(clocks_per_ms=MS)
    rig.write(reg.LOOP_MEMORY.offset, LOOP)
    rig.set(PLAYER_LENGTH=len(LOOP), PLAYER_TIME=100, WATCHDOG=100)
    return rig


def status(rig):
    return rig.read(reg.PLAYER_STATUS.offset)


def test_it_loops_from_sample_0_under_back_pressure_and_stops(player):
    player.dac_duty = 0.7
    player.wait(20)
    assert not any(player.dac)
    for length in (5, 1, 3):
        player.dac.clear()
        player.set(PLAYER_LENGTH=length, PLAYER_COMMAND=Command.START)
        player.set(PLAYER_LENGTH=2)  # too late
        player.wait(80)
        player.set(PLAYER_COMMAND=Command.START | Command.STOP)
        player.wait(20)
        played = np.trim_zeros(player.dac)
        assert len(played) > 20 and player.dac[-3:] == [0, 0, 0] and status(player) == 0
        assert played == np.resize(LOOP[:length], len(played)).tolist()


@pytest.mark.parametrize("rf_running", [True, False])
@pytest.mark.parametrize(("timer", "after"), [("PLAYER_TIME", 0), ("WATCHDOG", PlayerStatus.STARVED)])
def test_each_timer_stops_it_on_time_with_or_without_the_rf_clock(player, rf_running, timer, after):
    player.set(**{timer: 2}, PLAYER_COMMAND=Command.START)
    player.wait(MS)
    assert player.dac[-1]
    player.rf_running = rf_running
    player.wait(MS - 30)
    assert status(player) == PlayerStatus.PLAYING
    player.wait(35)
    assert status(player) == after
    player.set(WATCHDOG=100)
    player.dac.clear()
    player.rf_running = True
    player.wait(40)
    assert status(player) == after and len(player.dac) > 20 and not any(player.dac[3:])


def test_feeding_the_watchdog_keeps_it_playing(player):
    player.set(WATCHDOG=1, PLAYER_COMMAND=Command.START)
    for _ in range(5):
        player.wait(MS // 2)
        player.set(WATCHDOG=1)
    assert status(player) == PlayerStatus.PLAYING


def test_a_start_that_was_stopped_with_no_rf_clock_never_plays(player):
    player.rf_running = False
    player.set(PLAYER_COMMAND=Command.START)
    player.set(PLAYER_COMMAND=Command.STOP)
    player.rf_running = True
    player.wait(60)
    assert not any(player.dac)
