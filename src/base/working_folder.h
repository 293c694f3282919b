/* Lets hotasm leave its working folder while a program runs, and still find what was named from there. */
#pragma once

#include "base/memory.h"

/* Returns the folder's path, which the caller frees, or NULL if this user cannot get there by its path. */
char *working_folder_path(void);

/* Returns a path that leads to the same place from anywhere, if working_folder_path gives one. The caller frees it. */
NEVER_NULL char *working_folder_anchor(const char *path);
