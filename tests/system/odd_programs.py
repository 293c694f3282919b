"""Programs that are hard to profile without harm, built once a session, and what the timer sampler does with each."""
import os
import shutil

import pytest

from harness import CACHE, build_once, check_call, source

OLD_GLIBC = CACHE / "glibc-2.17/x86_64-conda-linux-gnu/sysroot"

# By habit of habits.c: None if it is sampled, or else words of the reason why it is not.
HABITS = {
    **dict.fromkeys("""waits_for_signals handles_every_signal resets_sigurg has_classic_signal_stack works_in_a_handler
        jumps_out_of_handlers has_a_small_coroutine has_a_full_thread_stack makes_slow_calls closes_all_descriptors
        counts_on_descriptor_numbers has_a_strict_umask forbids_something_else unshares_its_user changes_its_root
        enters_a_mount_namespace changes_user_among_threads cancels_a_thread has_a_c11_thread reads_asynchronously
        ends_its_main_thread_first forks_in_a_thread fails_to_exec execs_with_signals_blocked
        execs_in_a_handler""".split()),
    "blocks_by_system_call": "signal 33",
    "resets_by_system_call": "signal 33",
    "has_tiny_signal_stack": "sigaltstack",
    "tries_many_signal_stacks": "sigaltstack",
    "drops_its_signal_stack": "sigaltstack",
    "forgets_a_local_signal_stack": "sigaltstack",
    "has_no_free_descriptor": "ulimit -n",
    "limits_file_size": "ulimit -f",
    "limits_memory": "ulimit -v",
    "limits_pending_signals": "ulimit -i",
    "forbids_open": "seccomp",
    "forbids_timers": "seccomp",
    "traces_its_child": "tracer",
    "execs_with_no_environment": "env -i",
}
MUSL_HABITS = [name for name in HABITS if name != "has_a_small_coroutine"]
C_WAYS = ["system", "popen", "posix_spawn", "posix_spawnp", "vfork", "execvp", "execle", "fexecve"]


def c_program(name, *flags, compiler="gcc"):
    return [compiler, "-O2", "-g", "-pthread", source(name), *flags, "-o", "{}"]


def go_program(*flags):
    return ["go", "build", *flags, "-o", "{}", source("launcher.go")]


# In a recipe, {} stands for the program's path.
RECIPES = {
    "habits": c_program("habits.c"),
    "habits-musl": c_program("habits.c", compiler="musl-gcc"),
    "jail": c_program("jail.c"),
    "launcher": c_program("launcher.c"),
    "launcher-musl": c_program("launcher.c", compiler="musl-gcc"),
    "launcher-static": c_program("launcher.c", "-static"),
    "launcher-go": go_program(),
    "launcher-go-pie": go_program("-buildmode=pie"),
    "launcher-cgo": go_program("-ldflags=-linkmode=external"),
    "worker": c_program("worker.c"),
    "worker-musl": c_program("worker.c", compiler="musl-gcc"),
    "worker-static": c_program("worker.c", "-static"),
    "worker-32": c_program("worker.c", "-m32", "-idirafter", "/usr/include/x86_64-linux-gnu"),
    "worker-asan": c_program("worker.c", "-fsanitize=address"),
    "worker-tsan": c_program("worker.c", "-fsanitize=thread"),
    "worker-old": c_program("worker.c", f"--sysroot={OLD_GLIBC}", f"-B{OLD_GLIBC}/usr/lib64", f"-L{OLD_GLIBC}/lib64",
                            "-Wl,--as-needed,-rpath,{}.lib,--dynamic-linker,{}.lib/ld-linux-x86-64.so.2"),
    "overflow": ["rustc", "-O", source("overflow.rs"), "-o", "{}"],
}


class Programs:
    """Gives a program's path by its name in RECIPES. It skips the test if this machine lacks the compiler."""

    def __init__(self, folder):
        self.folder = folder
        folder.mkdir(exist_ok=True)

    def __getitem__(self, name):
        path, recipe = self.folder / name, RECIPES[name]
        if not shutil.which(recipe[0]):
            pytest.skip(f"{recipe[0]} is not installed")
        if name == "worker-old" and not OLD_GLIBC.exists():
            pytest.skip("glibc 2.17 is not installed")
        if name == "worker-32" and os.uname().machine != "x86_64":
            pytest.skip("needs x86")
        if path.exists():
            return path
        if name != "worker-old":
            return build_once(path, *recipe)
        check_call(*(str(word).replace("{}", str(path)) for word in recipe))
        # A plain user may not be able to enter the cache.
        os.mkdir(f"{path}.lib")
        for library in "libc.so.6", "ld-linux-x86-64.so.2":
            shutil.copy(OLD_GLIBC / "lib64" / library, f"{path}.lib")
        return path
