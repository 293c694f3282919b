<?xml version="1.0"?>
<trace-query-result>
<node xpath='//trace-toc[1]/run[1]/data[1]/table[1]'><schema name="time-profile"><col><mnemonic>time</mnemonic></col><col><mnemonic>thread</mnemonic></col><col><mnemonic>process</mnemonic></col><col><mnemonic>thread-state</mnemonic></col><col><mnemonic>weight</mnemonic></col><col><mnemonic>stack</mnemonic></col></schema>
<row><sample-time id="7" fmt="00:00.001.000">1000000</sample-time><thread id="1" fmt="Main Thread  0x46 (split, pid: 70)"><tid id="2" fmt="0x46">70</tid><process id="3" fmt="split (70)"><pid id="4" fmt="70">70</pid></process></thread><process ref="3"/><thread-state id="5" fmt="Running">Running</thread-state><weight id="6" fmt="1.00 ms">1000000</weight><backtrace id="8"><frame id="9" name="large" addr="0x100001799"><binary id="10" name="split" arch="x86_64" load-addr="0x100000000" path="/tmp/demo/split"/></frame><frame id="11" name="main" addr="0x10000155c"><binary ref="10"/></frame></backtrace></row>
<row><sample-time id="12" fmt="00:00.002.000">2000000</sample-time><thread ref="1"/><process ref="3"/><thread-state ref="5"/><weight ref="6"/><backtrace id="13"><frame id="14" name="large" addr="0x1000017a5"><binary ref="10"/></frame><frame ref="11"/></backtrace></row>
<row><sample-time id="15" fmt="00:00.003.000">3000000</sample-time><thread ref="1"/><process ref="3"/><thread-state ref="5"/><weight ref="6"/><backtrace id="16"><frame id="17" name="medium" addr="0x1000017c9"><binary ref="10"/></frame><frame ref="11"/></backtrace></row>
<row><sample-time id="18" fmt="00:00.004.000">4000000</sample-time><thread ref="1"/><process ref="3"/><thread-state ref="5"/><weight ref="6"/><backtrace ref="8"/></row>
<row><sample-time id="19" fmt="00:00.005.000">5000000</sample-time><thread ref="1"/><process ref="3"/><thread-state ref="5"/><weight ref="6"/><sentinel/></row>
<row><sample-time id="20" fmt="00:00.006.000">6000000</sample-time><thread ref="1"/><process ref="3"/><thread-state ref="5"/><weight ref="6"/><backtrace id="21"><frame id="22" name="small" addr="0x1000017f9"><binary ref="10"/></frame><frame ref="11"/></backtrace></row>
<row><sample-time id="23" fmt="00:00.007.000">7000000</sample-time><thread ref="1"/><process ref="3"/><thread-state ref="5"/><weight ref="6"/><backtrace ref="13"/></row>
<row><sample-time id="24" fmt="00:00.008.000">8000000</sample-time><thread ref="1"/><process ref="3"/><thread-state ref="5"/><weight ref="6"/><backtrace ref="16"/></row>
<row><sample-time id="25" fmt="00:00.010.000">10000000</sample-time><thread ref="1"/><process ref="3"/><thread-state ref="5"/><weight ref="6"/><backtrace ref="8"/></row>
<row><sample-time id="26" fmt="00:00.011.000">11000000</sample-time><thread ref="1"/><process ref="3"/><thread-state ref="5"/><weight ref="6"/><backtrace ref="13"/></row>
</node>
</trace-query-result>
