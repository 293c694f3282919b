"""How much faster each twin of tests/findings is, which proves its cause, and how often the findings are right."""
import sys
from pathlib import Path

from pairs import HOTASM, JDK, ROOT, ROUNDS, alternate, call, heading, ratios, report_of, show

sys.path.append(str(ROOT / "tests/system"))
from findings_corpus import PROGRAMS  # noqa: E402


def run(folder: Path) -> None:
    verdicts: dict[bool, list[bool]] = {False: [], True: []}
    heading("Operations a second of each twin, over its original's", ROUNDS)
    for program in PROGRAMS:
        command = program.build(folder, JDK)
        rates = alternate({variant: [*command, variant, program.seconds] for variant in ("slow", "mended")},
                          lambda words: float(call(words, folder).split()[-1]))
        call([HOTASM, "record", *program.words("record"), "--", *command, "slow", program.seconds], folder)
        is_right = any(first["kind"] == program.kind and first["line"] in program.lines and
                       first["file"].endswith(program.name)
                       for first in report_of(folder)["findings"][:1])
        verdicts[program.is_held_out].append(is_right)
        show(program.name + ("" if is_right else ", WRONG FINDING"), ratios(rates["mended"], rates["slow"]),
             at_least=1.1)
    print("Percent of programs whose first finding has the right kind and line")
    for is_held_out, title in ((False, "that the rules were written with"), (True, "written after the rules")):
        show(f"{len(verdicts[is_held_out])} {title}", [100 * sum(verdicts[is_held_out]) / len(verdicts[is_held_out])],
             at_least=95)
