"""Routes for any body on a changing level."""

from waymind.paths.finder import Pathfinder
from waymind.paths.flow_field import FlowField
from waymind.paths.path import Crossing, Path
from waymind.paths.reach import Reach
from waymind.paths.records import PathStatus

__all__ = ["Crossing", "FlowField", "Path", "PathStatus", "Pathfinder", "Reach"]
