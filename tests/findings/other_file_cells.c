/* This is the other file of other_file.c. */
int cell_at(const int *all, int index)
{
    return all[index];
}
