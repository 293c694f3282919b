/* Stands in for a Node single executable, with the file "blob" in its note. It prints the V8 flags that it is given. */
#include <stdio.h>

__asm__(".pushsection .note.sea, \"a\", %note\n"
        ".balign 4\n"
        ".long 14, 2f - 1f, 0\n"
        ".asciz \"NODE_SEA_BLOB\"\n"
        ".balign 4\n"
        "1: .incbin \"blob\"\n"
        "2: .balign 4\n"
        ".popsection");

int start_node(void) __asm__("_ZN4node5StartEiPPc");
void set_flags(const char *flags) __asm__("_ZN2v82V818SetFlagsFromStringEPKc");

int start_node(void)
{
    return 0;
}

void set_flags(const char *flags)
{
    puts(flags);
}

int main(void)
{
    return start_node();
}
