# What ./dev installs, by Debian's and Maven Central's names.
# shellcheck shell=bash disable=SC2034

# The oldest and newest JDKs differ most; Debian has only one, so the others come from conda-forge.
JDK_VERSIONS=(8 11 17 21 25)
MACOS_JVMS=({17.0.9.2,21.0.8.2,25.0.2.1}:x86_64 21.0.8.2:arm64)
MORE_MACOS_JVMS=({17.0.9.2,25.0.2.1}:arm64)

BUILD_PACKAGES=(gcc libc6-dev cmake ninja-build default-jdk-headless maven libzydis-dev libdw-dev libelf-dev libzstd-dev
    zlib1g-dev liblzma-dev libiberty-dev libexpat1-dev libminizip-dev libpfm4-dev libbpf-dev clang libmono-2.0-dev systemtap-sdt-dev
    libbz2-dev libllvm19)
TEST_PACKAGES=(libcmocka-dev python3 python3-pytest g++ binutils xz-utils util-linux libc6-dbg linux-perf time
    llvm unzip openjdk-17-source nodejs mono-runtime mono-mcs bpftrace golang-go chromium chromium-driver firefox-esr python3-selenium binutils-aarch64-linux-gnu
    libc6-arm64-cross gcc-aarch64-linux-gnu libc6-dev-arm64-cross)
LINT_PACKAGES=(clang-format clang-tidy shellcheck flake8 mypy git)
PACKAGING_PACKAGES=(dpkg-dev git)
TEST_PACKAGES+=("${PACKAGING_PACKAGES[@]}" man-db bash-completion zsh fish procps)
# Other toolchains and C libraries, and the programs that tests run plain and profiled.
TEST_PACKAGES+=(lld mold dwz debuginfod iproute2 rustc clang-19 lld-19 llvm-19 musl-tools patchelf tmux make
    sqlite3 perl gdb strace valgrind qemu-user)
# Debian's gcc-multilib would remove the cross compiler of ./dev arm.
[[ $(uname -m) != x86_64 ]] || TEST_PACKAGES+=(libc6-dev-i386 "lib32gcc-$(gcc -dumpversion 2>/dev/null || echo 12)-dev")

JMH_CORE=org.openjdk.jmh:jmh-core:1.37
ASYNC_PROFILER=tools.profiler:async-profiler:4.1
BENCHMARK_JARS=("$JMH_CORE" org.openjdk.jmh:jmh-generator-annprocess:1.37 net.sf.jopt-simple:jopt-simple:5.0.4
    org.apache.commons:commons-math3:3.6.1 org.jctools:jctools-core:4.0.5)
KOTLIN_JARS=(org.jetbrains.kotlin:kotlin-{compiler-embeddable,stdlib,script-runtime}:2.0.21
    org.jetbrains.kotlin:kotlin-reflect:1.6.10 org.jetbrains.kotlinx:kotlinx-coroutines-core-jvm:1.6.4
    org.jetbrains.intellij.deps:trove4j:1.0.20200330 org.jetbrains:annotations:13.0)

# Debian's name, Homebrew's and FreeBSD's. Any other package is built in there, or is of use only on Linux.
OTHER_NAMES=("cmake cmake cmake-core" "ninja-build ninja ninja" "default-jdk-headless openjdk openjdk21"
    "maven maven maven" "libzydis-dev zydis zydis" "libdw-dev - elfutils" "libzstd-dev zstd zstd"
    "libexpat1-dev - expat" "libminizip-dev minizip minizip" "libllvm19 llvm llvm19" "libcmocka-dev cmocka cmocka"
    "python3 - python3")

ZIG=ziglang==0.15.2
ARM_PACKAGES=(libc6-dev libzydis-dev libzycore-dev libdw-dev libelf-dev libzstd-dev zlib1g-dev liblzma-dev libiberty-dev
    libexpat1-dev libminizip-dev libpfm4-dev libbpf-dev libbz2-dev util-linux)
ARM_TEST_PACKAGES=(libcmocka-dev libllvm19 openjdk-17-jre-headless)
ARM_CROSS_PACKAGES=(gcc-aarch64-linux-gnu libc6-arm64-cross libc6-dev-arm64-cross python3-pytest)
GUEST_PACKAGES=(qemu-system-arm cpio xz-utils)
