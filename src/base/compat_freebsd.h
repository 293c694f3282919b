/* What Linux declares and FreeBSD leaves to the program. The build puts this before every source file. */
#pragma once

extern char **environ;
