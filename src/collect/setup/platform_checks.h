/* The checks that differ between systems. Each platform has one file. */
#pragma once

#include "collect/setup/check_list.h"

/* The names that one package has in each system's package manager. */
struct package {
    const char *debian, *homebrew, *freebsd;
    const char *conda; /* This is used where Debian has no such package. */
};

void platform_checks_run(struct check_list *checks);

/* Returns the command that installs a package here, in the list's arena. */
const char *platform_install_command(struct check_list *checks, struct package package);
