/* What the system tells about another process. What is not in process.c is in each platform's files. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"
#include "base/vector.h"

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct process_status {
    pid_t pid;       /* Of the process, also when a thread's id was asked about. */
    pid_t inner_pid; /* As it is in its own pid namespace. */
    pid_t parent_pid;
    uid_t user;
    uid_t file_user; /* Who owns the files that it creates. */
    gid_t group;
    uint64_t caught_signals; /* Bit n - 1 for signal n. */
    bool is_stopped, has_ended;
};

typedef VECTOR(pid_t) thread_list;

/* False if there is no such process. */
bool process_read_status(pid_t pid, struct process_status *status);

/* Replaces the list's contents. In order of id. */
void process_list_threads(pid_t pid, thread_list *threads);

/* In any order. */
void process_add_threads(pid_t pid, thread_list *threads);

/* NULL if the thread has gone. */
char *process_thread_name(pid_t pid, pid_t tid);

/* A number that differs between two processes that had the same pid; 0 if there is no such process. */
uint64_t process_birth(pid_t pid);

/* How long it has been running. */
uint64_t process_age(pid_t pid);

/* Of all its threads, living or not; 0 if that cannot be read. */
uint64_t process_cpu_time(pid_t pid);

/* Its /tmp, in its own mount namespace, following no link that it controls; or -1. */
int process_open_temporary_folder(pid_t pid);

/* Whether a path leads to the same file for it as for us. */
bool process_sees_file(pid_t pid, const char *path);

enum process_words { PROCESS_ARGUMENTS, PROCESS_ENVIRONMENT };

/* Appends them, each with its NUL. */
bool process_read_words(pid_t pid, enum process_words which, struct buffer *words);

/* NULL if it has ended. */
char *process_working_folder(pid_t pid);

/* Its command line, as a shell would need it. */
NEVER_NULL char *process_command(pid_t pid);

/* Fails unless it is a running process whose memory map this user may read. */
struct error *process_check(pid_t pid, struct process_status *status);

/* The second half of that. */
struct error *process_check_access(pid_t pid, const struct process_status *status);

/* What a process's CLOCK_MONOTONIC is ahead of the machine's. 0 is ourselves. */
int64_t process_clock_offset(pid_t pid);
