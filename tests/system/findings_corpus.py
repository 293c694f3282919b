"""
The programs of tests/findings. Each is slow for one cause, and has a twin in which that is mended.

A comment "finding: KIND" marks the line that the first finding must give. Several lines may have it, if any will do.
These comments may stand anywhere:
  flags: ...       for the compiler of a C program, or for the JVM
  record: ...      for hotasm record
  seconds: N       how long to run, if two are too few
  says: TEXT       the finding's summary, evidence or advice must have this text
  still true       the twin may get the same kind of finding
  always run       CI runs it, though it is not the first of its kind
  held out         the program was written after the rules
"""
import re
import shlex

from harness import ROOT, check_call

FOLDER = ROOT / "tests/findings"
COMPILERS = {".c": ["gcc", "-O2", "-g", "-pthread"], ".cc": ["g++", "-O2", "-g", "-pthread"],
             ".rs": ["rustc", "-O", "-g"]}


class Program:
    def __init__(self, path):
        self.path = path
        self.name = path.name
        self.text = path.read_text()
        self.is_java = path.suffix == ".java"
        self.kind = next(iter(self.settings("finding")), None)
        self.lines = [number for number, line in enumerate(self.text.splitlines(), 1) if self.kind and
                      f"finding: {self.kind}" in line]
        self.is_held_out = self.has("held out")

    def settings(self, name):
        return re.findall(rf"(?://|/\*) {name}: (.*?)(?: \*/)?$", self.text, re.MULTILINE)

    def words(self, name):
        return shlex.split(" ".join(self.settings(name)))

    def has(self, remark):
        return bool(re.search(rf"(?://|/\*) {remark}\b", self.text))

    def build(self, folder, java_home):
        """Returns the command, which still lacks "slow" or "mended" and the seconds."""
        if self.is_java:
            classes = folder / "classes"
            if not (classes / f"{self.path.stem}.class").exists():
                classes.mkdir(exist_ok=True)
                check_call(java_home / "bin/javac", "-g", "-d", classes, *FOLDER.glob("*.java"))
            return [java_home / "bin/java", *self.words("flags"), "-cp", classes, self.path.stem]
        program = folder / self.path.stem
        flags = [FOLDER / word if (FOLDER / word).is_file() else word for word in self.words("flags")]
        if not program.exists():
            check_call(*COMPILERS[self.path.suffix], self.path, *flags, "-o", program)
        return [program]

    @property
    def seconds(self):
        return next(iter(self.settings("seconds")), "2")


PROGRAMS = [program for path in sorted(FOLDER.iterdir()) if path.suffix in (".java", *COMPILERS)
            if (program := Program(path)).kind]
