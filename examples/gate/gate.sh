#!/bin/sh
# Usage: gate.sh BASELINE CANDIDATE
# Exits with 3 if the candidate program is more than 10% slower than the baseline program.
set -eu

rm -rf runs
mkdir -p runs/baseline runs/candidate

# The programs take turns, so that a slow minute of the machine affects both.
for run in 1 2 3 4 5 6 7; do
    hotasm record -o "runs/baseline/$run.hotasm" -- "$1" >/dev/null
    hotasm record -o "runs/candidate/$run.hotasm" -- "$2" >/dev/null
done

hotasm diff runs/baseline runs/candidate --format html -o runs/diff.html
hotasm diff runs/baseline runs/candidate --skip-asm --fail-above 10
