/* What the system tells about another process. What is not in process.c is in each platform's files. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"
#include "base/vector.h"

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct process_status {
    pid_t pid;       /* This is the process's id, even if a thread's id was asked about. */
    pid_t inner_pid; /* This is its id in its own pid namespace. */
    pid_t parent_pid;
    uid_t user;
    uid_t file_user; /* This user owns the files that it creates. */
    gid_t group;
    uint64_t caught_signals; /* Bit n - 1 is set if it has a handler for signal n. */
    bool is_stopped, has_ended;
};

typedef VECTOR(pid_t) thread_list;

/* Returns false if there is no such process. */
bool process_read_status(pid_t pid, struct process_status *status);

/* Replaces the list's contents with the process's threads, in order of id. */
void process_list_threads(pid_t pid, thread_list *threads);

/* Appends the process's threads in any order. */
void process_add_threads(pid_t pid, thread_list *threads);

/* Returns a name that the caller frees, or NULL if the thread has gone. */
char *process_thread_name(pid_t pid, pid_t tid);

/* Returns a start time that tells apart two processes that had the same pid, or 0 if there is no such process. */
uint64_t process_birth(pid_t pid);

/* Returns how long the process has been running, or 0 if there is no such process. */
uint64_t process_age(pid_t pid);

/* Returns the CPU time of all its threads, living or not, or 0 if that cannot be read. */
uint64_t process_cpu_time(pid_t pid);

struct cpu_usage {
    uint64_t total, kernel;
};

struct process_name {
    char text[32];
};

struct process_usage {
    struct process_name name;
    pid_t parent_pid;
    uint64_t birth;
    struct cpu_usage own;
    struct cpu_usage reaped; /* The children that it has waited for used this. It is 0 on macOS and FreeBSD. */
    bool is_ready_to_run, has_ended;
};

/* Returns false if there is no such process. */
bool process_read_usage(pid_t pid, struct process_usage *usage);

/* Appends the pids of all processes. On macOS and FreeBSD it appends none. */
void process_add_all(thread_list *pids);

/* Returns the last pid that the system gave out, or -1 if it does not tell. */
long long process_latest_pid(void);

/* Tells whether a process looks as one does after the exec of a setuid, capable or unreadable file. */
bool process_is_privileged(pid_t pid);

/* Opens /tmp in the process's mount namespace, following no link that it controls. Returns a descriptor, or -1. */
int process_open_temporary_folder(pid_t pid);

/* Tells whether a path leads to the same file for the process as for us. */
bool process_sees_file(pid_t pid, const char *path);

enum process_words { PROCESS_ARGUMENTS, PROCESS_ENVIRONMENT };

/* Appends the process's arguments or its environment, each word with its NUL. Returns false on failure. */
bool process_read_words(pid_t pid, enum process_words which, struct buffer *words);

/* Returns its command line, quoted for a shell. The caller frees it. */
NEVER_NULL char *process_command(pid_t pid);

/* Fails unless it is a running process whose memory map this user may read. */
struct error *process_check(pid_t pid, struct process_status *status);

/* Fails unless this user may read the memory map of the process. */
struct error *process_check_access(pid_t pid, const struct process_status *status);

/* Returns how far a process's CLOCK_MONOTONIC is ahead of the machine's. A pid of 0 means hotasm itself. */
int64_t process_clock_offset(pid_t pid);
