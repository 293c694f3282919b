#!/bin/bash
# Makes the captures that come from real tools again. Usage, as root, from a clone outside /tmp: make.sh JDK_25 BUILD
# It runs with a host name, process ids and a /tmp of its own, so that the files say little about the machine.
set -euo pipefail

if [ $$ != 1 ]; then
    exec unshare --uts --pid --fork --mount-proc env -i PATH=/usr/bin:/bin HOME=/tmp/demo \
        bash "$(realpath "$0")" "$(realpath "$1")" "$(realpath "$2")"
fi
captures=$(dirname "$0")
tests=$captures/..
hostname demo
mount -t tmpfs demo /tmp
mkdir -p /tmp/demo/jdk
mount --bind "$1" /tmp/demo/jdk
cd /tmp/demo
cp "$tests"/workloads/{split.c,minijit.c,Split.java} "$tests"/programs/{Crash.java,split.js} .
cp "$2"/lib/hotasm/hsdis-* "$(command -v node)" .
gcc -O0 -static split.c -o split
gcc -O2 -static minijit.c -o minijit
jdk/bin/javac Split.java Crash.java

record() {
    perf record -q --no-bpf-event -e cpu-clock:u -F 499 "$@"
}

# Prints perf's own counts: the samples, the sum of their periods, and the symbol.
count() {
    perf report -i "$1" --stdio --no-children -g none -F sample,period,sym |
        sed -En 's/^ *([0-9]+) +([0-9]+) +\[.\] +(.*[^ ]) *$/\1 \2 \3/p'
}

record -k mono -o minijit.data ./minijit 3 40 >/dev/null
perf inject --jit -i minijit.data -o injected.data
count injected.data >minijit.counts

record -o - ./node --perf-basic-prof-only-functions split.js 200 >node.pipe 2>/dev/null
sed -i '/split.js/!d' /tmp/perf-*.map
count - <node.pipe | sed -E '/split.js/!s/^([0-9]+ [0-9]+) .*/\1 other/' >node.counts

record -g -o split.data ./split 0.1 >/dev/null
perf script -i split.data >split.script
count split.data >split.counts

java=(jdk/bin/java -Xbatch -XX:-TieredCompilation -XX:-UseOnStackReplacement -XX:+UnlockDiagnosticVMOptions)
print=(-XX:+DebugNonSafepoints -XX:CompileCommand=quiet '-XX:CompileCommand=compileonly,Split::large'
    '-XX:CompileCommand=print,Split::large' -XX:CompileThreshold=20)
"${java[@]}" "${print[@]}" Split 1 >hotspot.log
LD_LIBRARY_PATH=. "${java[@]}" "${print[@]}" -XX:+LogCompilation -XX:LogFile=hotspot.xml Split 1 >/dev/null
sed -i '/^<make_not_compilable /d; /^<nmethod .*method=.java/d' hotspot.xml
prlimit --core=0 "${java[@]}" -XX:ErrorFile=whole.log Crash now >/dev/null || true
sed '/^Host:/d; /P R O C E S S/,$d' whole.log >hs_err.log

release=$(uname -r)
LC_ALL=C sed -i "s/$release/${release//?/0}/" minijit.data node.pipe

rm -f "$captures"/{jit-*.dump,perf-*.map}
cp minijit.data jit-*.dump node.pipe /tmp/perf-*.map split.script ./*.counts hotspot.{log,xml} hs_err.log "$captures"
chmod 644 "$captures"/{minijit.data,jit-*.dump}
