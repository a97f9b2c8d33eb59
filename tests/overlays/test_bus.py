from jam_edge.radio import registers as reg


def test_registers_reset_hold_their_bits_and_leave_each_other_alone(rig):
    constants = {reg.ID: reg.CORE_ID, reg.VERSION: reg.MAP_VERSION}
    assert [rig.read(r.offset) for r in reg.REGISTERS] == [constants.get(r, 0) for r in reg.REGISTERS]
    written = {r: 0xFFFF_FFFF - 2 * n for n, r in enumerate(reg.REGISTERS) if r.access != "pulse"}
    for register, value in written.items():
        rig.write(register.offset, value)
    rig.write(reg.LOOP_MEMORY.offset + reg.PLAYER_LENGTH.offset, 0)
    rig.write(reg.PLAYER_LENGTH.offset, 0, strobes=0)
    for register, value in written.items():
        expected = value % 2**register.bits if register.access == "read-write" else constants.get(register, 0)
        assert rig.read(register.offset) == expected, register.name
    assert rig.read(0x00C) == rig.read(reg.LOOP_MEMORY.offset) == 0
