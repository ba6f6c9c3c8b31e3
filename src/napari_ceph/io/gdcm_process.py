"""A pydicom decoding plugin that runs GDCM in a process of its own.

On some damaged data GDCM aborts, which would end the whole batch or close napari.
Of other damage it tells only on standard error. This file is also that process's
script, so it imports nothing that is slow.
"""

import re
import subprocess
import sys
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pydicom.pixels.decoders.base import DecodeRunner

_PATIENCE_S = 600
# A few spare bytes are only padding.
_DAMAGE = re.compile(rb"Corrupt JPEG data: (premature|bad|\d{2,} extraneous)")


def is_available(syntax: str) -> bool:
    return True


def decode_frame(frame: bytes, runner: "DecodeRunner") -> bytes:
    # GDCM goes by the depth that the compressed data state, not by the header's.
    bits = runner.get_option("j2k_precision") or runner.get_option("jls_precision")
    if bits:
        runner.set_option("bits_allocated", next(n for n in (8, 16, 32) if bits <= n))
    bits = bits or runner.bits_stored
    colours = runner.photometric_interpretation
    arguments = (
        *(runner.transfer_syntax, colours, runner.columns, runner.rows),
        *(runner.samples_per_pixel, runner.bits_allocated, bits, bits - 1),
        runner.pixel_representation,
    )
    result = subprocess.run(
        [sys.executable, "-P", __file__, *map(str, arguments)],
        input=frame,
        capture_output=True,
        check=True,
        timeout=_PATIENCE_S,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )
    if _DAMAGE.search(result.stderr):
        raise ValueError("the compressed data are damaged")
    runner.set_option("planar_configuration", 0)
    if colours in ("YBR_ICT", "YBR_RCT"):
        runner.set_option("photometric_interpretation", "RGB")
    return result.stdout


def _decode(frame: bytes, syntax: str, colours: str, *layout: str) -> bytes:
    import gdcm

    columns, rows, *pixel_format = map(int, layout)
    fragment, fragments = gdcm.Fragment(), gdcm.SequenceOfFragments.New()
    fragment.SetByteStringValue(frame)
    fragments.AddFragment(fragment)
    element = gdcm.DataElement(gdcm.Tag(0x7FE0, 0x0010))
    element.SetValue(fragments.__ref__())
    image, Colours = gdcm.Image(), gdcm.PhotometricInterpretation
    image.SetNumberOfDimensions(2)
    image.SetDimensions((columns, rows, 1))
    image.SetDataElement(element)
    image.SetPhotometricInterpretation(Colours(Colours.GetPIType(colours)))
    image.SetTransferSyntax(gdcm.TransferSyntax(gdcm.TransferSyntax.GetTSType(syntax)))
    image.SetPixelFormat(gdcm.PixelFormat(*pixel_format))
    return image.GetBuffer().encode("utf-8", "surrogateescape")


if __name__ == "__main__":
    sys.stdout.buffer.write(_decode(sys.stdin.buffer.read(), *sys.argv[1:]))
