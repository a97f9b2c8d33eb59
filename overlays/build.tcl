# Builds jam_edge.bit and jam_edge.hwh for the RFSoC4x2. This script has never been through Vivado.
#
#   make gateware
#   vivado -mode batch -source build/gateware/build.tcl -tclargs RFSoC4x2-BSP/board_files
#
# design.tcl, which make gateware writes beside it, holds the names, addresses, rates and converter ports.

set here [file dirname [file normalize [info script]]]
source $here/design.tcl
if {$argc != 1} {
    error "Give the folder of Real Digital's board files after -tclargs."
}
set_param board.repoPaths [file normalize [lindex $argv 0]]
set part xczu48dr-ffvg1517-2-e
set work $here/vivado
set pl_clk_mhz 122.88 ;# from the LMK04828

proc cell {name vlnv {settings {}}} {
    create_bd_cell -type ip -vlnv $vlnv $name
    configure $name $settings
}
proc configure {name settings} {
    set properties {}
    foreach {key value} $settings { lappend properties CONFIG.$key $value }
    if {[llength $properties]} { set_property -dict $properties [get_bd_cells $name] }
}
proc net {source args} {
    foreach sink $args { connect_bd_net [get_bd_pins $source] [get_bd_pins $sink] }
}
proc link {master slave} {
    connect_bd_intf_net [get_bd_intf_pins $master] [get_bd_intf_pins $slave]
}

# Package the core, so that the .hwh gives pynq its name and type.
lassign [split $core_vlnv :] vendor library module version
create_project -force packaging $work/packaging -part $part
add_files $here/$module.v
set_property top $module [current_fileset]
ipx::package_project -root_dir $work/ip -vendor $vendor -library $library -import_files -force
set ip [ipx::current_core]
set_property version $version $ip
foreach {clock buses} [list aclk s_axi:m_axis_dma rf_clk [join [list m_axis_dac {*}[dict keys $adc_streams]] :]] {
    set interface [ipx::get_bus_interfaces $clock -of_objects $ip]
    set_property value $buses [ipx::add_bus_parameter ASSOCIATED_BUSIF $interface]
}
ipx::update_checksums $ip
ipx::save_core $ip
close_project

create_project -force jam_edge $work/jam_edge -part $part
set_property board_part realdigital.org:rfsoc4x2:part0:1.0 [current_project]
set_property ip_repo_paths $work/ip [current_project]
update_ip_catalog
create_bd_design jam_edge

cell ps xilinx.com:ip:zynq_ultra_ps_e
apply_bd_automation -rule xilinx.com:bd_rule:zynq_ultra_ps_e -config {apply_board_preset 1} [get_bd_cells ps]
configure ps [list \
    PSU__USE__M_AXI_GP0 1 PSU__USE__M_AXI_GP1 0 PSU__USE__M_AXI_GP2 0 PSU__MAXIGP0__DATA_WIDTH 128 \
    PSU__USE__S_AXI_GP2 1 PSU__SAXIGP2__DATA_WIDTH 128 PSU__USE__IRQ0 0 \
    PSU__FPGA_PL0_ENABLE 1 PSU__CRL_APB__PL0_REF_CTRL__SRCSEL IOPLL PSU__CRL_APB__PL0_REF_CTRL__FREQMHZ 100 \
    PSU__FPGA_PL1_ENABLE 1 PSU__CRL_APB__PL1_REF_CTRL__SRCSEL IOPLL PSU__CRL_APB__PL1_REF_CTRL__FREQMHZ $bus_mhz]
cell $core $core_vlnv
cell $rfdc $rfdc_vlnv $rfdc_settings
cell $dma $dma_vlnv [list \
    c_include_sg 0 c_include_mm2s 0 c_include_s2mm 1 c_sg_length_width 26 c_addr_width 64 \
    c_m_axi_s2mm_data_width $beat_bits c_s_axis_s2mm_tdata_width $beat_bits c_s2mm_burst_size 256]
cell control xilinx.com:ip:smartconnect {NUM_SI 1 NUM_MI 3 NUM_CLKS 2}
cell memory xilinx.com:ip:smartconnect {NUM_SI 1 NUM_MI 1}

# Multi-tile synchronization needs one fabric clock for all tiles, and SYSREF, both from the LMK04828.
cell pl_clk_buffer xilinx.com:ip:util_ds_buf {C_BUF_TYPE BUFG}
cell rf_clock xilinx.com:ip:clk_wiz [list \
    PRIMITIVE MMCM PRIM_SOURCE No_buffer PRIM_IN_FREQ $pl_clk_mhz CLKOUT1_REQUESTED_OUT_FREQ $sample_mhz \
    USE_PHASE_ALIGNMENT true USE_LOCKED true USE_RESET true]
cell sysref xilinx.com:ip:xpm_cdc_gen {CDC_TYPE xpm_cdc_single DEST_SYNC_FF 2 INIT_SYNC_FF true WIDTH 1}
create_bd_port -dir I -from 0 -to 0 -type clk -freq_hz [expr {round(1e6 * $pl_clk_mhz)}] pl_clk
create_bd_port -dir I -from 0 -to 0 pl_sysref
connect_bd_net [get_bd_ports pl_clk] [get_bd_pins pl_clk_buffer/BUFG_I]
connect_bd_net [get_bd_ports pl_sysref] [get_bd_pins sysref/src_in]
net pl_clk_buffer/BUFG_O rf_clock/clk_in1 sysref/src_clk
net sysref/dest_out $rfdc/user_sysref_adc $rfdc/user_sysref_dac

# The core's reset does not wait for the RF clock, so its bus always answers.
foreach reset {slow_reset bus_reset rf_reset} {
    cell $reset xilinx.com:ip:proc_sys_reset
    net ps/pl_resetn0 $reset/ext_reset_in
}
net ps/pl_clk0 slow_reset/slowest_sync_clk control/aclk1 $rfdc/s_axi_aclk
net slow_reset/peripheral_aresetn $rfdc/s_axi_aresetn
net slow_reset/peripheral_reset rf_clock/reset
net ps/pl_clk1 bus_reset/slowest_sync_clk ps/maxihpm0_fpd_aclk ps/saxihp0_fpd_aclk control/aclk memory/aclk \
    $core/aclk $dma/s_axi_lite_aclk $dma/m_axi_s2mm_aclk
net bus_reset/peripheral_aresetn control/aresetn memory/aresetn $core/aresetn $dma/axi_resetn
net rf_clock/clk_out1 rf_reset/slowest_sync_clk sysref/dest_clk $core/rf_clk
net rf_clock/locked rf_reset/dcm_locked
foreach tile {m0 m1 m2 m3 s0 s1 s2 s3} {
    net rf_clock/clk_out1 $rfdc/${tile}_axis_aclk
    net rf_reset/peripheral_aresetn $rfdc/${tile}_axis_aresetn
}

link ps/M_AXI_HPM0_FPD control/S00_AXI
link control/M00_AXI $core/s_axi
link control/M01_AXI $dma/S_AXI_LITE
link control/M02_AXI $rfdc/s_axi
link $core/m_axis_dma $dma/S_AXIS_S2MM
link $dma/M_AXI_S2MM memory/S00_AXI
link memory/M00_AXI ps/S_AXI_HP0_FPD
link $core/m_axis_dac $rfdc/$dac_stream
dict for {ours theirs} $adc_streams { link $rfdc/$theirs $core/$ours }
foreach pins $rfdc_pins { make_bd_intf_pins_external [get_bd_intf_pins $rfdc/$pins] }

foreach {name address size} $address_map {
    assign_bd_address -offset $address -range $size -target_address_space [get_bd_addr_spaces ps/Data] \
        [get_bd_addr_segs $name/*/*]
}
foreach segment {HP0_DDR_LOW HP0_DDR_HIGH} {
    assign_bd_address -target_address_space [get_bd_addr_spaces $dma/Data_S2MM] [get_bd_addr_segs ps/SAXIGP2/$segment]
}
validate_bd_design
save_bd_design

add_files [make_wrapper -top -files [get_files jam_edge.bd]]
set_property top jam_edge_wrapper [current_fileset]
add_files -fileset constrs_1 $here/rfsoc4x2.xdc
set_property -dict {USED_IN_SYNTHESIS false PROCESSING_ORDER LATE} [get_files rfsoc4x2.xdc]
launch_runs impl_1 -to_step write_bitstream -jobs 4
wait_on_run impl_1
set run [get_runs impl_1]
if {[get_property PROGRESS $run] ne "100%"} {
    error "The build failed: see the logs in $work."
}
if {[get_property STATS.WNS $run] < 0 || [get_property STATS.WHS $run] < 0} {
    error "The overlay misses its timing, so its samples could be wrong: see the reports in $work."
}
file copy -force $work/jam_edge/jam_edge.runs/impl_1/jam_edge_wrapper.bit $here/jam_edge.bit
file copy -force $work/jam_edge/jam_edge.gen/sources_1/bd/jam_edge/hw_handoff/jam_edge.hwh $here/jam_edge.hwh
