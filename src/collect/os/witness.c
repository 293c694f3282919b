#include "collect/os/witness.h"

#include "base/file.h"
#include "base/text.h"
#include "base/vector.h"
#include "collect/os/host.h"
#include "formats/witness_layout.h"

#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

/* A witness that takes longer has been stopped, and signals must not wait for it. */
enum { PATIENCE_MILLISECONDS = 3000 };

static bool read_answer(struct witness *witness)
{
    char answer = 0;
    if (poll(&(struct pollfd){.fd = witness->answer_fd, .events = POLLIN}, 1, PATIENCE_MILLISECONDS) <= 0 ||
        read(witness->answer_fd, &answer, 1) != 1)
        witness_end(witness);
    return answer;
}

static pid_t spawn(int input_fd, int output_fd)
{
    /* What the user preloads is for the program. The variables of a hotasm around this one let that follow. */
    AUTO(vector_free) VECTOR(char *) variables = {0};
    for (char **variable = environ; *variable; variable++)
        if (text_starts_with(*variable, "HOTASM_"))
            vector_push(&variables, *variable);
    vector_push(&variables, NULL);
    AUTO_FREE char *path = host_installed_path("lib/hotasm", WITNESS_NAME);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, input_fd, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output_fd, STDOUT_FILENO);
    pid_t pid;
    int failure = posix_spawn(&pid, path, &actions, NULL, (char *[]){WITNESS_NAME, NULL}, variables.items);
    posix_spawn_file_actions_destroy(&actions);
    return failure ? 0 : pid;
}

void witness_start(struct witness *witness)
{
    int questions[2] = {-1, -1}, answers[2] = {-1, -1};
    pid_t pid = file_pipe(questions, 0) || file_pipe(answers, 0) ? 0 : spawn(questions[0], answers[1]);
    if (pid)
        *witness =
            (struct witness){.pid = pid, .question_fd = file_take(&questions[1]), .answer_fd = file_take(&answers[0])};
    for (int end = 0; end < 2; end++) {
        file_close(&questions[end]);
        file_close(&answers[end]);
    }
    if (pid)
        read_answer(witness);
}

/* Linux signals a group's newest member first, so the witness has the signal by the time that hotasm does. */
bool witness_got(struct witness *witness, int number, pid_t sender)
{
    if (!witness->pid)
        return false;
    struct witness_question question = {.number = number, .sender = sender};
    file_write_all(witness->question_fd, &question, sizeof question);
    return read_answer(witness);
}

void witness_end(struct witness *witness)
{
    if (!witness->pid)
        return;
    file_close(&witness->question_fd);
    file_close(&witness->answer_fd);
    /* As the first process of a pid namespace, hotasm may have reaped it already. */
    if (waitpid(witness->pid, NULL, WNOHANG) == 0) {
        kill(witness->pid, SIGKILL);
        waitpid(witness->pid, NULL, 0);
    }
    witness->pid = 0;
}
