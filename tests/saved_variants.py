"""The many ways in which one radiograph gets saved.

Each function in `VARIANTS` writes 8-bit `pixels` to a path. The file then shows the
same picture, unless the function returns a `Placing` that says where it lies.
"""

from functools import partial
from io import BytesIO
from typing import NamedTuple

import cv2
import gdcm
import numpy as np
import pydicom
import tifffile
from helpers import write_dicom
from PIL import Image
from pydicom import Dataset, uid
from pydicom.encaps import encapsulate


class Placing(NamedTuple):
    """A point (x, y) lies at (x + 0.5, y + 0.5) * zoom - 0.5 + shift."""

    zoom: tuple[float, float] = (1, 1)
    shift: tuple[float, float] = (0, 0)

    def undo(self, xy):
        return (xy - np.array(self.shift) + 0.5) / self.zoom - 0.5


def deep(pixels, bits=12, kind="u2", offset=0):
    return (pixels * ((2**bits - 1) / 255) + offset).round().astype(kind)


def thrice(pixels):
    return np.dstack([pixels] * 3)


def picture(pixels, path, kind, mode="L", **options):
    Image.fromarray(pixels).convert(mode).save(path, kind, dpi=(300, 300), **options)


def shuffled_palette(pixels, path, kind):
    shades = np.random.default_rng(0).permutation(256).astype(np.uint8)
    indexed = Image.fromarray(np.argsort(shades).astype(np.uint8)[pixels])
    indexed.putpalette(np.repeat(shades, 3).tobytes())
    indexed.save(path, kind)


def exif(pixels, path, kind, orientation, depth=8):
    turn = Image.Transpose
    stored = Image.fromarray(pixels if depth == 8 else deep(pixels, depth))
    if orientation > 1:
        undo = (turn.FLIP_LEFT_RIGHT, turn.ROTATE_180, turn.FLIP_TOP_BOTTOM)
        undo += (turn.TRANSPOSE, turn.ROTATE_90, turn.TRANSVERSE, turn.ROTATE_270)
        stored = stored.transpose(undo[orientation - 2])
    tags = Image.Exif()
    tags[274] = orientation
    stored.save(path, kind, exif=tags, quality=92) if kind == "JPEG" else stored.save(
        path, kind, exif=tags, compress_level=1
    )


def opencv(pixels, path, suffix, *options):
    path.write_bytes(cv2.imencode(suffix, pixels, options)[1])


def tiff(pixels, path, **options):
    tifffile.imwrite(path, pixels, **options)


def packed_tiff(pixels, path):
    """Twelve bits a pixel, with nothing between them."""
    bits = np.unpackbits(deep(pixels, kind=">u2")[..., None].view(np.uint8), axis=2)
    rows = np.packbits(bits[..., 4:].reshape(len(pixels), -1), axis=1)
    tifffile.imwrite(path, rows, metadata=None)
    with tifffile.TiffFile(path, mode="r+") as file:
        file.pages[0].tags["ImageWidth"].overwrite(pixels.shape[1])
        file.pages[0].tags["BitsPerSample"].overwrite(12)


def transparent_margin(pixels, path):
    """The margin holds noise, which a viewer does not show."""
    margin = len(pixels) // 8
    shown = np.pad(np.full_like(pixels, 255), margin)
    noise = np.random.default_rng(0).integers(256, size=shown.shape, dtype=np.uint8)
    grey = np.where(shown, np.pad(pixels, margin), noise)
    opencv(np.dstack([thrice(grey), shown]), path, ".png")
    return Placing(shift=(margin, margin))


def dicom(pixels, path, photometric="MONOCHROME2", **attributes):
    write_dicom(path, pixels, photometric, **attributes)


def dicom_in(syntax, pixels, path, bits=12):
    """Compressed by GDCM, or given another byte order."""
    dicom(deep(pixels, bits), path, BitsStored=bits, HighBit=bits - 1)
    reader, writer = gdcm.ImageReader(), gdcm.ImageWriter()
    reader.SetFileName(str(path))
    assert reader.Read()
    change = gdcm.ImageChangeTransferSyntax()
    change.SetTransferSyntax(gdcm.TransferSyntax(gdcm.TransferSyntax.GetTSType(syntax)))
    change.SetInput(reader.GetImage())
    if syntax == uid.JPEGExtended12Bit:
        codec = gdcm.JPEGCodec()
        codec.SetLossless(False)
        codec.SetQuality(95)
        change.SetUserCodec(codec)
    assert change.Change()
    writer.SetFileName(str(path))
    writer.SetFile(reader.GetFile())
    writer.SetImage(change.GetOutput())
    assert writer.Write()


def dicom_as(syntax, pixels, path, bare=False):
    dataset = pydicom.dcmread(write_dicom(path, deep(pixels)))
    if not syntax.is_little_endian:
        dataset.PixelData = deep(pixels, kind=">u2").tobytes()
    dataset.file_meta.TransferSyntaxUID = syntax
    if bare:
        dataset.preamble = None
        del dataset.file_meta
    pydicom.dcmwrite(
        path,
        dataset,
        implicit_vr=syntax.is_implicit_VR,
        little_endian=syntax.is_little_endian,
        force_encoding=bare or not syntax.is_little_endian,
    )


def dicom_jpeg(pixels, path, colour=False):
    source = thrice(pixels) if colour else pixels
    dataset = pydicom.dcmread(
        write_dicom(path, source, "RGB" if colour else "MONOCHROME2")
    )
    frame = BytesIO()
    Image.fromarray(source).save(frame, "JPEG", quality=92, subsampling=1)
    dataset.PixelData = encapsulate([frame.getvalue()], fragments_per_frame=3)
    dataset["PixelData"].is_undefined_length = True
    dataset.file_meta.TransferSyntaxUID = uid.JPEGBaseline8Bit
    if colour:
        dataset.PhotometricInterpretation = "YBR_FULL_422"
    dataset.save_as(path)


def dicom_table(pixels, path, keyword, bits):
    """Stored back to front, which only the table puts right."""
    table = Dataset()
    table.add_new("LUTDescriptor", "US", [4096, 0, bits])
    entries = np.linspace(2**bits - 1, 0, 4096).round().astype("<u2")
    table.add_new("LUTData", "OW", entries.tobytes())
    dicom(deep(255 - pixels), path, **{keyword: [table]})


def dicom_window(pixels, path):
    """The window also hides a label that is far brighter than any bone."""
    stored = deep(pixels, kind="i2", offset=-2000)
    stored[np.unravel_index(pixels.argmax(), pixels.shape)] = 30000
    window = {"WindowCenter": [195, 0], "WindowWidth": [8191, 9]}
    dicom(stored, path, RescaleSlope=2, RescaleIntercept=100, **window)


def dicom_oblong(pixels, path, aspect):
    height, width = pixels.shape
    size = (
        (width, round(height * aspect))
        if aspect > 1
        else (round(width / aspect), height)
    )
    stretched = cv2.resize(deep(pixels), size, interpolation=cv2.INTER_CUBIC)
    zoom = np.divide(size, (width, height))
    dicom(stretched, path, ImagerPixelSpacing=list((0.1 / zoom[::-1]).round(7)))
    return Placing(tuple(zoom))


def screenshot(pixels, path, screen=(1920, 1080), light=False):
    """A viewer's window, with its tools, a patient list and a strip of thumbnails."""
    width, height = screen
    unit = height // 54
    paper, ink = ((240, 236, 232), (30,) * 3) if light else ((56, 48, 44), (225,) * 3)
    window = np.full((height, width, 3), paper, np.uint8)
    window[3 * unit : -2 * unit, 18 * unit : -10 * unit] = 0
    window[:unit] = 160, 90, 20
    for x in range(unit, width // 2, 2 * unit):
        cv2.rectangle(
            window, (x, unit + 6), (x + unit, 2 * unit + 6), (40, 170, 230), -1
        )
    for row in range(4, 50, 2):
        text = f"Study {row * 7919 % 1000}  lateral  2021-0{row % 9 + 1}"
        cv2.putText(window, text, (unit, row * unit), 0, unit / 36, ink, 1, cv2.LINE_AA)
    thumbnail = cv2.resize(pixels, (7 * unit, 8 * unit), interpolation=cv2.INTER_AREA)
    for top in range(4 * unit, 34 * unit, 10 * unit):
        window[top : top + 8 * unit, -8 * unit : -unit] = thumbnail[..., None]
    zoom = min(48 * unit / len(pixels), (width - 30 * unit) / pixels.shape[1])
    size = np.round(np.array(pixels.shape[::-1]) * zoom).astype(int)
    left, top = (width + 8 * unit - size[0]) // 2, 3 * unit + unit // 2
    shown = cv2.resize(pixels, size, interpolation=cv2.INTER_AREA)
    window[top : top + size[1], left : left + size[0]] = shown[..., None]
    cv2.putText(
        window, "W 4096 L 2048", (left, top + unit), 0, unit / 36, (0, 230, 230)
    )
    opencv(window, path, ".png")
    return Placing(tuple(size / pixels.shape[::-1]), (left, top))


def film(pixels, path, lid=250):
    """On a scanner's glass, off centre, with a clear rim, a label, tint and grain."""
    rng = np.random.default_rng(0)
    rim = len(pixels) // 30
    sheet = np.pad(pixels, rim, constant_values=215)
    scan = np.pad(sheet, ((2 * rim, 9 * rim), (5 * rim, 3 * rim)), constant_values=lid)
    scan[-8 * rim : -5 * rim, 6 * rim : 18 * rim] = 120
    cv2.putText(
        scan, "No. 4711", (7 * rim, len(scan) - 6 * rim), 0, rim / 18, 10, rim // 9
    )
    grain = 3 * rng.standard_normal(scan.shape, np.float32)
    shade = np.linspace(0.94, 1, scan.shape[1], dtype=np.float32)
    grey = (12 + 0.93 * scan.astype(np.float32)) * shade + grain
    tinted = np.dstack([cv2.convertScaleAbs(grey, alpha=a) for a in (1, 0.95, 0.88)])
    opencv(tinted, path, ".jpg", cv2.IMWRITE_JPEG_QUALITY, 90)
    return Placing(shift=(6 * rim, 3 * rim))


def after(change, write, **options):
    return lambda pixels, path: write(change(pixels), path, **options)


def negative(pixels):
    return deep(255 - pixels)


def with_alpha(pixels):
    return np.dstack([deep(pixels)] * 3 + [np.full(pixels.shape, 65535, "u2")])


SYNTAXES = {
    "RLE": uid.RLELossless,
    "JPEG 12-bit": uid.JPEGExtended12Bit,
    "lossless jpeg": uid.JPEGLosslessSV1,
    "jpeg-ls": uid.JPEGLSLossless,
    "jpeg 2000": uid.JPEG2000Lossless,
}
VARIANTS = {
    "JPEG colour": partial(picture, kind="JPEG", mode="RGB", quality=90),
    "JPEG CMYK": partial(picture, kind="JPEG", mode="CMYK", quality=90),
    "JPEG progressive": partial(picture, kind="JPEG", quality=90, progressive=True),
    "JPEG restarts": partial(picture, kind="JPEG", quality=90, restart_marker_rows=1),
    "BMP RGB": partial(picture, kind="BMP", mode="RGB"),
    "BMP RGBA": partial(picture, kind="BMP", mode="RGBA"),
    **{
        f"{k} palette": partial(shuffled_palette, kind=k)
        for k in ("BMP", "PNG", "TIFF")
    },
    "PNG grey and alpha": partial(picture, kind="PNG", mode="LA", compress_level=1),
    "PNG transparent margin": transparent_margin,
    "PNG 12-bit": after(deep, opencv, suffix=".png"),
    "PNG 12-bit RGBA": after(with_alpha, opencv, suffix=".png"),
    "TIFF LZW": partial(picture, kind="TIFF", compression="tiff_lzw"),
    "TIFF 12-bit packed": packed_tiff,
    "TIFF 12-bit RGB LZW": after(lambda p: thrice(deep(p)), opencv, suffix=".tif"),
    "TIFF 16-bit big-endian": after(partial(deep, bits=16), tiff, byteorder=">"),
    "TIFF white is zero": after(negative, tiff, photometric="miniswhite"),
    "TIFF planes": after(
        lambda p: np.stack([deep(p)] * 3),
        tiff,
        photometric="rgb",
        planarconfig="separate",
    ),
    "TIFF 32-bit": after(partial(deep, bits=32, kind="u4"), tiff, byteorder=">"),
    "TIFF signed": after(
        partial(deep, kind="i4", offset=-(2**30)),
        tiff,
        byteorder=">",
        compression="zlib",
    ),
    "TIFF float": after(
        lambda p: p / np.float32(255), tiff, byteorder=">", tile=(64, 64)
    ),
    "TIFF tiny doubles": after(lambda p: p * 1e-9, tiff, bigtiff=True),
    **{
        f"{kind} {depth}-bit EXIF {n}": partial(
            exif, kind=kind, orientation=n, depth=depth
        )
        for kind, depth in (("JPEG", 8), ("PNG", 8), ("TIFF", 8), ("TIFF", 16))
        for n in range(1, 9)
    },
    "DICOM": after(deep, dicom),
    "DICOM RGB": after(thrice, dicom, photometric="RGB"),
    "DICOM big-endian": partial(dicom_as, uid.ExplicitVRBigEndian),
    "DICOM deflated": partial(dicom_as, uid.DeflatedExplicitVRLittleEndian),
    "DICOM bare": partial(dicom_as, uid.ImplicitVRLittleEndian, bare=True),
    "DICOM JPEG": dicom_jpeg,
    "DICOM JPEG colour": partial(dicom_jpeg, colour=True),
    **{f"DICOM {name}": partial(dicom_in, each) for name, each in SYNTAXES.items()},
    "DICOM window": dicom_window,
    "DICOM negative slope": after(
        negative,
        dicom,
        RescaleSlope=-1,
        RescaleIntercept=4095,
        WindowCenter=2048,
        WindowWidth=4096,
    ),
    "DICOM modality table": partial(
        dicom_table, keyword="ModalityLUTSequence", bits=16
    ),
    "DICOM window table": partial(dicom_table, keyword="VOILUTSequence", bits=8),
    "DICOM MONOCHROME1": after(negative, dicom, photometric="MONOCHROME1"),
    "DICOM inverse": after(negative, dicom, PresentationLUTShape="INVERSE"),
    "DICOM inverse twice": after(
        negative,
        dicom,
        photometric="MONOCHROME1",
        PresentationLUTShape="INVERSE",
        WindowCenter=2048,
        WindowWidth=4096,
    ),
    "DICOM oblong, wide": partial(dicom_oblong, aspect=1.5),
    "DICOM oblong, tall": partial(dicom_oblong, aspect=0.8),
    "screenshot, dark": screenshot,
    "screenshot, light": partial(screenshot, light=True),
    "screenshot, 4K": partial(screenshot, screen=(3840, 2160)),
    "screenshot, laptop": partial(screenshot, screen=(1366, 768)),
    "film, white lid": film,
    "film, black lid": partial(film, lid=5),
}
