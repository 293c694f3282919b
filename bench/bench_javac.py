"""The CPU time of javac under each profiler, as it compiles java.util. Each run has a plain one beside it."""
import platform
import zipfile
from pathlib import Path

from pairs import CACHE, HOTASM, JDK, ROUNDS, Command, alternate, build, call, cpu_beside, heading, ratios, show

# What JMH 1.37's perfasm adds to a fork's command line.
PERFASM_FLAGS = ["-XX:+UnlockDiagnosticVMOptions", "-XX:+LogCompilation", "-XX:LogFile=hotspot.log",
                 "-XX:+PrintAssembly", "-XX:+PrintInterpreter", "-XX:+PrintNMethods", "-XX:+PrintNativeNMethods",
                 "-XX:+PrintSignatureHandlers", "-XX:+PrintAdapterHandlers", "-XX:+PrintStubCode"]


def unpack_job(folder: Path) -> tuple:
    """The command, and its files."""
    with zipfile.ZipFile(JDK / "lib/src.zip") as sources:
        names = [name for name in sources.namelist() if name.startswith("java.base/java/util/")]
        sources.extractall(folder, names)
    files = [name for name in names if name.endswith(".java")]
    (folder / "files").write_text("\n".join(files))
    return [JDK / "bin/javac", "-nowarn", "--patch-module", "java.base=java.base", "-d", "classes", "@files"], files


def with_flags(javac: list, *flags: str) -> list:
    return [javac[0], *(f"-J{flag}" for flag in flags), *javac[1:]]


def idle_agent(folder: Path) -> str:
    library = build(folder, "idle_agent", "-shared", "-fPIC", f"-I{JDK}/include", f"-I{JDK}/include/linux")
    return f"-agentpath:{library}"


def async_profiler(folder: Path) -> str:
    name = f"linux-{'arm64' if platform.machine() == 'aarch64' else 'x64'}/libasyncProfiler.so"
    with zipfile.ZipFile(max(CACHE.glob("jars/async-profiler-*.jar"))) as jar:
        return f"-agentpath:{jar.extract(name, folder)}=start,event=cpu,interval=1ms,collapsed,file=async.txt"


def run(folder: Path) -> None:
    javac, files = unpack_job(folder)
    perf = ["perf", "--buildid-dir", folder / "cache", "record", "-F", 997, "--"]
    peers = {"perf record, which names no Java code": [*perf, *javac],
             "async-profiler": with_flags(javac, async_profiler(folder))}
    floor = "floor: idle sampler and idle agent"
    commands = {"hotasm": [HOTASM, "record", "--", *javac], "another plain run, which shows the noise": javac,
                floor: [build(folder, "idle_sampler"), 997, *with_flags(javac, idle_agent(folder))], **peers}
    unpack_job(folder / "plain")

    def measure(command: Command) -> float:
        return cpu_beside(command, folder, javac, folder / "plain")
    costs = alternate(commands, measure)
    heading(f"CPU time of javac on {len(files)} files, profiler included, over that of a plain run beside it", ROUNDS)
    for name in commands:
        show(name, costs[name], at_most=1.05 if name == "hotasm" else None)
    for name in peers:
        show(f"hotasm over {name.split(',')[0]}", ratios(costs["hotasm"], costs[name]), at_most=1)
    hsdis = call([HOTASM, "hsdis", "--dir"], folder).strip()
    logged = ["env", f"LD_LIBRARY_PATH={hsdis}", *with_flags(javac, *PERFASM_FLAGS)]
    show("perfasm's flags alone (one run)", [measure(logged)])
