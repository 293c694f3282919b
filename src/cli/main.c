#include "base/text.h"
#include "cli/command_table.h"
#include "cli/terminal.h"
#include "collect/os/shell_status.h"
#include "collect/os/signals.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

static void print_overview(FILE *stream)
{
    fputs("hotasm shows which machine instructions a program spends its time on.\n\n"
          "Usage: hotasm COMMAND [OPTION...]\n\nCommands:\n",
          stream);
    for (size_t i = 0; commands[i]; i++)
        fprintf(stream, "  %-8s %s\n", commands[i]->name, commands[i]->summary);
    fputs("\nExamples:\n  hotasm run -- java -jar app.jar\n  hotasm run -- ./a.out\n\n"
          "\"hotasm COMMAND --help\" describes a command, and \"hotasm --version\" prints the version.\n",
          stream);
}

/* A file of ours must never get the number of a closed standard stream. The program still finds it closed. */
static void reserve_standard_streams(void)
{
    int fd;
    do
        fd = open("/dev/null", O_RDONLY | O_CLOEXEC);
    while (fd >= 0 && fd <= STDERR_FILENO);
    if (fd >= 0)
        close(fd);
}

static int run_chosen_command(int count, char **words)
{
    if (count < 2) {
        print_overview(stderr);
        return EXIT_USAGE;
    }
    if (text_equal(words[1], "--version") || text_equal(words[1], "-V"))
        return puts("hotasm " HOTASM_VERSION) < 0;
    bool wants_help = text_equal(words[1], "--help") || text_equal(words[1], "-h") || text_equal(words[1], "help");
    if (wants_help && count == 2) {
        print_overview(stdout);
        return 0;
    }
    struct nearest nearest = {.word = words[1 + wants_help]};
    for (size_t i = 0; commands[i]; i++) {
        if (text_equal(nearest.word, commands[i]->name))
            return commands[i]->main(commands[i], wants_help ? (char *[]){"--help", NULL} : words + 2);
        nearest_offer(&nearest, commands[i]->name);
    }
    if (nearest.best)
        print_message("there is no command \"%s\"; did you mean \"%s\"?", nearest.word, nearest.best);
    else
        print_message(
            "there is no command \"%s\"; to profile a program, use \"hotasm run -- PROGRAM\", or see \"hotasm --help\"",
            nearest.word);
    return EXIT_USAGE;
}

int main(int count, char **words)
{
    reserve_standard_streams();
    signals_set_stop_listener(terminal_pause_progress);
    int status = run_chosen_command(count, words);
    if (status <= STATUS_SIGNAL_BASE)
        return status;
    /* Whoever started us can tell a signal from an exit status. A shell ends its loop only for a real SIGINT. */
    fflush(NULL);
    signals_end_by(status - STATUS_SIGNAL_BASE);
    return SHELL_SIGNAL_BASE + status - STATUS_SIGNAL_BASE;
}
