#include "capture/dwarf/dwarf_index.h"

#include "capture/dwarf/dwarf_ranges.h"

#include <dwarf.h>

/* What has been read of a unit of the linked file or of its supplement. */
struct unit_contents {
    const struct dwarf_unit *unit;
    struct line_program lines;
    bool has_functions;
    const struct dwarf_unit *entries; /* This is the split unit, or else the unit itself. */
    struct dwarf_file split_file;
    const char *split_problem;
    dwarf_spans functions; /* The value of each is the offset of its entry. */
    struct dwarf_faults faults;
};

struct dwarf_index {
    struct dwarf_source source;
    struct dwarf_file file, supplement;
    struct dwarf_faults faults, faults_of_opening;
    dwarf_spans units; /* The value of each is the index of its unit. */
    struct map contents;
    struct dwarf_names names;
};

static void add_faults(struct dwarf_faults *faults, struct dwarf_faults more)
{
    faults->is_damaged |= more.is_damaged;
    faults->lacks_supplement |= more.lacks_supplement;
    faults->missing_section = faults->missing_section ? faults->missing_section : more.missing_section;
}

static struct unit_contents *new_contents(struct dwarf_index *index, const struct dwarf_unit *unit)
{
    struct unit_contents *contents = memory_zeroed(1, sizeof *contents);
    contents->unit = contents->entries = unit;
    map_set_pointer(&index->contents, (uintptr_t)unit, 0, contents);
    return contents;
}

/* Returns the contents, with the line program read. Their faults are kept, to be told again at each later use. */
static struct unit_contents *contents_of(struct dwarf_index *index, const struct dwarf_unit *unit)
{
    struct unit_contents *contents = map_get_pointer(&index->contents, (uintptr_t)unit, 0);
    if (contents) {
        add_faults(&index->faults, contents->faults);
        return contents;
    }
    contents = new_contents(index, unit);
    struct dwarf_faults before = index->faults;
    index->faults = (struct dwarf_faults){0};
    struct dwarf_entry root;
    if (dwarf_entry_read(unit, unit->root, &root) && root.values[ATTRIBUTE_LINE_PROGRAM].form) {
        contents->lines.build_folder = dwarf_unit_string(unit, root.values[ATTRIBUTE_FOLDER]);
        line_program_read(&contents->lines, unit, root.values[ATTRIBUTE_LINE_PROGRAM].number, index->source.code);
    }
    contents->faults = index->faults;
    add_faults(&index->faults, before);
    return contents;
}

static void add_unit_by_its_lines(struct dwarf_index *index, const struct line_program *lines, size_t number)
{
    vector_each (sequence, &lines->spans)
        vector_push(&index->units, {.range = sequence->range, .value = number});
}

/* The ranges come from the units themselves, because .debug_aranges is often absent or incomplete. */
static void add_unit(struct dwarf_index *index, size_t number)
{
    const struct dwarf_unit *unit = &index->file.units.items[number];
    struct dwarf_entry root;
    if (!dwarf_entry_read(unit, unit->root, &root) || root.tag == DW_TAG_partial_unit)
        return;
    size_t count = index->units.count;
    dwarf_ranges_add(&root, index->source.code, number, &index->units);
    /* Strict DWARF 2 gives one range at most, and the section that lists ranges may have been removed. */
    bool has_no_range = index->units.count == count && !root.values[ATTRIBUTE_HIGH_PC].form;
    if (has_no_range || unit->encoding.version == 2)
        add_unit_by_its_lines(index, &contents_of(index, unit)->lines, number);
}

/* Without entries, each line program stands for a unit. */
static void add_bare_line_programs(struct dwarf_index *index)
{
    struct cursor section = cursor_over(index->file.sections.of[SECTION_LINE]);
    for (uint8_t offset_size; cursor_left(&section); dwarf_take_contribution(&section, &offset_size))
        vector_push(
            &index->file.units,
            {.file = &index->file, .encoding = {.address_size = 8, .offset_size = 4}, .start = section.position});
    enum dwarf_section missing = index->file.sections.of[SECTION_INFO].size ? SECTION_ABBREV : SECTION_INFO;
    vector_each (unit, &index->file.units) {
        struct unit_contents *contents = new_contents(index, unit);
        contents->has_functions = true;
        contents->faults.missing_section = dwarf_section_name(missing);
        line_program_read(&contents->lines, unit, unit->start, index->source.code);
        add_unit_by_its_lines(index, &contents->lines, (size_t)(unit - index->file.units.items));
    }
}

struct dwarf_index *dwarf_index_new(const struct dwarf_source *source)
{
    struct dwarf_index *index = memory_zeroed(1, sizeof *index);
    index->source = *source;
    index->file = (struct dwarf_file){.sections = source->sections, .faults = &index->faults};
    if (source->supplement) {
        index->supplement = (struct dwarf_file){.sections = *source->supplement, .faults = &index->faults};
        index->file.supplement = &index->supplement;
        dwarf_file_open(&index->supplement);
    }
    if (source->sections.of[SECTION_INFO].size && source->sections.of[SECTION_ABBREV].size) {
        dwarf_file_open(&index->file);
        for (size_t i = 0; i < index->file.units.count; i++)
            add_unit(index, i);
    } else {
        add_bare_line_programs(index);
        if (!source->sections.of[SECTION_LINE].size)
            index->faults.missing_section = dwarf_section_name(SECTION_LINE);
    }
    dwarf_spans_seal(&index->units);
    index->faults_of_opening = index->faults;
    return index;
}

static struct dwarf_unit *open_split(struct dwarf_file *file, uint64_t id)
{
    dwarf_file_open(file);
    vector_each (unit, &file->units)
        if (unit->split_id == id)
            return unit;
    return NULL;
}

bool dwarf_sections_have_split(const struct dwarf_sections *sections, uint64_t id)
{
    AUTO(dwarf_file_close) struct dwarf_file file = {.sections = *sections, .faults = &(struct dwarf_faults){0}};
    return open_split(&file, id);
}

static void join_split(struct dwarf_index *index, struct unit_contents *contents, const struct dwarf_entry *root)
{
    const struct dwarf_unit *skeleton = contents->unit;
    const struct split_reference reference = {.name = dwarf_unit_string(skeleton, root->values[ATTRIBUTE_SPLIT_NAME]),
                                              .build_folder = contents->lines.build_folder,
                                              .id = skeleton->split_id};
    contents->split_file.faults = &index->faults;
    contents->split_problem =
        index->source.find_split(index->source.context, reference, &contents->split_file.sections);
    if (contents->split_problem)
        return;
    const struct dwarf_unit *split = open_split(&contents->split_file, reference.id);
    vector_each (unit, &contents->split_file.units)
        unit->skeleton = skeleton;
    index->faults.is_damaged |= !split;
    contents->entries = split ? split : skeleton;
}

static bool may_hold_functions(uint64_t tag)
{
    return tag == DW_TAG_namespace || tag == DW_TAG_module || tag == DW_TAG_class_type ||
           tag == DW_TAG_structure_type || tag == DW_TAG_union_type || tag == DW_TAG_enumeration_type ||
           tag == DW_TAG_subprogram || tag == DW_TAG_lexical_block;
}

static void index_functions(struct dwarf_index *index, struct unit_contents *contents)
{
    struct dwarf_walk walk = {0};
    if (!dwarf_entry_read(contents->unit, contents->unit->root, &walk.entry))
        return;
    if (walk.entry.values[ATTRIBUTE_SPLIT_NAME].form)
        join_split(index, contents, &walk.entry);
    if (!dwarf_entry_read(contents->entries, contents->entries->root, &walk.entry))
        return;
    while (dwarf_walk_next(&walk, !walk.depth || may_hold_functions(walk.entry.tag)))
        if (walk.entry.tag == DW_TAG_subprogram)
            dwarf_ranges_add(&walk.entry, index->source.code, walk.entry.offset, &contents->functions);
    dwarf_spans_seal(&contents->functions);
}

/* Returns the unit's contents with its functions indexed. Only its faults remain noted. */
static struct unit_contents *enter_unit(struct dwarf_index *index, uint64_t number)
{
    index->faults = (struct dwarf_faults){0};
    struct unit_contents *contents = contents_of(index, &index->file.units.items[number]);
    if (!contents->has_functions) {
        contents->has_functions = true;
        index_functions(index, contents);
        contents->faults = index->faults;
    }
    return contents;
}

static bool has_rows_in(const struct line_program *lines, struct address_range range)
{
    AUTO(vector_free) dwarf_spans sequences = dwarf_spans_overlapping(&lines->spans, range);
    return sequences.count;
}

/* Each fit is better than the one before. gold leaves dropped functions at small addresses, over others. */
enum fit { FIT_NONE, FIT_UNIT, FIT_LINES, FIT_START, FIT_NAME };

struct search {
    struct address_range range;
    struct method_name name; /* Without a name, any function that holds the range will do. */
    enum fit fit;
    struct dwarf_function found;
    struct dwarf_faults faults;
};

static void offer(struct dwarf_index *index, struct search *search, enum fit fit, const struct dwarf_function *function)
{
    if (fit <= search->fit)
        return;
    search->fit = fit;
    search->found = *function;
    search->faults = index->faults;
}

static bool has_row_at(const struct line_program *lines, uint64_t address)
{
    AUTO(vector_free)
    dwarf_spans spans =
        dwarf_spans_overlapping(&lines->spans, (struct address_range){.start = address, .end = address + 1});
    vector_each (span, &spans) {
        const line_sequence *rows = &lines->sequences.items[span->value];
        if (rows->items[vector_partition(rows, row, row->address < address)].address == address)
            return true;
    }
    return false;
}

static void search_unit(struct dwarf_index *index, struct unit_contents *contents, struct search *search)
{
    struct dwarf_function function = {.lines = &contents->lines, .split_problem = contents->split_problem};
    bool has_lines = has_rows_in(&contents->lines, search->range);
    offer(index, search, has_lines ? FIT_LINES : FIT_UNIT, &function);
    AUTO(vector_free) dwarf_spans candidates = dwarf_spans_overlapping(&contents->functions, search->range);
    for (size_t i = 0; i < candidates.count && search->fit != FIT_NAME; i++) {
        function.range = candidates.items[i].range;
        function.has_entry = dwarf_entry_read(contents->entries, candidates.items[i].value, &function.entry);
        if (!function.has_entry)
            continue;
        function.is_named_alike = search->name.name && dwarf_names_match(&index->names, &function.entry, search->name);
        bool starts_well = (!search->name.name || function.range.start == search->range.start) &&
                           has_row_at(&contents->lines, function.range.start);
        offer(index, search, function.is_named_alike ? FIT_NAME : starts_well ? FIT_START : FIT_NONE, &function);
    }
}

struct dwarf_function dwarf_index_find(struct dwarf_index *index, struct address_range range, struct method_name name)
{
    struct search search = {.range = range, .name = name, .faults = index->faults_of_opening};
    AUTO(vector_free) dwarf_spans units = dwarf_spans_overlapping(&index->units, range);
    for (size_t i = 0; i < units.count && search.fit != FIT_NAME; i++)
        search_unit(index, enter_unit(index, units.items[i].value), &search);
    index->faults = search.faults;
    return search.found;
}

struct dwarf_function dwarf_index_find_at(struct dwarf_index *index, uint64_t address)
{
    return dwarf_index_find(index, (struct address_range){.start = address, .end = address + 1},
                            (struct method_name){0});
}

const char *dwarf_index_file_of(struct dwarf_index *index, const struct dwarf_entry *entry)
{
    const struct dwarf_unit *unit = entry->unit->skeleton ? entry->unit->skeleton : entry->unit;
    struct dwarf_value file = entry->values[ATTRIBUTE_FILE];
    return file.form ? line_program_path(&contents_of(index, unit)->lines, &index->names.arena, file.number) : NULL;
}

struct dwarf_names *dwarf_index_names(struct dwarf_index *index)
{
    return &index->names;
}

struct dwarf_faults dwarf_index_faults(const struct dwarf_index *index)
{
    return index->faults;
}

void dwarf_index_free(struct dwarf_index *index)
{
    if (!index)
        return;
    struct unit_contents *contents;
    for (size_t position = 0; (contents = map_next_pointer(&index->contents, &position));) {
        line_program_free(&contents->lines);
        dwarf_file_close(&contents->split_file);
        vector_free(&contents->functions);
        free(contents);
    }
    map_free(&index->contents);
    vector_free(&index->units);
    dwarf_file_close(&index->file);
    dwarf_file_close(&index->supplement);
    dwarf_names_free(&index->names);
    free(index);
}
