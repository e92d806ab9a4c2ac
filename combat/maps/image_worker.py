"""Subprocess of `images`: converts the image on stdin, and writes the result or error as MessagePack."""

import sys
import warnings
from io import BytesIO
from typing import IO

import msgspec
from PIL import Image, ImageFile, ImageOps, UnidentifiedImageError

from combat.exceptions import UserError
from combat.maps.images import FORMATS, FULL_SIDE, MAX_MEGAPIXELS, MIN_SIDE, SMALL_SIDE, ConvertedImage

PIXEL_LIMIT_MESSAGE = f"The image has more than {MAX_MEGAPIXELS} megapixels. Scale it down first."


def convert_image(file: IO[bytes]) -> ConvertedImage:
    image = _decode_image(file)
    if min(image.size) < MIN_SIDE:
        raise UserError(f"The image is too small or too narrow: each side needs at least {MIN_SIDE} pixels.")
    size, full = image.size, _encode_webp(image)
    image.thumbnail((SMALL_SIDE, SMALL_SIDE))
    return ConvertedImage(size, full, _encode_webp(image))


def _decode_image(file: IO[bytes]) -> Image.Image:
    """Return an upright RGB or RGBA image of at most `FULL_SIDE` pixels a side."""
    try:
        with Image.open(file, formats=FORMATS) as source:
            if source.width * source.height > MAX_MEGAPIXELS * 10**6:
                raise UserError(PIXEL_LIMIT_MESSAGE)
            image = _normalize_mode(source)
            image.thumbnail((FULL_SIDE, FULL_SIDE))
            return ImageOps.exif_transpose(image).convert("RGBA" if image.has_transparency_data else "RGB")
    except Image.DecompressionBombError:
        raise UserError(PIXEL_LIMIT_MESSAGE) from None
    except UnidentifiedImageError:
        raise UserError("The file is not a PNG, JPEG or WebP image.") from None
    except OSError, SyntaxError, ValueError:
        raise UserError("The image is damaged or truncated.") from None


def _normalize_mode(source: ImageFile.ImageFile) -> Image.Image:
    """Return `source` with 8-bit channels that can be interpolated, and any transparency as alpha.

    Pillow resizes modes 1 and P by dropping pixels, and clips 16-bit values instead of scaling them.
    """
    if source.mode == "I;16":
        return _reduce_16_bit_greyscale(source)
    if source.mode == "P":
        source.load()  # A palette's alpha is unknown until then.
        return source.convert("RGBA" if source.has_transparency_data else "RGB")
    if "transparency" in source.info:
        if source.tile[0].args == "RGB;16B":  # Pillow reduces the samples to 8 bits, but not this colour.
            source.info["transparency"] = tuple(sample >> 8 for sample in source.info["transparency"])
        return source.convert("RGBA" if source.mode == "RGB" else "LA")
    return source.convert("L") if source.mode == "1" else source


def _reduce_16_bit_greyscale(source: Image.Image) -> Image.Image:
    values, samples = range(2**16), source.convert("I")
    image = samples.point([round(value / 257) for value in values], "L")
    if (color_key := image.info.pop("transparency", None)) is not None:
        image.putalpha(samples.point([0 if value == color_key else 255 for value in values], "L"))
    return image


def _encode_webp(image: Image.Image) -> bytes:
    output = BytesIO()
    image.save(output, "WEBP", quality=80, method=2)
    return output.getvalue()


def main() -> None:
    warnings.simplefilter("ignore", Image.DecompressionBombWarning)  # `MAX_MEGAPIXELS` is lower
    result: ConvertedImage | str
    try:
        result = convert_image(sys.stdin.buffer)
    except UserError as error:
        result = str(error)
    sys.stdout.buffer.write(msgspec.msgpack.encode(result))


if __name__ == "__main__":
    main()
