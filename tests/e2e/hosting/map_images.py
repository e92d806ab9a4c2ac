"""Map images of random noise, which no format compresses."""

import random
from io import BytesIO

from PIL import Image

from tests.support.clients import find_in_response


def build_map_fields(name):
    return {"name": name, "width": 40, "height": 40}


def build_map_files(side_pixels):
    pixels = random.Random(0).randbytes(3 * side_pixels**2)
    image_file = BytesIO()
    Image.frombytes("RGB", (side_pixels, side_pixels), pixels).save(image_file, "PNG", compress_level=0)
    return {"picture": ("noise.png", image_file.getvalue())}


def upload_map_image(gm_device, side_pixels):
    """Create a map, and return the path of its full-size image."""
    path = f"/campaigns/{gm_device.campaign}/maps/"
    editor = gm_device.http.post(path, data=build_map_fields("Noise"), files=build_map_files(side_pixels))
    return find_in_response(r'"(/campaigns/[^"]+/full\.webp)"', editor)
