"""Finds the instructions that belong with a call to the JVM's runtime, from the jumps of a method alone."""

from jvm_listing import TRAP, target_of


class Flow:
    """A graph whose nodes are the indices of a Method's instructions."""

    def __init__(self, method):
        self.successors = [self.successors_of(method, each) for each in method.code]
        self.predecessors = [[] for _ in method.code]
        for index, successors in enumerate(self.successors):
            for successor in successors:
                self.predecessors[successor].append(index)
        self.only_moves = [method.matches(each, "move") for each in method.code]
        self.reads_flags = [method.matches(each, "flag_branch") for each in method.code]
        self.dominators = self.find_dominators()

    @staticmethod
    def successors_of(method, each):
        ends = each["flow"] in ("direct_jump", "jump", "ret") or TRAP in each["comment"] or each is method.code[-1]
        target = method.index_at(target_of(each)) if each["flow"] in ("branch", "direct_jump") else None
        return [each["index"] + 1] * (not ends) + [target] * (target is not None)

    def find_dominators(self):
        """For each instruction, a bit for every one that control must pass on its way from the entry or a handler."""
        changed = [index for index, predecessors in enumerate(self.predecessors) if not predecessors]
        dominators = {index: 1 << index for index in changed}
        while changed:
            index = changed.pop()
            for successor in self.successors[index]:
                passed = dominators.get(successor, -1) & dominators[index] | 1 << successor
                if passed != dominators.get(successor):
                    dominators[successor] = passed
                    changed.append(successor)
        return dominators

    def last_passed_before(self, index):
        above = self.dominators[index] & ~(1 << index)
        return next((other for other, passed in self.dominators.items() if passed == above), None)

    def detour(self, call):
        """
        A slow path rejoins the fast one soon after its call. Returns the last branch that both must pass, and all that
        lies between it and that meeting; or None where there is no choice.
        """
        meeting = call
        while meeting == call or len(self.predecessors[meeting]) == 1:
            if len(self.successors[meeting]) != 1:
                return None
            [meeting] = self.successors[meeting]
        branch = self.last_passed_before(meeting)
        # A branch where paths meet only acts on what an earlier choice left in the flags, as at the end of a lock.
        start = branch
        while start and self.predecessors[start] == [start - 1] and self.only_moves[start - 1]:
            start -= 1
        if branch is not None and self.reads_flags[branch] and len(self.predecessors[start]) > 1:
            branch = self.last_passed_before(start)
        if branch is None:
            return None
        between, waiting = set(), [branch]
        while waiting:
            index = waiting.pop()
            if index != meeting and index not in between:
                between.add(index)
                waiting += self.successors[index]
        return branch, between
