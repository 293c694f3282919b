"""Asks real shells what they would complete. Bash and zsh do that only on a terminal."""
import os
import pty
import select
import subprocess

BASH = r"""
PS1='ready> '
{prelude}
source {share}/bash-completion/completions/hotasm
report() {{ _hotasm "$@"; printf '%s\n' "${{COMPREPLY[@]}}" >>{answer}; COMPREPLY=(); }}
complete -F report hotasm
"""

ZSH = r"""
PS1='ready> '
fpath=({share}/zsh/site-functions $fpath)
autoload -U compinit && compinit -u -D
bindkey -e
compadd() {{
    local -a found
    if [[ ${{@[1,(i)(-|--)]}} != *-[OAD]\ * ]]; then
        builtin compadd -O found "$@"
        print -rl -- $found >>{answer}
    fi
    builtin compadd "$@"
}}
"""


class TerminalShell:
    def __init__(self, command, setup, share, folder, prelude=""):
        self.answer = folder / "tmp/answer"
        (folder / "tmp/setup").write_text(setup.format(share=share, answer=self.answer, prelude=prelude))
        self.terminal, other_end = pty.openpty()
        self.process = subprocess.Popen(["setsid", "--ctty", *command], cwd=folder, stdin=other_end, stdout=other_end,
                                        stderr=other_end, env={"PATH": os.environ["PATH"], "TERM": "dumb"})
        os.close(other_end)
        self.type("source tmp/setup\n")

    def type(self, keys):
        os.write(self.terminal, f"{keys}\x15echo done-$((6 * 7))\n".encode())
        screen = b""
        # Keys that came before the prompt would be taken by the terminal, and not by the shell's line editor.
        while b"ready>" not in screen.partition(b"done-42")[2]:
            assert select.select([self.terminal], [], [], 60)[0], screen
            screen += os.read(self.terminal, 65536)

    def complete(self, line):
        self.answer.write_text("")
        self.type(f"{line}\t")
        return {word.rstrip("/ ") for word in self.answer.read_text().splitlines() if word}

    def close(self):
        self.process.kill()
        self.process.wait()
        os.close(self.terminal)


class Fish:
    def __init__(self, share, folder):
        self.script, self.folder = share / "fish/vendor_completions.d/hotasm.fish", folder

    def complete(self, line):
        result = subprocess.run(["fish", "-c", "source $argv[1]; complete -C $argv[2]", self.script, line],
                                cwd=self.folder, env={"PATH": os.environ["PATH"], "HOME": self.folder / "tmp"},
                                capture_output=True, text=True)
        assert result.stderr == ""
        return {row.split("\t")[0].split("=")[-1].rstrip("/") for row in result.stdout.splitlines()}

    def close(self):
        pass


def open_shell(name, share, folder):
    if name == "fish":
        return Fish(share, folder)
    if name == "zsh":
        return TerminalShell(["zsh", "-f"], ZSH + "unsetopt autolist automenu\n", share, folder)
    prelude = "source /usr/share/bash-completion/bash_completion" if name == "bash-completion" else ""
    return TerminalShell(["bash", "--norc"], BASH, share, folder, prelude)
