/*
 * A signal does not say whether it was sent to hotasm or to its whole process group, where the program has it already.
 * An idle child in the group tells the two apart. Only Linux has that program.
 */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

/* All zeros means that there is no witness. */
struct witness {
    pid_t pid;
    int question_fd, answer_fd;
};

/* Starts a witness if it can. The calling thread must block all signals. */
void witness_start(struct witness *witness);

/* Tells whether the witness got this signal too, and makes it forget that. Without a witness, it returns false. */
bool witness_got(struct witness *witness, int number, pid_t sender);

void witness_end(struct witness *witness);
