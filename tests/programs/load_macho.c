/* Usage: load_macho LIBRARY OFFSET NUMBER. Maps a Mach-O library's code, and calls a function there for a while. */
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

int main(int count, char **words)
{
    int fd = open(words[1], O_RDONLY);
    char *code = mmap(NULL, (size_t)lseek(fd, 0, SEEK_END), PROT_READ | PROT_EXEC, MAP_PRIVATE, fd, 0);
    void (*function)(unsigned, unsigned) = (void (*)(unsigned, unsigned))(code + strtoul(words[2], NULL, 16));
    for (unsigned round = 0; round % 64 || clock() < CLOCKS_PER_SEC / 2; round++)
        function((unsigned)atoi(words[3]), round * 2654435761U);
    return 0;
}
