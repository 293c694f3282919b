/* The sampled threads on Linux, each with a timer on its CPU time. All this may be called in a signal handler. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/*
 * The timers send a signal that glibc and musl keep for themselves: glibc for setuid, and musl for pthread_cancel.
 * sigfillset leaves it out, and sigaction refuses it, so a program does not block it, wait for it or handle it.
 */
#define SAMPLING_SIGNAL 33
#define SAMPLING_SIGNAL_BIT (1ULL << (SAMPLING_SIGNAL - 1))

struct thread {
    atomic_bool is_taken;
    _Atomic pid_t tid;
    atomic_int timer;   /* This is the kernel's id plus one, or 0 if there is no timer. */
    char *signal_stack; /* Once it is mapped, it stays for the next thread that has this entry. */
    /* These hold what a new thread is to run, until it does. */
    void *routine, *argument;
};

/* Sets the CPU time between samples. With 0, it deletes all timers, and no more can be started. */
void threads_set_interval(uint64_t nanoseconds);

/* Takes a free entry. Returns NULL, and reports that, if there is none. */
struct thread *threads_take(void);

/* Deletes the entry's timer, and frees the entry. */
void threads_release(struct thread *thread);

/* Steps through the entries that have ever been taken. It starts with NULL, and ends with it. */
struct thread *threads_next(struct thread *thread);

/* Returns the entry of this thread, or NULL. */
struct thread *threads_find(pid_t tid);

/* Tells whether a signal's value is one of our entries, as it is from our timers. */
bool threads_contain(const void *pointer);

/* Starts the thread's timer unless it has one. A failure is reported. */
void threads_start_timer(struct thread *thread);

/* Returns false if the thread had no timer. */
bool threads_stop_timer(struct thread *thread);

/* Tells whether RLIMIT_SIGPENDING leaves the program enough, since each timer counts against it. */
bool threads_fit_signal_limit(void);

/* In the child of a fork, forgets all timers, and frees every entry but `survivor`, which may be NULL. */
void threads_forget_in_child(const struct thread *survivor);
