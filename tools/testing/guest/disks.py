# SPDX-License-Identifier: GPL-2.0
"""Loop devices, and what the device mapper and fscrypt make of them."""
import contextlib
import fcntl
import os
import struct
from pathlib import Path

import pai

BLOCK = 4096
KEY = bytes(range(64))
FS_IOC_SET_ENCRYPTION_POLICY, FS_IOC_ADD_ENCRYPTION_KEY = 0x800c6613, 0xc0506617


@contextlib.contextmanager
def disk(path, blocks):
    path.write_bytes(b"\xa5" * blocks * BLOCK)
    device = pai.run(f"losetup --find --show {path}").stdout.strip()
    try:
        yield device
    finally:
        pai.run(f"losetup --detach {device}")


@contextlib.contextmanager
def mapped(command, name="tested"):
    """The device that this command makes under that name."""
    pai.run(command)
    try:
        yield f"/dev/mapper/{name}"
    finally:
        pai.run(f"dmsetup remove {name}")


def sectors(device):
    """How many the block layer has read and written."""
    number = os.stat(device).st_rdev
    words = Path(f"/sys/dev/block/{os.major(number)}:{os.minor(number)}/stat").read_text().split()
    return int(words[2]), int(words[6])


@contextlib.contextmanager
def volume(path, name, cipher="aes-xts-plain64", key_size=64, flags="", blocks=2048):
    """A dm-crypt volume with sectors of 512 bytes."""
    with disk(path / name, blocks) as below, mapped(
            f"dmsetup create {name} --table '0 {blocks * 8} crypt {cipher} {KEY[:key_size].hex()} "
            f"0 {below} 0 {len(flags.split())} {flags}'", name) as device:
        yield device


def encrypt_folder(folder):
    """A version 2 policy: AES-256-XTS for contents, and AES-256-CTS for names."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        argument = bytearray(struct.pack("=II32sII32x", 2, 0, b"", len(KEY), 0) + KEY)
        fcntl.ioctl(descriptor, FS_IOC_ADD_ENCRYPTION_KEY, argument)
        policy = struct.pack("4B4x16s", 2, 1, 4, 0, bytes(argument[8:24]))
        fcntl.ioctl(descriptor, FS_IOC_SET_ENCRYPTION_POLICY, policy)
    finally:
        os.close(descriptor)
