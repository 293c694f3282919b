"""The programs of the differential test. Each gives the same output and files in every plain run."""
from differential import Case
from mono_programs import CONTAINED
from odd_programs import C_WAYS, HABITS, MUSL_HABITS

BOTH, TIMER, PERF = ("perf", "timer"), ("timer",), ("perf",)
ALL = ("perf", "timer", "stacks", "stat")
# This is long enough for a shell to be sampled.
BUSY = "i=0; while [ $i -lt 20000 ]; do i=$((i + 1)); done"
PYTHON = "/usr/bin/python3"
LOADER = "$(ldd /bin/true | grep -o '/[^ ]*/ld-[^ ]*')"

HELLO_C = '#include <stdio.h>\nint main(void) { puts("hello"); return 0; }\n'
MAKEFILE = "all: a b\n\t./a; ./b\n%: hello.c\n\t@$(CC) -O2 $< -o $@\n"
HELLO_JAVA = """public class Hello { public static void main(String[] words) throws Exception {
    long sum = 0;
    for (int i = 0; i < 30000000; i++) sum += i % 7;
    System.out.println(sum);
    if (words.length > 0) System.exit(new ProcessBuilder(words).inheritIO().start().waitFor());
} }"""
HELLO_CS = """class Hello { static int Main() {
    long sum = 0;
    var thread = new System.Threading.Thread(() => { for (int i = 0; i < 30000000; i++) sum += i % 7; });
    thread.Start(); System.GC.Collect(); thread.Join();
    try { object none = null; none.ToString(); } catch (System.NullReferenceException) { sum++; }
    System.Console.WriteLine(sum);
    return 3;
} }"""


def python(name, program, **options):
    return Case(f"python-{name}", [PYTHON, "-B", "main.py"], files={"main.py": program}, **options)


def node(name, program, **options):
    return Case(f"node-{name}", ["node", "main.js"], files={"main.js": program}, needs="node", **options)


def java(name, command, **options):
    return Case(f"java-{name}", command, files={"Hello.java": HELLO_JAVA}, **options)


SHELLS = [
    Case("sh-pipeline", f"{BUSY}; seq 200000 | sort -r | uniq | tee sorted | sha256sum; cat", quick=BOTH),
    Case("sh-broken-pipe", "yes | head -n 1; seq 1000000 | (read first; echo $first)"),
    Case("sh-traps", f"trap 'echo usr1' USR1; trap 'echo bye' EXIT; {BUSY}; kill -USR1 $$; sleep 0.1 & wait $!"),
    Case("bash-jobs", ["bash", "-c", f"{BUSY}; coproc cat; echo a >&${{COPROC[1]}}; read -u ${{COPROC[0]}} x; echo $x; "
                                     "diff <(seq 3) <(seq 4); exec {fd}</dev/null; echo $fd; trap -p"]),
    Case("zsh", ["zsh", "-fc", f"{BUSY}; print -l ${{(o)$(seq 5)}}; sleep 0.05 & wait; echo $?"], needs="zsh"),
    Case("script-without-a-first-line", "echo 'echo ran' > s; chmod +x s; ./s; env ./s"),
    Case("coreutils", "mkdir -p a/b; seq 50000 > a/n; cp -r a c; ln -s a/n l; split -l 20000 a/n; du -s --inodes c; "
                      "find . -type f | sort | xargs -P 2 -n 9 wc -l; timeout 0.1 sleep 9; echo $?; nice nohup true"),
    Case("stdbuf-and-own-preload", "stdbuf -oL sed s/line/word/; LD_PRELOAD=libz.so.1 grep -c -m1 libz /proc/self/maps",
         quick=TIMER),
    Case("empty-environment", "env -i env; env -i A=b sh -c 'echo $A'"),
    Case("huge-environment", "for i in $(seq 3000); do export V$i=$i; done; env | grep -c '^V[0-9]'"),
    Case("ldd", "ldd /bin/true | cut -d ' ' -f 1"),
    Case("loader-by-name", f"{LOADER} --list /bin/true | cut -d ' ' -f 1; {LOADER} --argv0 a {{worker-asan}}",
         quick=BOTH),
    Case("preload-unless-set", 'if [ -z "${LD_PRELOAD+x}" ]; then export LD_PRELOAD=libz.so.1; fi; '
                               "grep -c -m1 libz /proc/self/maps", quick=BOTH),
    Case("loader-variables", "tell() { sh -c 'echo ${LD_PRELOAD-no} ${LD_LIBRARY_PATH-no} ${MONO_ENV_OPTIONS-no}'; }; "
                             "tell; LD_PRELOAD= tell; LD_PRELOAD=':libz.so.1 libm.so.6:' tell; "
                             "perl -e 'system q(echo ${LD_PRELOAD-no}); print `echo \\${LD_PRELOAD-no}`'", quick=BOTH),
    *(Case(f"sandbox-by-{way}", ["{jail}", way, "env", "echo", "in"], quick=BOTH) for way in ("prctl", "seccomp")),
]

TOOLS = [
    Case("make-and-gcc", ["make", "-s", "-j2"], files={"hello.c": HELLO_C, "Makefile": MAKEFILE}, needs="make",
         quick=TIMER),
    Case("clang", "clang -O2 -c hello.c && nm hello.o", files={"hello.c": HELLO_C}, needs="clang"),
    Case("git", "export GIT_AUTHOR_DATE='1000000000 +0000' GIT_COMMITTER_DATE='1000000000 +0000'; "
                "git config --global user.name a; git config --global user.email a@example.org; git init -q -b main r; "
                "cd r; seq 99999 > n; git add -A; git commit -qm one; git gc -q; git status -s; git log --stat",
         needs="git", varying=("work/r/.git/index",)),
    Case("tar-gzip-xz", "seq 300000 > n; tar --mtime=@0 -czf n.tgz n; xz -1 -T2 --block-size=500k n; xz -dc n.xz | wc",
         needs="xz", quick=TIMER),
    Case("sqlite", ["sqlite3", "db", "pragma journal_mode=wal; create table t as with recursive n(i) as (select 1 "
                    "union all select i + 1 from n where i < 200000) select i from n; select sum(i) from t"],
         needs="sqlite3"),
    Case("perl", ["perl", "-e", '$SIG{URG} = $SIG{ALRM} = sub { print "@_[0]\\n" }; $x += $_ for 1 .. 3e6; $| = 1; '
                  'kill ALRM => $$; print `echo $x`; fork or exit 2; wait; print $? >> 8; system "exit 1"; exit 4'], 4),
    Case("gdb", "gdb -q -batch -ex run {worker} 2>&1 | grep -c -i 'signal\\|^ok'", needs="gdb"),
    Case("strace", "strace -qq -e trace=none {worker}", needs="strace"),
    Case("valgrind", ["valgrind", "-q", "{worker}"], needs="valgrind"),
    Case("qemu-user", ["qemu-aarch64", "-L", "/usr/aarch64-linux-gnu", "/usr/aarch64-linux-gnu/lib/libc.so.6"],
         needs="qemu-aarch64"),
    Case("go-build", "GOCACHE=$HOME/../../go-cache go build -o hello hello.go && ./hello", needs="go",
         varying=("home/.*/**",),
         files={"hello.go": 'package main\nfunc main() { println("hello") }\n'}),
    Case("rustc", "rustc -O hello.rs && ./hello", files={"hello.rs": 'fn main() { println!("hello"); }'},
         needs="rustc", root_only=True),
]

RUNTIMES = [
    python("threads", """import hashlib, concurrent.futures as f
print(list(f.ThreadPoolExecutor(4).map(lambda n: hashlib.sha1(bytes(n << 22)).hexdigest(), range(8))))"""),
    python("multiprocessing", """import multiprocessing as m
if __name__ == "__main__":
    for way in "fork", "spawn":
        with m.get_context(way).Pool(2) as pool:
            print(pool.map(sum, [range(3000000)] * 2))"""),
    python("asyncio", """import asyncio, os, signal
async def main():
    asyncio.get_running_loop().add_signal_handler(signal.SIGURG, print, "urgent")
    child = await asyncio.create_subprocess_exec("seq", "3", stdout=-1)
    print(sum(range(5000000)), await child.communicate())
    os.kill(os.getpid(), signal.SIGURG)
    await asyncio.sleep(0.2)
asyncio.run(main())""", quick=TIMER),
    python("signals", """import faulthandler, signal as s
faulthandler.enable()
print({number: s.getsignal(number) for number in s.valid_signals()}, s.pthread_sigmask(s.SIG_BLOCK, s.valid_signals()))
print(sum(range(5000000)), s.sigpending(), s.sigtimedwait(s.valid_signals(), 0), s.getitimer(s.ITIMER_PROF))"""),
    python("recursion", "import sys\nsys.setrecursionlimit(99999)\nf = lambda n: n and 1 + f(n - 1)\nprint(f(50000))"),
    python("interrupted", "import os, time\nos.kill(os.getpid(), 2)\ntime.sleep(9)", status=-2),
    node("workers", """const {Worker, isMainThread} = require("worker_threads");
let sum = 0; for (let i = 0; i < 3e7; i++) sum += i % 7;
if (isMainThread) new Worker(__filename); else console.log(sum);""", quick=BOTH),
    node("children", """const child = require("child_process");
console.log(process.execArgv, child.execSync("node -p 6*7; ls -A") + ""); process.exitCode = 5;""", status=5),
    Case("npm-pack", "npm pack --silent --no-update-notifier && tar -tzf *.tgz", needs="npm", varying=("home/.npm/**",),
         files={"package.json": '{"name": "a", "version": "1.0.0"}', "index.js": ""}),
    *(java(f"{version}", f"{{jdk{version}}}/bin/javac Hello.java && {{jdk{version}}}/bin/java Hello echo child",
           quick=BOTH if version == 17 else ()) for version in (8, 11, 17, 21, 25)),
    *(java(name, ["{jdk17}/bin/java", *flags.split(), "Hello.java"]) for name, flags in {
        "interpreted": "-Xint", "zgc": "-XX:+UseZGC", "no-signals": "-Xrs", "checked": "-Xcheck:jni -Xss256k"}.items()),
    java("static-archive", "{jdk17}/bin/java -Xshare:dump -XX:SharedArchiveFile=a.jsa > /dev/null",
         varying=("work/a.jsa",)),
    java("dynamic-archive", "javac Hello.java && jar cfe a.jar Hello Hello.class && "
                            "java -XX:ArchiveClassesAtExit=a.jsa -jar a.jar", varying=("work/a.j*",)),
    java("own-options", "JAVA_TOOL_OPTIONS=-Xmx99m java -version 2>&1 | wc -l"),
    java("starts-32-bit", ["java", "Hello.java", "{worker-32}"]),
    Case("mono", [*CONTAINED, "sh", "-c", "mcs hello.cs && mono hello.exe"], 3, files={"hello.cs": HELLO_CS},
         needs="mono mcs", varying=("work/hello.exe",), root_only=True),
    Case("rust-overflow", "{overflow} deep 2>&1 | sed 's/([0-9]*)//'"),
    Case("sanitizer-options", "ASAN_OPTIONS=detect_leaks=1 {worker-asan}", quick=TIMER),
    Case("sanitizer-preloaded", "LD_PRELOAD=$(gcc -print-file-name=libasan.so) {worker}", quick=BOTH),
]

LAUNCHERS = {
    "sh": ["sh", "-c", '"$0"; echo $?'],
    "env": ["env"],
    "make": ["sh", "-c", 'make -s PROGRAM="$0"'],
    **{way: ["{launcher}", way] for way in [*C_WAYS, "syscall"]},
    "musl": ["{launcher-musl}", "system"],
    "static": ["{launcher-static}", "posix_spawn"],
    "sh-static": ["sh", "-c", '{launcher-static} system "$0"'],
    **{name: [f"{{launcher-{name}}}"] for name in ("go", "go-pie", "cgo")},
}
QUICK_LAUNCHES = {("sh", "musl"), ("make", "32"), ("system", "32"), ("sh-static", "32"), ("cgo", "32"),
                  ("go", "32"), ("env", "old")}

BUILDS = [
    *(Case(f"built-{kind}", [f"{{worker-{kind}}}"], quick=BOTH if kind in ("musl", "32", "static") else ())
      for kind in ("musl", "32", "static", "old", "asan", "tsan")),
    *(Case(f"{kind}-through-{name}", [*launcher, f"{{worker-{kind}}}"], files={"Makefile": "all:\n\t$(PROGRAM)\n"},
           quick=BOTH if (name, kind) in QUICK_LAUNCHES else ())
      for name, launcher in LAUNCHERS.items() for kind in ("musl", "32", "static", "old")),
    *(Case(habit, ["{habits}", habit], quick=TIMER) for habit in HABITS),
    *(Case(f"musl-{habit}", ["{habits-musl}", habit]) for habit in MUSL_HABITS),
]

SURROUNDINGS = [
    Case("descriptors", ["ls", "/proc/self/fd"], quick=ALL),
    Case("descriptors-after-work", f"{BUSY}; ls /proc/$$/fd; ls /proc/$$/task | wc -l"),
    Case("descriptors-in-a-pid-namespace", [*CONTAINED, "sh", "-c", f"{BUSY}; ls /proc/1/fd"], root_only=True),
    Case("limits-and-umask", "cat /proc/self/limits /proc/self/personality /proc/self/oom_score_adj; umask; nice; "
                             "grep -E '^(Cpus_allowed|NoNewPrivs|Seccomp|TracerPid|Cap)' /proc/self/status", quick=ALL),
    Case("signal-dispositions", ["env", "--list-signal-handling", "true"], quick=ALL),
    Case("terminal", "tty -s; echo $?; stty -a; set -- $(cat /proc/$$/stat); [ $5 = $8 ] && echo foreground",
         terminal=True, quick=BOTH),
    Case("job-control", """bash -mc 'sh -c "kill -TSTP \\$\\$; echo back"; echo $?; fg > /dev/null' 2>&0""",
         terminal=True),
    Case("own-process-group", f"setsid -w sh -c 'trap \"echo got\" TERM; {BUSY}; kill 0'"),
    Case("log-of-a-container", "echo logged > /proc/1/fd/1; cat /proc/1/fd/0", first_process=True, root_only=True,
         quick=ALL),
    Case("orphans-in-a-container", ["bash", "-c", "p=$(sleep 99 >/dev/null & echo $!); kill $p; "
                                                  "while kill -0 $p 2>/dev/null; do sleep 0.01; done"],
         first_process=True, root_only=True, quick=ALL),
    Case("signal-to-the-first-process", "trap 'echo got; exit' TERM; sh -c 'kill 1'; while :; do sleep 0.01; done",
         first_process=True, root_only=True, quick=PERF),
    Case("daemon", f"mkfifo f; (setsid sh -c '{BUSY}; echo up > f' <&- >&- 2>&- &); cat f"),
    Case("closed-streams", f"exec <&- 2>&-; {BUSY}; sh -c '{BUSY}; ls /proc/$$/fd'"),
    Case("tight-limits", f"ulimit -n 12; ulimit -s 256; ulimit -v 20000; ulimit -f 1; sh -c '{BUSY}; echo ok'"),
    Case("other-user", ["setpriv", "--reuid=65533", "--regid=65533", "--clear-groups", "{worker}"], root_only=True),
    Case("setuid", "cp {worker} w; chmod u+s w; setpriv --reuid=65533 ./w", root_only=True),
    Case("chroot", "cp --parents $(ldd {worker} | grep -o '/[^ ]*') .; cp {worker} w; chroot . /w", root_only=True,
         quick=BOTH),
    Case("private-tmp", ["unshare", "--mount", "sh", "-c", "mount -t tmpfs none /tmp; seq 2; env seq 3"],
         root_only=True, quick=BOTH),
    Case("no-proc", ["unshare", "--mount", "sh", "-c", f"mount -t tmpfs none /proc; {BUSY}; {{worker}}"],
         root_only=True),
]

ENDINGS = [
    *(Case(f"exit-{status}", f"echo out; echo error >&2; exit {status}", status, quick=ALL if status == 137 else ())
      for status in (1, 125, 127, 137, 255)),
    *(Case(f"killed-by-{number}", f"{BUSY}; kill -{number} $$", -number, quick=ALL if number == 11 else ())
      for number in (1, 2, 6, 9, 11, 13, 15, 34)),
    Case("file-too-large", ["prlimit", "--fsize=1000", "dd", "if=/dev/zero", "of=big"], -25),
    Case("out-of-cpu-time", ["prlimit", "--cpu=1:9", "sh", "-c", "while :; do :; done"], -24),
    Case("missing-programs", "nothing; /no/such; printf '#!/no/such\\n' > s; chmod +x s; ./s", 127),
]

CASES = [*SHELLS, *TOOLS, *RUNTIMES, *BUILDS, *SURROUNDINGS, *ENDINGS]
