/* What the rules for faults and system calls share: how the kernel was entered, which even a plain user's samples tell.
 */
#pragma once

#include "analyze/diagnostics/unsampled_time.h"
#include "analyze/findings/causes.h"

#define SMALLEST_KERNEL_SHARE 0.15

#define MOVES_DATA                                                                                                     \
    TEXT_LIST("read", "write", "pread*", "pwrite*", "readv", "writev", "fread", "fwrite", "send*", "recv*",            \
              "java.io.*::read*", "java.io.*::write*", "sun.nio.*::*read*", "sun.nio.*::*write*")

bool follows_system_call(const struct code *code, const struct isa *isa, uint32_t offset);

/*
 * Returns the samples at system calls' instructions, by the function that has the instruction. An interrupt that comes
 * while a call returns is taken just after it, and the timer sampler has all of the call's time there.
 */
struct causes find_system_call_entries(const struct finding_search *search);

/* Tells whether a function's system calls put a thread to sleep or wake one, and so are an effect of locks or waits. */
bool is_for_waiting(const char *function);

/* Returns the share of the entries that is for waiting. */
double entries_for_waiting(const struct causes *entries);

/* Returns the share of those that are neither for waiting nor for mapping pages. */
double entries_for_work(const struct causes *entries);

bool gives_pages_back(const char *call);

/* Returns "write" for "__GI___libc_write". */
const char *plain_call_name(const char *function);

/* Names the system call that a piece of the kernel's time with a stack is for, or returns NULL. */
const char *system_call_of(struct finding_search *search, const struct time_piece *piece);

/* A program that is nearly always in a kernel which cannot be sampled has few samples, and those have to do. */
bool is_enough_of_a_sign(const struct report *report, double share);

/* This is hidden_kernel_share, or the kernel's share that the timer sampler has put on the instructions which entered
 * it. */
double unseen_kernel_share(const struct report *report);

/* Adds evidence that gives that share, and the `sign` of what it was for. */
void tell_unseen_kernel(struct finding_search *search, struct finding *finding, const char *sign);
