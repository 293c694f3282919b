"""Makes many calls, so that some samples fall in the few instructions of a function's trampoline."""


def tiny():
    pass


for _ in range(20_000_000):
    tiny()
print("done")
