"""What sampling takes from a running thread. It is far less noisy than a score, since it times each interrupt."""
from pathlib import Path

from pairs import HOTASM, ROUNDS, alternate, build, call, heading, ratios, show


def run(folder: Path) -> None:
    gaps = build(folder, "gaps")
    commands = {"hotasm record": [HOTASM, "record", "--", gaps], "plain": [gaps],
                "floor: idle sampler": [build(folder, "idle_sampler"), 997, gaps],
                "hotasm record -F 249": [HOTASM, "record", "-F", 249, "--", gaps]}
    left = alternate(commands, lambda command: 1 - float(call(command, folder)))
    plain = left.pop("plain")
    heading("The time that interrupts leave to a thread, over a plain run's", ROUNDS)
    for name, values in left.items():
        show(name, ratios(values, plain))
