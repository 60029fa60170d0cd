"""Someone else's detector, which publishes `vision_msgs/Detection2DArray`."""

from typing import Any

import numpy as np
from rosbags.typesys import get_types_from_msg

from .episodes import SECOND, TYPES, Record, header, message

DETECTIONS = "/detections"
FIELDS = {
    "Point2D": "float64 x\nfloat64 y",
    "Pose2D": "Point2D position\nfloat64 theta",
    "BoundingBox2D": "Pose2D center\nfloat64 size_x\nfloat64 size_y",
    "ObjectHypothesis": "string class_id\nfloat64 score",
    "ObjectHypothesisWithPose": "ObjectHypothesis hypothesis\ngeometry_msgs/PoseWithCovariance pose",
    "Detection2D": "std_msgs/Header header\nObjectHypothesisWithPose[] results\nBoundingBox2D bbox\nstring id",
    "Detection2DArray": "std_msgs/Header header\nDetection2D[] detections",
}
for kind, fields in FIELDS.items():
    TYPES.register(get_types_from_msg(fields, f"vision_msgs/msg/{kind}"))


def box(scores: dict[str, float], x: float, y: float, size_x: float, size_y: float, theta: float = 0.0) -> Any:
    origin = message("geometry_msgs/Point", x=0.0, y=0.0, z=0.0)
    upright = message("geometry_msgs/Quaternion", x=0.0, y=0.0, z=0.0, w=1.0)
    pose = message("geometry_msgs/Pose", position=origin, orientation=upright)
    unknown = message("geometry_msgs/PoseWithCovariance", pose=pose, covariance=np.zeros(36))
    hypotheses = [message("vision_msgs/ObjectHypothesis", class_id=name, score=it) for name, it in scores.items()]
    results = [message("vision_msgs/ObjectHypothesisWithPose", hypothesis=it, pose=unknown) for it in hypotheses]
    center = message("vision_msgs/Pose2D", position=message("vision_msgs/Point2D", x=x, y=y), theta=theta)
    bbox = message("vision_msgs/BoundingBox2D", center=center, size_x=size_x, size_y=size_y)
    return message("vision_msgs/Detection2D", header=header(0), results=results, bbox=bbox, id="")


def published(stamp: int, boxes: list[Any], delay: float = 0.3, topic: str = DETECTIONS) -> Record:
    """The message for the image of this stamp, which comes `delay` seconds after it."""
    array = message("vision_msgs/Detection2DArray", header=header(stamp), detections=boxes)
    return Record(stamp + round(delay * SECOND), topic, array)


def stamp_of(view: Any) -> int:
    return int(view.stamp.sec * SECOND + view.stamp.nanosec)


def views_of(windows: list[Any]) -> dict[int, list[Any]]:
    """Each frame's detections, by its stamp. A window's repeat of the last one's frame is left out."""
    return {stamp_of(view): view.detections for window in reversed(windows) for view in window.views}


def as_box(found: Any) -> Any:
    """One of gamma's detections, whose whole numbers are pixels' centres."""
    return box({found.class_name: found.score}, found.col + 0.5, found.row + 0.5, found.width, found.height)
