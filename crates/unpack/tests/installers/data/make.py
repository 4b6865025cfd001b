"""Remakes the files beside it: make.py PYTHON...

It needs makensis, and PyPI's autoit-ripper for AutoIt's ciphers.
"""

import struct
import subprocess
import sys
import tempfile
import zlib
from pathlib import Path

from autoit_ripper.utils import EA05Decryptor, EA06Decryptor

HERE = Path(__file__).resolve().parent
COMPILE = """import marshal, sys
code = compile(open("sample.py").read(), "sample.py", "exec")
open("python%d.%d.marshal" % sys.version_info[:2], "wb").write(marshal.dumps(code))"""
INSTALLER = r"""Unicode {}
SetCompressor {}
OutFile "{}"
Section
SetOutPath $INSTDIR\src
File sample.py
File /oname=$PLUGINSDIR\modern-header.bmp "{}"
SectionEnd
"""


def nsis(unicode: str, compressor: str) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        setup, picture = Path(folder, "setup.exe"), Path(folder, "picture")
        picture.write_bytes(b"BM")
        script = INSTALLER.format(unicode, compressor, setup, picture).encode()
        subprocess.run(["makensis", "-V1", "-NOCONFIG", "-"], input=script, cwd=HERE, check=True)
        content = setup.read_bytes()
    return content[content.rindex(b"\xef\xbe\xad\xdeNullsoft") - 4 :]


def autoit(version: bytes, keys, records: dict[str, bytes]) -> bytes:
    out = bytes.fromhex("a3484bbe986c4aa9994c530a86d6487d") + b"AU3!" + version + bytes(16)
    for name, content in records.items():
        out += keys.decrypt(b"FILE", keys.au3_ResType)
        for mask, seed in (keys.au3_ResSubType, keys.au3_ResName):
            text = name.encode("utf-16-le" if keys.au3_Unicode else "ascii")
            out += struct.pack("<I", len(name) ^ mask) + keys.decrypt(text, len(name) + seed)
        compressed = content.startswith(version)
        size = len(content) ^ keys.au3_ResSize
        checksum = zlib.adler32(content) ^ keys.au3_ResCrcCompressed
        out += struct.pack("<?III16x", compressed, size, size, checksum)
        out += keys.decrypt(content, keys.au3_ResContent)
    return out


def repeated(version: bytes, size: int) -> bytes:
    """The letter A, and a match of three bytes at a distance of one."""
    literal = int(version == b"EA06")
    bits = f"{literal}{65:08b}{1 - literal}{1:015b}00".ljust(32, "0")
    return version + struct.pack(">II", size, int(bits, 2))


for python in sys.argv[1:]:
    subprocess.run([python, "-c", COMPILE], cwd=HERE, check=True)
for method in ("zlib", "bzip2", "lzma"):
    (HERE / f"{method}.nsis").write_bytes(nsis("true", method))
    (HERE / f"{method}-solid.nsis").write_bytes(nsis("false", f"/SOLID {method}"))
tokens = b"\1\0\0\0\x33\1\0\0\0Y\0\x41\x05\7\0\0\0\x7f"
old = {">AUTOIT SCRIPT<": b"$X = 7\n", "a.txt": repeated(b"EA05", 4)}
new = {">>>AUTOIT SCRIPT<<<": tokens, "a.txt": repeated(b"EA06", 4)}
bomb = {"a.txt": repeated(b"EA06", 1 << 31)}
(HERE / "ea05.a3x").write_bytes(autoit(b"EA05", EA05Decryptor(), old))
(HERE / "ea06.a3x").write_bytes(autoit(b"EA06", EA06Decryptor(), new))
(HERE / "bomb.a3x").write_bytes(autoit(b"EA06", EA06Decryptor(), bomb))
