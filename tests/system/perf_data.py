"""Writes the perf.data files that this machine's perf cannot: other byte orders, architectures and versions."""
import struct

IP, TID, TIME, CALLCHAIN, PERIOD, IDENTIFIER = 1, 2, 4, 32, 256, 1 << 16
KERNEL, USER = 1, 2
CONTEXT_USER = 2 ** 64 - 512


def padded(text):
    return text.encode() + bytes(8 - len(text.encode()) % 8)


class PerfData:
    """Events are numbered from 0, and are software clocks. Records are kept in the order given."""

    def __init__(self, events=("cpu-clock",), order="<", architecture="x86_64"):
        self.events, self.order, self.architecture = events, order, architecture
        self.records, self.build_ids = [], []

    def pack(self, layout, *values):
        return struct.pack(self.order + layout, *values)

    def record(self, kind, misc, body):
        return self.pack("IHH", kind, misc, 8 + len(body)) + body

    def add(self, kind, misc, body, time, event=0):
        self.records.append(self.record(kind, misc, body + self.pack("IIQQ", 7, 7, time, 100 + event)))

    def map(self, time, address, size, offset, path, mode=USER):
        self.add(1, mode, self.pack("IIQQQ", 7, 7, address, size, offset) + padded(path), time)

    def fork(self, time, pid, parent):
        self.add(7, 0, self.pack("IIIIQ", pid, parent, pid, parent, time), time)

    def exec(self, time, pid):
        self.add(3, 1 << 13, self.pack("II", pid, pid) + padded("program"), time)

    def lose(self, time, count, event=0):
        self.add(2, 0, self.pack("QQ", 100 + event, count), time, event)

    def lose_in_all(self, count):
        self.add(13, 0, self.pack("Q", count), 0)

    def sample(self, time, address, callers=(), event=0, mode=USER, period=1000, pid=7):
        chain = [CONTEXT_USER, address, *callers] if callers else []
        body = self.pack(f"QQIIQQQ{len(chain)}Q", 100 + event, address, pid, pid + 1, time, period, len(chain), *chain)
        self.records.append(self.record(9, mode, body))

    def build_id(self, path, digits, mode=USER):
        body = self.pack("i", -1) + bytes.fromhex(digits).ljust(24, b"\0") + padded(path)
        self.build_ids.append(self.record(67, mode, body))

    def compress(self, piece=50):
        """As perf 6.16 does; in one zstd frame of raw blocks, cut in the middle of records."""
        plain = b"".join(self.records)
        frame = b"\x28\xb5\x2f\xfd\x00\x58" + (len(plain) << 3).to_bytes(3, "little") + plain
        parts = [frame[at:at + piece] for at in range(0, len(frame), piece)]
        self.records = [self.record(83, 0, self.pack("Q", len(part)) + part + bytes(-len(part) % 8)) for part in parts]

    def attributes(self):
        has_trailers = bytes([0, 0, 4 if self.order == "<" else 32]).ljust(8, b"\0")
        fields = IP | TID | TIME | CALLCHAIN | PERIOD | IDENTIFIER
        return (self.pack("IIQQQQ", 1, 64, 0, 1000, fields, 0) + has_trailers).ljust(64, b"\0")

    def text(self, text):
        return self.pack("I", len(padded(text))) + padded(text)

    def features(self):
        names = [self.attributes() + self.pack("I", 1) + self.text(name) + self.pack("Q", 100 + number)
                 for number, name in enumerate(self.events)]
        return {2: b"".join(self.build_ids), 3: self.text("elsewhere"), 6: self.text(self.architecture),
                12: self.pack("II", len(names), 64) + b"".join(names)}

    def start(self, size):
        return self.pack("QQ", int.from_bytes(b"PERFILE2", "little"), size)

    def as_pipe(self):
        events = [self.record(64, 0, self.attributes() + self.pack("Q", 100 + n)) for n in range(len(self.events))]
        features = [self.record(80, 0, self.pack("Q", bit) + body) for bit, body in self.features().items() if bit != 2]
        return self.start(16) + b"".join(events + features + self.records + self.build_ids)

    def as_file(self, long_size=8):
        count, features, data = len(self.events), self.features(), b"".join(self.records)
        ids = b"".join(self.pack("Q", 100 + n) for n in range(count))
        events = b"".join(self.attributes() + self.pack("QQ", 104 + 8 * n, 8) for n in range(count))
        data_at = 104 + len(ids) + len(events)
        bits = self.pack("Q" if long_size == 8 else "I", sum(1 << bit for bit in features)).ljust(32, b"\0")
        header = self.start(104) + self.pack("7Q", 80, 104 + len(ids), len(events), data_at, len(data), 0, 0) + bits
        table, at = b"", data_at + len(data) + 16 * len(features)
        for body in features.values():
            table += self.pack("QQ", at, len(body))
            at += len(body)
        return header + ids + events + data + table + b"".join(features.values())
