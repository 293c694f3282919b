#include "hook/program_notes.h"

#include <link.h>
#include <stdbool.h>
#include <string.h>

static int take_first(struct dl_phdr_info *library, size_t size, void *program)
{
    *(struct dl_phdr_info *)program = (struct dl_phdr_info){
        .dlpi_addr = library->dlpi_addr, .dlpi_phdr = library->dlpi_phdr, .dlpi_phnum = library->dlpi_phnum};
    return true;
}

/* A tool that edits programs may leave a segment of notes that nothing maps. */
static bool is_mapped(const struct dl_phdr_info *program, const Elf64_Phdr *notes)
{
    for (const Elf64_Phdr *load = program->dlpi_phdr; load < program->dlpi_phdr + program->dlpi_phnum; load++)
        if (load->p_type == PT_LOAD && load->p_flags & PF_R && notes->p_vaddr >= load->p_vaddr &&
            notes->p_vaddr + notes->p_filesz <= load->p_vaddr + load->p_filesz)
            return true;
    return false;
}

static size_t padded(size_t size)
{
    return (size + 3) & ~(size_t)3;
}

static const void *find_in_segment(const char *notes, size_t total, const char *name, size_t *size)
{
    Elf64_Nhdr note;
    for (size_t at = 0; at + sizeof note <= total;) {
        memcpy(&note, notes + at, sizeof note);
        size_t contents = at + sizeof note + padded(note.n_namesz);
        if (contents + note.n_descsz > total)
            break;
        *size = note.n_descsz;
        if (note.n_namesz > strlen(name) && strncmp(notes + at + sizeof note, name, note.n_namesz) == 0)
            return notes + contents;
        at = contents + padded(note.n_descsz);
    }
    return NULL;
}

const void *program_notes_find(const char *name, size_t *size)
{
    struct dl_phdr_info program = {0};
    dl_iterate_phdr(take_first, &program);
    const void *found = NULL;
    for (size_t i = 0; i < program.dlpi_phnum && !found; i++) {
        const Elf64_Phdr *segment = &program.dlpi_phdr[i];
        if (segment->p_type == PT_NOTE && is_mapped(&program, segment))
            found =
                find_in_segment((const char *)(program.dlpi_addr + segment->p_vaddr), segment->p_filesz, name, size);
    }
    return found;
}
