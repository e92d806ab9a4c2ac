import struct
import zlib
from io import BytesIO

import pytest
from PIL import Image, ImageDraw

from combat.maps.image_worker import convert_image
from combat.maps.images import FULL_SIDE

GREYSCALE, RGB, PALETTE, GREYSCALE_ALPHA, RGBA = 0, 2, 3, 4, 6  # PNG colour types


def convert_bytes(content):
    return Image.open(BytesIO(convert_image(BytesIO(content)).full)).convert("RGBA")


def encode_image(image, file_format="PNG", **options):
    file = BytesIO()
    image.save(file, file_format, **options)
    return file.getvalue()


def build_png(color_type, depth, left, right, **chunks):
    """A 64-pixel square whose halves have the given samples. Pillow cannot write most of these depths."""
    bits = "".join(f"{sample:0{depth}b}" for sample in left * 32 + right * 32)
    row = b"\0" + int(bits, 2).to_bytes(len(bits) // 8)
    header = struct.pack(">IIBBBBB", 64, 64, depth, color_type, 0, 0, 0)
    content = b"\x89PNG\r\n\x1a\n"
    for name, data in {"IHDR": header, **chunks, "IDAT": zlib.compress(row * 64), "IEND": b""}.items():
        body = name.encode() + data
        content += len(data).to_bytes(4) + body + zlib.crc32(body).to_bytes(4)
    return content


@pytest.mark.parametrize("is_transparent", [False, True])
@pytest.mark.parametrize(
    ("color_type", "depth"),
    [(GREYSCALE, depth) for depth in (2, 4, 8, 16)]
    + [(PALETTE, depth) for depth in (1, 2, 4, 8)]
    + [(color_type, depth) for color_type in (RGB, GREYSCALE_ALPHA, RGBA) for depth in (8, 16)],
)
def test_every_png_type_keeps_its_brightness_and_transparency(color_type, depth, is_transparent):
    maximum, chunks = 2**depth - 1, {}
    channel_count = 3 if color_type in (RGB, RGBA) else 1
    left, right = [maximum // 3] * channel_count, [2 * maximum // 3 - (depth == 16) * 50] * channel_count
    if color_type == PALETTE:
        left, right, chunks = [0], [1], {"PLTE": bytes([85] * 3 + [170] * 3)}
    if color_type in (GREYSCALE_ALPHA, RGBA):
        left, right = [*left, maximum], [*right, 0 if is_transparent else maximum]
    elif is_transparent:
        chunks["tRNS"] = (
            b"\xff\0" if color_type == PALETTE else b"".join(sample.to_bytes(2) for sample in right)
        )
    image = convert_bytes(build_png(color_type, depth, left, right, **chunks))
    assert image.getpixel((8, 32)) == pytest.approx((85, 85, 85, 255), abs=3)
    if is_transparent:
        assert image.getpixel((56, 32))[3] == 0
    else:
        assert image.getpixel((56, 32)) == pytest.approx((170, 170, 170, 255), abs=3)


def test_a_palette_keeps_its_partial_transparency():
    image = convert_bytes(build_png(PALETTE, 8, [0], [1], PLTE=bytes(6), tRNS=bytes([200, 100])))
    assert [image.getpixel((x, 32))[3] for x in (8, 56)] == [200, 100]


def test_a_1_bit_png_keeps_its_transparency():
    image = convert_bytes(build_png(GREYSCALE, 1, [0], [1], tRNS=b"\0\1"))
    assert [image.getpixel((x, 32))[3] for x in (8, 56)] == [255, 0]


@pytest.mark.parametrize(
    ("mode", "options"), [("1", {}), ("P", {}), ("P", {"transparency": 7}), ("L", {}), ("RGB", {})]
)
def test_downscaling_keeps_every_thin_line(mode, options):
    source, columns = Image.new("L", (2 * FULL_SIDE, 80), 255), range(20, 2 * FULL_SIDE - 20, 41)
    for x in columns:
        ImageDraw.Draw(source).line([(x, 0), (x, 80)], 0)
    image = convert_bytes(encode_image(source.convert(mode), **options))
    assert [x for x in columns if image.getpixel((x // 2, 20))[0] > 200] == []


def test_a_cmyk_jpeg_keeps_its_color():
    image = convert_bytes(encode_image(Image.new("CMYK", (64, 64), (0, 255, 255, 55)), "JPEG"))
    assert image.getpixel((32, 32)) == pytest.approx((200, 0, 0, 255), abs=5)
