# SPDX-License-Identifier: GPL-2.0
"""The probes' device, driven without paicrypt: what it refuses, and what any rule comes to."""
import _ctypes
import contextlib
import ctypes
import errno
import itertools
import mmap
import os
import platform
import random
import shutil
import struct
from pathlib import Path

import pytest

import events
import kernels
import pai
from feeding import SYSTEM

DEVICE = "/dev/pai_crypto_probes"
MACHINE, COMMAND, PROCESS, CGROUP = range(4)
(REGISTER, SET, PLUS, INT, LOAD8, LOAD32, LOAD64, LOOKUP, SKIP_EQ, SKIP_NE, SKIP_GT, REMEMBER,
 RECALL, LOAD16, SCALE, WIDTH, FIELD, SOCKET, SHIFT, NR_OPCODES) = range(20)
WIDTHS = {LOAD8: 1, LOAD16: 2, LOAD32: 4, LOAD64: 8}
COUNTER, OPS, BYTES, FREE, SPARE, NULL, POINTER = range(7)
FIRST_ARGUMENT, SECOND_ARGUMENT = {"x86_64": (5, 4), "aarch64": (0, 1)}[platform.machine()]
NUMBER = 0x80 + SECOND_ARGUMENT
NOTE_SIZE, MAX_OPS, MAX_BYTES, NO_PROCESS, UNMAPPED = 4520, 8, 2**40, 2**22 + 1, 8
PROBE_OP, PROBE_BUILDS_ON, FRAME_HIDES, WORDS_OF_PROGRAM = 1, 0x2000, 1, 0xffff
TABLE = [3, 0, 1, 700]
SEED = int(os.environ.get("PAI_SEED", 1))


def request(number, direction=0, size=0):
    return direction << 30 | size << 16 | 0xb9 << 8 | 0xc0 + number


START, ADD, ARM, READY = request(0, 1, 40), request(1, 1, 160), request(2), request(3)
NOTE, ANSWER, SETTLE = request(4, 2, NOTE_SIZE), request(5, 3, 16), request(6, 2, 8)
OUTLIVED, TIME = request(7), request(8, 1, 16)
AFTER_START = [ADD, ARM, READY, NOTE, ANSWER, SETTLE, OUTLIVED, TIME]


def buffer(data):
    return ctypes.create_string_buffer(data, len(data))


def ioctl(device, command, argument=0):
    """0, or the error."""
    address = argument if isinstance(argument, int) else ctypes.addressof(argument)
    result = events.libc.ioctl(device, ctypes.c_ulong(command), ctypes.c_ulong(address))
    return ctypes.get_errno() if result < 0 else 0


def scope(text=b"", **changes):
    patterns = buffer(text)
    fields = dict(version=2, kind=PROCESS, target=os.getpid(), command=0, budget=0,
                  nr_interpreters=0, patterns_size=len(text), flags=0,
                  patterns=ctypes.addressof(patterns)) | changes
    packed = buffer(struct.pack("2I2i4IQ", *fields.values()))
    packed.arrays = [patterns]
    return packed


@contextlib.contextmanager
def opened():
    device = os.open(DEVICE, os.O_RDWR)
    try:
        yield device
    finally:
        os.close(device)


@pytest.fixture
def device():
    with opened() as device:
        yield device


@pytest.fixture
def feed(device):
    assert ioctl(device, START, scope()) == 0
    return device


def losses(feed):
    lost = ctypes.c_uint64()
    assert ioctl(feed, SETTLE, lost) == 0
    return lost.value


class Copy:
    """A private libz, of which zlibCompileFlags() is probed: it ignores its arguments."""

    def __init__(self, path):
        self.path = Path(shutil.copy(SYSTEM / "libz.so.1", path))
        self.fd = os.open(path, os.O_RDONLY)
        self.size = self.path.stat().st_size
        with self.loaded() as function:
            self.result = function()
            address = ctypes.cast(function, ctypes.c_void_p).value
            span, _, offset = next(line.split()[:3] for line in open("/proc/self/maps")
                                   if " r-xp " in line and str(path) in line)
        self.offset = address - int(span.split("-")[0], 16) + int(offset, 16)
        if os.pread(self.fd, 4, self.offset).hex() in ("f30f1efa", "5f2403d5"):    # endbr64, bti c
            self.offset += 4

    @contextlib.contextmanager
    def loaded(self):
        library = ctypes.CDLL(self.path)
        try:
            yield library.zlibCompileFlags
        finally:
            _ctypes.dlclose(library._handle)

    def library(self, rule=((SET, BYTES, 0, 0, 7),), offset=None, code=None,
                probe_flags=PROBE_OP, **changes):
        """Its one probe starts as an operation of MD5, and may count nothing else."""
        md5 = events.counter("MD5")
        offset = offset or self.offset
        probe = struct.pack("2I2H3I8s", offset, probe_flags, md5, 0, len(rule), 0, 0,
                            code or os.pread(self.fd, 8, offset))
        arrays = dict(probes=buffer(probe + (1 << md5).to_bytes(128, "little")),
                      steps=buffer(b"".join(struct.pack("4Bi", *step) for step in rule)),
                      values=buffer(struct.pack("4H", *TABLE)),
                      frames=buffer(struct.pack("IH2B", offset, 1, 0, 0)))
        fields = dict(fd=self.fd, flags=0, code_start=0, code_size=self.size, nr_probes=1,
                      nr_steps=len(rule), nr_values=len(TABLE), nr_frames=1)
        fields |= {name: ctypes.addressof(array) for name, array in arrays.items()}
        packed = buffer(struct.pack("i7I4Q48s48x",
                                    *(fields | dict(name=b"libz") | changes).values()))
        packed.arrays = list(arrays.values())
        return packed

    def count(self, feed, calls=((0, 0),) * 3):
        """The operations, bytes and losses of calls with these two arguments."""
        assert ioctl(feed, ARM) == 0
        with self.loaded() as function, events.Event("MD5", exclude_kernel=1) as operations, \
                events.Event("MD5", exclude_kernel=1, bytes=1) as size:
            before = losses(feed)
            for arguments in calls:
                assert function(*map(ctypes.c_uint64, arguments)) == self.result
            return operations.read(), size.read(), losses(feed) - before


THREE_CALLS, NOTHING = (3, 21, 0), (0, 0, 0)


@pytest.fixture
def new_copy(tmp_path):
    made = []

    def make():
        made.append(Copy(tmp_path / f"libz-{len(made)}.so"))
        return made[-1]

    # While one event stays, the others are quick to open.
    with events.Event("MD5"):
        yield make
    for copy in made:
        os.close(copy.fd)


def errors_of(prefix, statement, **options):
    """What a statement of Python fails with, in a process with fewer rights."""
    script = f"import fcntl, os\ndef attempt(call, *arguments):\n try: call(*arguments)\n" \
        f" except OSError as error: print(error.errno)\n{statement}"
    return [int(word) for word in
            pai.run([*prefix.split(), "python3", "-ISc", script], **options).stdout.split()]


NO_ADMIN = "setpriv --bounding-set=-sys_admin"


@pytest.mark.parametrize("prefix, error", [(pai.NOBODY, errno.EACCES), (NO_ADMIN, errno.EPERM)],
                         ids=["nobody", "root without CAP_SYS_ADMIN"])
def test_only_an_administrator_opens_it(prefix, error):
    assert errors_of(prefix, f"attempt(os.open, '{DEVICE}', os.O_RDWR)") == [error]


@pytest.mark.parametrize("prefix", [pai.NOBODY, NO_ADMIN, "unshare --map-root-user"],
                         ids=["nobody", "root without CAP_SYS_ADMIN", "root of a user namespace"])
def test_a_passed_descriptor_is_useless(feed, prefix):
    if "unshare" in prefix:
        kernels.need("user namespaces")
    commands = [START, *AFTER_START]
    assert errors_of(prefix, f"for command in {commands}: attempt(fcntl.ioctl, {feed}, command)",
                     pass_fds=[feed]) == [errno.EPERM] * len(commands)


def test_nothing_works_before_start(device):
    for command in AFTER_START:
        assert ioctl(device, command, buffer(bytes(NOTE_SIZE))) == errno.ENOTCONN, hex(command)


def test_a_feed_starts_once(feed):
    assert ioctl(feed, START, scope()) == errno.EALREADY


def test_a_feed_is_one_feeder_from_when_it_is_ready(feed):
    for expected in "0\n", "1\n", "1\n":
        assert (pai.PMU / "user_feeders").read_text() == expected
        assert ioctl(feed, READY) == 0


def test_bad_scopes_are_refused_and_leave_the_file_usable(device):
    for changes, error in [
        (dict(version=3), errno.EPROTONOSUPPORT),
        (dict(version=1), errno.EPROTONOSUPPORT),
        (dict(text=bytes(16385)), errno.E2BIG),
        (dict(patterns_size=2**32 - 1), errno.E2BIG),
        (dict(patterns_size=1, patterns=UNMAPPED), errno.EFAULT),
        (dict(kind=CGROUP + 1), errno.EINVAL),
        (dict(budget=1000001), errno.EINVAL),
        (dict(flags=2), errno.EINVAL),
        (dict(kind=COMMAND), errno.EINVAL),
        (dict(kind=COMMAND, command=NO_PROCESS), errno.ESRCH),
        (dict(command=-1), errno.ESRCH),
        (dict(target=NO_PROCESS), errno.ESRCH),
        (dict(target=0), errno.ESRCH),
        (dict(kind=CGROUP, target=-1), errno.EBADF),
        (dict(kind=CGROUP, target=device), errno.EBADF),
    ]:
        assert ioctl(device, START, scope(**changes)) == error, list(changes)
    assert ioctl(device, START, UNMAPPED) == errno.EFAULT
    assert ioctl(device, START, scope(b"x" * 16384, budget=1000000, nr_interpreters=9)) == 0


def test_a_33rd_feed_has_to_wait_for_another_to_end(device):
    with contextlib.ExitStack() as stack:
        for _ in range(31):
            assert ioctl(stack.enter_context(opened()), START, scope()) == 0
        with opened() as last:
            assert ioctl(last, START, scope()) == 0
            assert ioctl(device, START, scope()) == errno.EUSERS
        assert ioctl(device, START, scope()) == 0


def test_bad_libraries_are_refused_and_leave_the_file_unprobed(feed, new_copy):
    copy = new_copy()
    with open(copy.path, "ab") as unreadable:
        for changes, error in [
            (dict(nr_probes=513), errno.E2BIG),
            (dict(nr_steps=16385), errno.E2BIG),
            (dict(nr_values=16385), errno.E2BIG),
            (dict(nr_frames=262145), errno.E2BIG),
            (dict(flags=4), errno.EINVAL),
            (dict(name=b"x" * 48), errno.EINVAL),
            (dict(code_size=copy.offset), errno.EINVAL),
            (dict(offset=copy.size - 15), errno.EINVAL),
            (dict(offset=2**31 - 2, code_size=2**31 - 1), errno.EINVAL),
            (dict(nr_steps=0), errno.EINVAL),
            (dict(rule=[(NR_OPCODES, 0, 0, 0, 0)]), errno.EINVAL),
            (dict(rule=[(FIELD, 0, 0, 0, 21)]), errno.EINVAL),
            (dict(rule=[(SKIP_EQ, 0, 0, 1, 0)]), errno.EINVAL),
            (dict(rule=[(LOOKUP, 0, 0, 0, 1)], nr_values=3), errno.EINVAL),
            *(({array: UNMAPPED}, errno.EFAULT) for array in "probes steps values frames".split()),
            (dict(fd=-1), errno.EBADF),
            (dict(fd=feed), errno.EBADF),
            (dict(fd=unreadable.fileno()), errno.EBADF),
        ]:
            assert ioctl(feed, ADD, copy.library(**changes)) == error, changes
    assert ioctl(feed, ADD, UNMAPPED) == errno.EFAULT
    assert copy.count(feed) == NOTHING
    assert ioctl(feed, ADD, copy.library()) == 0
    assert copy.count(feed) == THREE_CALLS


def test_each_byte_of_the_code_has_to_match(feed, new_copy):
    copy = new_copy()
    for place in range(8):
        code = bytearray(os.pread(copy.fd, 8, copy.offset))
        code[place] ^= 1
        assert ioctl(feed, ADD, copy.library(code=bytes(code))) == errno.ESTALE
    assert copy.count(feed) == NOTHING


def garbled(library, rng):
    for _ in range(rng.randint(1, 3)):
        part = rng.choice([library, *library.arrays])
        # The descriptor stays, so that no other file is probed.
        part[rng.randrange(4 * (part is library), len(part))] = rng.choice([0, 1, 2, 128, 255])
    return library


def test_random_requests_do_not_hurt_a_feed(feed, new_copy):
    rng, victim, witness = random.Random(SEED), new_copy(), new_copy()
    assert ioctl(feed, ADD, witness.library()) == 0
    possible = {
        START: {errno.EALREADY}, ARM: {0}, READY: {0}, OUTLIVED: {0},
        ADD: {0, errno.E2BIG, errno.EINVAL, errno.EFAULT, errno.EBADF, errno.ESTALE},
        NOTE: {0, errno.EAGAIN, errno.EFAULT}, ANSWER: {errno.EINVAL, errno.ENOENT, errno.EFAULT},
        SETTLE: {0, errno.EFAULT}, TIME: {0, errno.EINVAL, errno.EFAULT},
    }
    added = set()
    for turn in range(400):
        unknown = request(rng.randrange(64), rng.randrange(4), rng.randrange(200))
        command = rng.choice([*possible, ADD, ADD, ADD, unknown])
        words = (rng.choice([0, 1, rng.getrandbits(64) | 1 << 63]) for _ in range(2))
        argument = buffer(struct.pack("2Q", *words).ljust(NOTE_SIZE, b"\0"))
        if command == ANSWER:
            argument[7] = 128
        if command == ADD:
            argument = garbled(victim.library(), rng)
        result = ioctl(feed, command, argument if rng.random() < 0.9 else UNMAPPED)
        assert result in possible.get(command, {errno.ENOTTY}), (SEED, turn, hex(command))
        if command == NOTE and not result and (fd := struct.unpack_from("4i", argument)[3]) >= 0:
            os.close(fd)
        if command == ADD:
            added.add(result)
        if command == ADD and not result:
            victim = new_copy()
    assert {0, errno.EINVAL} <= added
    assert witness.count(feed) == THREE_CALLS


def random_rule(rng):
    """It starts with a pointer and a number from the arguments, and forgets the thread's word."""
    rule = [(REGISTER, POINTER, 0, 0, FIRST_ARGUMENT), (REGISTER, FREE, 0, 0, SECOND_ARGUMENT),
            (REMEMBER, 0, NULL, 0, 0)]
    for left in reversed(range(rng.randint(1, 12))):
        opcode, source = rng.randrange(WIDTH), rng.choice([OPS, BYTES, FREE, NUMBER, SPARE])
        value = {REGISTER: SECOND_ARGUMENT, LOOKUP: 1}.get(opcode, rng.randint(-1, 4))
        if opcode in WIDTHS:
            source, value = rng.choice([POINTER] * 9 + [NULL]), rng.randrange(56)
        rule.append((opcode, rng.choice([COUNTER, OPS, FREE, SPARE, SPARE] + [BYTES] * 7), source,
                     rng.randint(0, min(left, 2)), value))
    return rule


def model(rule, pointer, number, memory):
    """One call's operations, bytes and losses, as the header describes the steps."""
    md5 = events.counter("MD5")
    v, word, steps = [md5, 1, 0, 0, 0, 0, 0], 0, iter(rule)
    for opcode, to, source, skip, value in steps:
        x, value = number if source == NUMBER else v[source], value % 2**64
        if opcode in WIDTHS:
            if x != pointer:
                return 0, 0, 1
            v[to] = int.from_bytes(memory[value:value + WIDTHS[opcode]], "little")
        elif opcode == REMEMBER:
            word = x
        elif opcode == RECALL:
            v[to], word = int(word == x), 0
        elif opcode not in (SKIP_EQ, SKIP_NE, SKIP_GT):
            v[to] = {REGISTER: pointer if value == FIRST_ARGUMENT else number, SET: value,
                     PLUS: x + value, INT: ctypes.c_int32(x).value, SCALE: v[to] * value + x,
                     LOOKUP: TABLE[1 + x] if x < TABLE[0] else v[to]}[opcode] % 2**64
        skips = {SKIP_EQ: x == value, SKIP_NE: x != value, SKIP_GT: x > value, REMEMBER: False}
        if skips.get(opcode, not v[to]):
            list(itertools.islice(steps, skip))
    if not v[COUNTER] or not (v[OPS] or v[BYTES]):
        return NOTHING
    sane = v[COUNTER] == md5 and v[OPS] <= MAX_OPS and v[BYTES] <= MAX_BYTES
    return (v[OPS], v[BYTES], 0) if sane else (0, 0, 1)


def test_random_rules_count_what_a_model_does(feed, new_copy):
    rng, seen = random.Random(SEED), NOTHING
    numbers = [0, 1, 2, 3, 2**31, 2**32 + 1, MAX_BYTES, MAX_BYTES + 1, 2**64 - 1]
    with mmap.mmap(-1, 64) as memory:
        memory.write(bytes(rng.choice([0, 0, 0, 1, 200]) for _ in range(64)))
        pointer = ctypes.addressof(ctypes.c_char.from_buffer(memory))
        for _ in range(40):
            rule, copy = random_rule(rng), new_copy()
            expected = tuple(map(sum, zip(*(model(rule, pointer, n, memory) for n in numbers))))
            assert ioctl(feed, ADD, copy.library(rule)) == 0
            assert copy.count(feed, [(pointer, n) for n in numbers]) == expected, (SEED, rule)
            seen = tuple(map(max, seen, expected))
    assert all(seen)


def test_a_constant_is_read_from_the_page_cache_whatever_its_pointers_tag(feed, new_copy, tmp_path):
    (tmp_path / "constant").write_bytes(b"\7")
    copy, tag = new_copy(), 0x5a << 56 if "arm64" in kernels.TAGS else 0
    rule = [(REGISTER, POINTER, 0, 0, FIRST_ARGUMENT), (LOAD8, BYTES, POINTER, 0, 0)]
    assert ioctl(feed, ADD, copy.library(rule)) == 0
    with open(tmp_path / "constant") as file, \
            mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY) as untouched:
        pointer = ctypes.addressof(ctypes.c_char.from_buffer(untouched))
        assert copy.count(feed, [(pointer | tag, 0)] * 3) == THREE_CALLS


def under_a_gap(work):
    """Its result, from a thread with an unreadable megabyte above its stack."""
    results, size, thread, attributes = [], 2**20, ctypes.c_ulong(), buffer(bytes(128))
    start = ctypes.CFUNCTYPE(None, ctypes.c_void_p)(lambda _: results.append(work()))
    with mmap.mmap(-1, 2 * size, mmap.MAP_PRIVATE) as memory:
        stack = ctypes.addressof(ctypes.c_char.from_buffer(memory))
        assert events.libc.mprotect(ctypes.c_void_p(stack + size), size, 0) == 0
        assert events.libc.pthread_attr_init(attributes) == 0
        assert events.libc.pthread_attr_setstack(attributes, ctypes.c_void_p(stack), size) == 0
        assert events.libc.pthread_create(ctypes.byref(thread), attributes, start, None) == 0
        assert events.libc.pthread_join(thread, None) == 0
    return results[0]


@kernels.needs("stack walks by the frames' sizes")
@pytest.mark.parametrize("words, flags, expected", [
    (0, FRAME_HIDES, NOTHING), (0, 0, THREE_CALLS), (WORDS_OF_PROGRAM, 0, THREE_CALLS),
    (WORDS_OF_PROGRAM - 1, 0, (0, 0, 3)),
], ids=["hides", "of unknown size", "a program's", "unreadable"])
def test_the_callers_frame_decides_in_a_layered_process(feed, new_copy, words, flags, expected):
    """The calling library is libffi, with one frame for all its code."""
    upper, lower, frames = new_copy(), new_copy(), buffer(struct.pack("IH2B", 0, words, 0, flags))
    with open(SYSTEM / "libffi.so.8") as caller:
        assert ioctl(feed, ADD, upper.library(
            fd=caller.fileno(), code_size=os.fstat(caller.fileno()).st_size, nr_probes=0,
            frames=ctypes.addressof(frames))) == 0
    assert ioctl(feed, ADD, upper.library(probe_flags=PROBE_OP | PROBE_BUILDS_ON)) == 0
    assert ioctl(feed, ADD, lower.library()) == 0
    assert upper.count(feed) == THREE_CALLS
    assert under_a_gap(lambda: lower.count(feed)) == expected


@pytest.fixture
def failing():
    """failing(nth, ...) is an ioctl whose nth allocation fails: its result, and if it had one."""
    kernels.need("fault injection")
    failslab = Path("/sys/kernel/debug/failslab")

    def call(nth, *arguments):
        os.pwrite(knob.fileno(), str(nth).encode(), 0)
        result = ioctl(*arguments)
        left = int(os.pread(knob.fileno(), 16, 0))
        os.pwrite(knob.fileno(), b"0", 0)
        return result, not left

    (failslab / "verbose").write_text("0")
    (failslab / "ignore-gfp-wait").write_text("N")
    with open("/proc/thread-self/fail-nth", "r+b", buffering=0) as knob:
        yield call
    (failslab / "ignore-gfp-wait").write_text("Y")


def test_start_can_be_repeated_after_any_allocation_fails(failing, new_copy):
    results = set()
    for nth in itertools.count(1):
        with opened() as device:
            result, reached = failing(nth, device, START, scope(b"none\0"))
            results.add(result)
            assert not result or ioctl(device, START, scope()) == 0
            copy = new_copy()
            assert ioctl(device, ADD, copy.library()) == 0
            assert copy.count(device) == THREE_CALLS
        if not reached:
            break
    assert results == {0, errno.ENOMEM}


def test_add_can_be_repeated_after_any_allocation_fails(failing, feed, new_copy):
    results = set()
    for nth in itertools.count(1):
        copy = new_copy()
        result, reached = failing(nth, feed, ADD, copy.library())
        results.add(result)
        if result:
            assert copy.count(feed) == NOTHING
            assert ioctl(feed, ADD, copy.library()) == 0
        assert copy.count(feed) == THREE_CALLS
        if not reached:
            break
    assert results == {0, errno.ENOMEM}
