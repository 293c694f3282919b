/* Puts hotasm's hsdis plug-in where a JDK looks for one. */
#pragma once

#include "base/arena.h"
#include "base/error.h"
#include "base/vector.h"

#include <stdbool.h>

/* Gives the path of hotasm's own copy of the plug-in. The caller frees it, even after an error. */
struct error *hsdis_find(char **path);

struct hsdis_installation {
    struct arena arena;
    VECTOR(const char *) steps; /* These tell the user what was done. */
};

/* Installs the plug-in into `jdk`, a home folder or a java program. It replaces another plug-in only with `force`. */
struct error *hsdis_install(const char *jdk, bool force, struct hsdis_installation *installation);

void hsdis_installation_free(struct hsdis_installation *installation);
