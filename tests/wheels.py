"""A wheel of ruff for an index on this machine."""

import zipfile

from tests.support import OLDEST

WHEEL = f"ruff-{OLDEST}-py3-none-any.whl"


def write_wheel(folder, content):
    info = f"ruff-{OLDEST}.dist-info"
    with zipfile.ZipFile(folder / WHEEL, "w") as wheel:
        program = zipfile.ZipInfo(f"ruff-{OLDEST}.data/scripts/ruff")
        program.external_attr = 0o100755 << 16
        wheel.writestr(program, content)
        wheel.writestr(f"{info}/METADATA", f"Metadata-Version: 2.1\nName: ruff\nVersion: {OLDEST}")
        wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
        wheel.writestr(f"{info}/RECORD", f"{program.filename},,\n")
