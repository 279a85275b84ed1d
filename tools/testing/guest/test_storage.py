# SPDX-License-Identifier: GPL-2.0
"""dm-crypt, dm-verity and fscrypt, against the block layer's own figures."""
import contextlib
import os

import pytest

import kernels
import pai
from disks import BLOCK, KEY, disk, encrypt_folder, mapped, sectors
from meter import Meter


@pytest.fixture(autouse=True)
def device_mapper(monkeypatch):
    kernels.need("device mapper")
    monkeypatch.setenv("DM_DISABLE_UDEV", "1")
    pai.run("modprobe -a loop dm_mod")


def check_volume(meter, device, counter, sector_size):
    with meter.moved() as counts:
        pai.run(f"dd if=/dev/zero of={device} bs=64k count=5 oflag=direct && "
                f"dd if={device} of=/dev/null bs=64k count=3 iflag=direct")
    read, written = (512 * count for count in sectors(device))
    assert (read, written) == (3 << 16, 5 << 16)
    meter.check(counter, counts, {f"{counter}_ENC": (written // sector_size, written),
                                  f"{counter}_DEC": (read // sector_size, read)})


@pytest.mark.core
@pytest.mark.parametrize("cipher, key_size, sector_size, counter", [
    ("aes-xts-plain64", 64, 512, "AES_XTS"),
    ("aes-xts-plain64", 64, 4096, "AES_XTS"),
    ("aes-cbc-essiv:sha256", 32, 512, "AES_CBC"),
    pytest.param("xchacha12,aes-adiantum-plain64", 32, 4096, "ADIANTUM",
                 marks=kernels.needs("a stock kernel's algorithms"))])
def test_dm_crypt(tmp_path, cipher, key_size, sector_size, counter):
    with disk(tmp_path / "disk", 128) as below, Meter() as meter:
        table = f"0 1024 crypt {cipher} {KEY[:key_size].hex()} 0 {below} 0 " \
                f"1 sector_size:{sector_size}"
        with mapped(f"dmsetup create tested --table '{table}'") as device:
            check_volume(meter, device, counter, sector_size)


def test_dm_verity(tmp_path):
    """Each block is hashed once: 256 of data, and the 3 of the tree above them."""
    with disk(tmp_path / "data", 256) as data, disk(tmp_path / "tree", 8) as tree:
        header = pai.run(f"veritysetup format --salt=- {data} {tree}").stdout
        root = header.partition("Root hash:")[2].split()[0]
        with mapped(f"veritysetup open {data} tested {tree} {root}") as device, Meter() as meter:
            for tree_blocks in (3, 0):
                before = sectors(device)[0]
                with meter.moved() as counts:
                    pai.run(f"dd if={device} of=/dev/null bs=4k iflag=direct")
                blocks = (sectors(device)[0] - before) // 8 + tree_blocks
                assert blocks == 256 + tree_blocks
                meter.check("reading", counts, {"SHA256": (blocks, blocks * BLOCK)})


def test_fscrypt(tmp_path):
    text = bytes(37 * BLOCK)
    with disk(tmp_path / "disk", 1024) as device, contextlib.ExitStack() as stack:
        pai.run(f"mkfs.ext4 -q -b {BLOCK} -O encrypt,^has_journal {device} && mkdir mounted && "
                f"mount {device} mounted && mkdir mounted/private", cwd=tmp_path)
        stack.callback(pai.run, f"umount {device}")
        encrypt_folder(tmp_path / "mounted/private")
        file = stack.enter_context(open(tmp_path / "mounted/private/file", "w+b", buffering=0))
        with Meter() as meter:
            with meter.expect("writing", {"AES_XTS_ENC": (37, len(text))}):
                file.write(text)
                os.fsync(file.fileno())
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
            before = sectors(device)[0]
            with meter.expect("reading", {"AES_XTS_DEC": (37, len(text))}):
                assert os.pread(file.fileno(), len(text), 0) == text
            assert sectors(device)[0] - before >= len(text) // 512
