"""The simulator's truth about a scene, under the pack's names. Only the stand-in, the judge and the labels read it."""

from itertools import product
from typing import Any, NamedTuple

import mujoco
import numpy as np

from robomemarena.tasks import DRAWERS
from tabletop.panda import Vector

UP = np.array([0.0, 0.0, 1.0])
CORNERS = np.array(list(product([-1.0, 1.0], repeat=3)))
ITEMS = {
    "butter": "butter_1",
    "chocolate": "chocolate_pudding_1",
    "cookies": "cookies_1",
    "cream": "cream_cheese_1",
    "milk": "milk_1",
    "orange juice": "orange_juice_1",
    "popcorn": "popcorn_1",
    "tomato sauce": "tomato_sauce_1",
    "wine": "wine_bottle_1",
}
PLACES = {
    "basket": ["basket_1"],
    "bowl drainer": ["bowl_drainer_1"],
    "frypan": ["frypan_1", "chefmate_8_frypan_1"],
    "mug": ["red_coffee_mug_1", "white_yellow_mug_1"],
    "plate1": ["plate_1"],
    "plate2": ["plate_2"],
    "microwave": ["microwave_1"],
}
DOOR = "microwave_1_microdoorroot"
TABLE_HEIGHT = 0.42


class Box(NamedTuple):
    centre: Vector
    halves: Vector
    axes: Vector = np.eye(3)

    @classmethod
    def around(cls, points: Vector) -> "Box":
        return cls((points.max(axis=0) + points.min(axis=0)) / 2, np.ptp(points, axis=0) / 2)

    @property
    def corners(self) -> Vector:
        return np.asarray(self.centre + (CORNERS * self.halves) @ self.axes.T)

    @property
    def top(self) -> float:
        return float(self.corners[:, 2].max())

    @property
    def bottom(self) -> float:
        return float(self.corners[:, 2].min())

    def holds(self, points: Vector, margin: float = 0.0) -> Any:
        return (np.abs((points - self.centre) @ self.axes) <= self.halves + margin).all(axis=-1)


class Things:
    def __init__(self, model: mujoco.MjModel, data: mujoco.MjData) -> None:
        self.model, self.data = model, data
        known = {name: [body] for name, body in ITEMS.items()} | PLACES
        self._bodies = {name: f"{it}_main" for name in known for it in known[name] if self._has(f"{it}_main")}
        self.items = [it for it in self._bodies if it in ITEMS]
        self.places = [it for it in self._bodies if it in PLACES]
        self.cabinets = [f"cabinet{it}" for it in (1, 2) if self._has(f"wooden_cabinet_{it}_main")]
        self.drawers = DRAWERS if len(self.cabinets) == 1 else []
        self._shapes = {name: self._shape(body) for name, body in self._bodies.items()}
        self._pads = [model.body(f"gripper0_finger_joint{it}_tip").id for it in (1, 2)]

    @property
    def hand(self) -> Vector:
        """The point between the fingers."""
        return np.array(self.data.site("gripper0_grip_site").xpos)

    @property
    def attitude(self) -> Vector:
        """A column for each of the hand's axes. It approaches along z, and its fingers open along y."""
        return np.array(self.data.body("robot0_right_hand").xmat).reshape(3, 3)

    @property
    def width(self) -> float:
        return float(sum(abs(self.data.joint(f"gripper0_finger_joint{it}").qpos[0]) for it in (1, 2)))

    def box(self, name: str) -> Box:
        if name in self.cabinets:
            top = self.data.site(f"wooden_cabinet_{name[-1]}_top_side")
            return Box(top.xpos.copy(), np.array([0.125, 0.094, 0.002]))
        body, shape = self.data.body(self._bodies[name]), self._shapes[name]
        axes = body.xmat.reshape(3, 3).copy()
        if name in ("frypan", "mug"):
            # Without its handle.
            shape = Box(shape.centre * UP, np.array([*2 * [shape.halves[:2].min()], shape.halves[2]]))
        return Box(body.xpos + axes @ shape.centre, shape.halves, axes)

    def room(self, place: str) -> Box:
        """Where an item's centre is, once it is in or on the place."""
        if place in DRAWERS:
            return Box(self._site(place).xpos.copy(), np.array([0.102, 0.076, 0.035]))
        if place == "microwave":
            return Box(self.data.site("microwave_1_heating_region").xpos.copy(), np.array([0.14, 0.098, 0.08]))
        if place == "table":
            return Box((TABLE_HEIGHT + 0.05) * UP, np.array([0.4, 0.7, 0.05]))
        box = self.box(place)
        return Box.around(np.vstack([box.corners, box.centre + (box.top - box.centre[2] + 0.08) * UP]))

    def joint(self, name: str) -> Any:
        level = f"wooden_cabinet_1_{name.split()[0]}_level"
        return self.data.joint("microwave_1_microjoint" if name == "microwave" else level)

    def opening(self, name: str) -> float:
        """A drawer's in metres, and the microwave's in radians."""
        return -float(self.joint(name).qpos[0])

    def handle(self, name: str) -> Box:
        if name == "microwave":
            door = self.data.body(DOOR)
            axes = door.xmat.reshape(3, 3).copy()
            return Box(door.xpos + axes @ [0.2375, -0.054, 0.0], np.array([0.012, 0.012, 0.075]), axes)
        return Box(self._site(name).xpos + np.array([-0.006, -0.112, -0.005]), np.array([0.045, 0.012, 0.01]))

    def floor(self, drawer: str) -> Box:
        """The part that has come out of the cabinet, and that the drawer's own side does not hide from the camera."""
        out = min(self.opening(drawer), 0.15)
        return Box(
            self._site(drawer).xpos + np.array([-0.035, out / 2 - 0.076, -0.021]), np.array([0.065, out / 2, 0.01])
        )

    def is_touched(self, item: str) -> bool:
        """By either finger."""
        pairs = self.model.geom_bodyid[self.data.contact.geom]
        fingers = [*self._pads, *self.model.body_parentid[self._pads]]
        is_item = (pairs == self.model.body(self._bodies[item]).id).any(axis=1)
        return bool((is_item & np.isin(pairs, fingers).any(axis=1)).any())

    def speed(self, item: str) -> float:
        return float(np.linalg.norm(self.free_joint(item).qvel[:3]))

    def shift(self, item: str, by: Vector) -> None:
        self.free_joint(item).qpos[:3] += by
        mujoco.mj_forward(self.model, self.data)

    def free_joint(self, item: str) -> Any:
        return self.data.joint(f"{ITEMS[item]}_joint0")

    def _site(self, drawer: str) -> Any:
        return self.data.site(f"wooden_cabinet_1_{drawer.split()[0]}_region")

    def _has(self, body: str) -> bool:
        return bool(mujoco.mj_name2id(self.model, mujoco.mjtObj.mjOBJ_BODY, body) >= 0)

    def _shape(self, name: str) -> Box:
        """Around its collision geoms, in its own frame."""
        model, data, body = self.model, self.data, self.data.body(name)
        geoms = np.flatnonzero((model.geom_bodyid == body.id) & (model.geom_group == 0))
        boxes = [Box(*np.split(model.geom_aabb[it], 2)).corners for it in geoms]
        points = [
            data.geom_xpos[it] + box @ data.geom_xmat[it].reshape(3, 3).T for it, box in zip(geoms, boxes, strict=True)
        ]
        return Box.around((np.vstack(points) - body.xpos) @ body.xmat.reshape(3, 3))
