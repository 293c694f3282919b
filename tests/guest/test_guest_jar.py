"""The jar unpacks its Arm build and runs it, for a user with no home."""
import shutil

from guest_machine import ARM_BUILD, AS_PLAIN_USER, JAVA, shell_line


def test_the_jar_is_the_command_for_a_plain_user(guest, guest_classes):
    jar = shutil.copy(ARM_BUILD / "share/hotasm/hotasm-jmh.jar", guest.folder)
    record = ["record", "--sampler", "timer", "-o", "/tmp/jar.hotasm", "--", JAVA, "-cp", guest_classes, "Split", 2]
    run = guest.shell(shell_line("env", "HOME=/none", "PATH=", *AS_PLAIN_USER, JAVA, "-jar", jar, *record) +
                      "\nmv /tmp/jar.hotasm profile.hotasm")
    assert "unpacked into /tmp/hotasm-65534/" in run.stderr
    assert "eor" in guest.report().mnemonics("Split::large")
