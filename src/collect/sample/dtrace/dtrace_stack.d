/*
 * With -g, these clauses take the place of the one that prints a sample. D has no loops, so hotasm repeats those for a
 * block and for a step, and fills in the lists. ustack() would make dtrace stop the program, and knows only frame pointers.
 *
 * A clause that faults loses its record, but not what it has assigned. So each clears its own condition before it reads,
 * and the first fault ends its series. On Linux a fault also overwrites arg0 and arg1.
 */
profile:::profile-997
{ this->block = (uint64_t)0; this->frame = (uint64_t)0; }

profile:::profile-997
/wanted/
{
	this->time = now;
	this->kernel_pc = arg0;
	this->user_pc = arg1;
	printf("R %d %d REGISTER_FORMATS\n", this->time, tid, REGISTERS);
	this->top = (uint64_t)STACK_POINTER;
	this->block = this->top - this->top % BLOCK_SIZE;
	this->frame = (uint64_t)FRAME_POINTER;
}

/* A block of the stack. It is aligned, and so lies in one page. */
profile:::profile-997
/this->block != 0/
{
	this->at = this->block;
	this->block = 0;
	this->words = (uint64_t *)copyin(this->at, BLOCK_SIZE);
	printf("W %d %x WORD_FORMATS\n", tid, this->at, WORDS);
	this->block = this->at + BLOCK_SIZE;
}

/* A step along the frame pointers. Code that keeps none may have any number in that register. */
profile:::profile-997
/this->frame != 0 && this->frame - this->top < 0x800000 && this->frame % 8 == 0/
{
	this->top = this->frame + 16;
	this->frame = 0;
	this->words = (uint64_t *)copyin(this->top - 16, 16);
	printf("F %d %x\n", tid, this->words[1]);
	this->frame = this->words[0];
}

/* The sample itself, which its time matches with its registers. */
profile:::profile-997
/wanted/
{ printf("S %d %d %d %x %x\n", this->time, pid, tid, this->kernel_pc, this->user_pc); }
