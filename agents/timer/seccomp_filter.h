#pragma once

#include <linux/filter.h>
#include <stdbool.h>

/* Tells whether a seccomp filter allows every system call that the agent makes, whatever its arguments. */
bool seccomp_filter_allows_agent(const struct sock_fprog *filter);
