# The LMK04828's clock and SYSREF, on the pins and with the standard that AMD's RFSoC-MTS overlay uses.
set_property -dict {PACKAGE_PIN AN11 IOSTANDARD LVCMOS18} [get_ports {pl_clk[0]}]
set_property -dict {PACKAGE_PIN AP18 IOSTANDARD LVCMOS18} [get_ports {pl_sysref[0]}]
create_clock -name pl_clk -period 8.138 [get_ports {pl_clk[0]}]
set_property CLOCK_DEDICATED_ROUTE ANY_CMT_COLUMN [get_nets -of_objects [get_pins {jam_edge_i/pl_clk_buffer/BUFG_O[0]}]]

# SYSREF is taken to change within a nanosecond of the clock's falling edge. Measure this on a board.
set_input_delay -clock pl_clk -min 3.069 [get_ports {pl_sysref[0]}]
set_input_delay -clock pl_clk -max 5.069 [get_ports {pl_sysref[0]}]

# Every path between the core's clocks ends in a synchronizer, or carries a word that a handshake holds still.
# Less than a period of the faster clock keeps Gray codes and held words in step with their flags.
set bus_clock [get_clocks clk_pl_1]
set rf_clock [get_clocks -of_objects [get_pins jam_edge_i/rf_clock/clk_out1]]
set_max_delay -datapath_only -from $bus_clock -to $rf_clock 3.9
set_max_delay -datapath_only -from $rf_clock -to $bus_clock 3.9
