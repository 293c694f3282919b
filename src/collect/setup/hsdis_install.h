/* Puts hotasm's hsdis plug-in where a JDK looks for one. */
#pragma once

#include "base/arena.h"
#include "base/error.h"
#include "base/vector.h"

#include <stdbool.h>

struct error *hsdis_find(char **path);

struct hsdis_installation {
    struct arena arena;
    VECTOR(const char *) steps; /* What was done, in words. */
};

/* `jdk` is a home folder or a java program. Only with `force` does it take the place of another plug-in. */
struct error *hsdis_install(const char *jdk, bool force, struct hsdis_installation *installation);

void hsdis_installation_free(struct hsdis_installation *installation);
