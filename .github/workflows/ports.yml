# NOT YET RUN: this was written without a Mac or an Arm machine, so it starts only by hand.
# When it passes, add push and pull_request below, and update docs/platforms.md.
name: ports
on: workflow_dispatch

permissions:
  contents: read

jobs:
  port:
    strategy:
      fail-fast: false
      matrix:
        runner: [macos-15, macos-15-intel, ubuntu-24.04-arm]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - name: Unit tests
        run: ./dev test unit/
      - name: The self-test, as a plain user
        run: build/bin/hotasm doctor --self-test
      - name: The self-test, as root
        if: ${{ !cancelled() }}
        run: sudo env "PATH=$PATH" build/bin/hotasm doctor --self-test
      - name: The self-test, with the JDKs whose tables are hidden on macOS
        if: ${{ !cancelled() }}
        run: |
          for version in 17 21; do
            home=$(printenv "JAVA_HOME_${version}_X64" || printenv "JAVA_HOME_${version}_arm64" || printenv "JAVA_HOME_${version}_ARM64")
            PATH="$home/bin:$PATH" build/bin/hotasm doctor --self-test
          done
      - name: A native program, as a plain user
        run: |
          cc -O2 -g tests/workloads/split.c -o split
          build/bin/hotasm doctor
          build/bin/hotasm run --format json -o native.json -- ./split
          jq -e '.methods[0].name == "large" and .regions[0].missing == null' native.json
      - name: A JVM
        run: |
          javac -d classes tests/workloads/Split.java
          build/bin/hotasm run --format json -o java.json -- java -cp classes Split
          jq -e '.innermost[0].name == "Split::large" and .regions[0].missing == null' java.json
      - name: hsdis
        run: |
          sudo build/bin/hotasm hsdis --install "$JAVA_HOME"
          "$JAVA_HOME/bin/java" -XX:+UnlockDiagnosticVMOptions -XX:CompileCommand=print,Split::large -cp classes Split >listing
          grep -E '0x[0-9a-f]+: +(imul|mul|madd)' listing
      - name: DTrace
        if: runner.os == 'macOS'
        run: |
          build/bin/hotasm run --sampler dtrace --format json -o dtrace.json -- ./split
          jq -e '.methods[0].name == "large"' dtrace.json
