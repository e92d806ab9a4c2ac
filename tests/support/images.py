from io import BytesIO

from PIL import Image


def build_image_bytes(size=(300, 200), kind="PNG", mode="RGB", **options):
    file = BytesIO()
    Image.linear_gradient("L").resize(size).convert(mode).save(file, kind, **options)
    return file.getvalue()
