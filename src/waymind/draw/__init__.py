"""Debug drawing: onto a pygame surface, into a Pillow image, or through a `Canvas` of your own."""

from waymind.draw.camera import Camera
from waymind.draw.canvas import Canvas
from waymind.draw.pictures import LAYERS, image, overlay, paint

__all__ = ["LAYERS", "Camera", "Canvas", "image", "overlay", "paint"]
