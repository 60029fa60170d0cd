"""Pictures of a copy of the scene's state, so that the physics need not wait for them."""

from typing import NamedTuple

import mujoco
import numpy as np
from numpy.typing import NDArray

from tabletop.frame import HEIGHT, WIDTH
from tabletop.panda import PandaScene, Pixels, Vector

SIZES = {"camera": (HEIGHT, WIDTH), "wrist_camera": (54, 96)}


class Snapshot(NamedTuple):
    qpos: Vector
    mocap_pos: Vector

    @classmethod
    def of(cls, scene: PandaScene) -> "Snapshot":
        return cls(scene.data.qpos.copy(), scene.data.mocap_pos.copy())


class Camera:
    """To be made, used and closed by one thread."""

    def __init__(self, model: mujoco.MjModel, name: str = "camera", size: tuple[int, int] | None = None) -> None:
        self._model, self._data, self._name = model, mujoco.MjData(model), name
        self._renderer = mujoco.Renderer(model, *(size or SIZES[name]), max_geom=200)
        for effect in ("SHADOW", "REFLECTION", "SKYBOX", "HAZE"):
            self._renderer.scene.flags[getattr(mujoco.mjtRndFlag, f"mjRND_{effect}")] = False

    def picture(self, snapshot: Snapshot) -> Pixels:
        self._data.qpos, self._data.mocap_pos = snapshot
        mujoco.mj_kinematics(self._model, self._data)
        mujoco.mj_comPos(self._model, self._data)
        mujoco.mj_camlight(self._model, self._data)
        self._renderer.update_scene(self._data, self._name)
        return np.asarray(self._renderer.render())

    def depth(self) -> NDArray[np.float32]:
        """The metres along the camera's axis at each pixel of the last picture. It sees through glass."""
        for geom in self._renderer.scene.geoms[: self._renderer.scene.ngeom]:
            geom.size[:] *= geom.rgba[3] == 1
        self._renderer.enable_depth_rendering()
        metres = self._renderer.render()
        self._renderer.disable_depth_rendering()
        return np.asarray(metres)

    def mask(self) -> NDArray[np.int32]:
        """The body at each pixel of the last picture."""
        self._renderer.enable_segmentation_rendering()
        geoms = self._renderer.render()[..., 0]
        self._renderer.disable_segmentation_rendering()
        return np.asarray(self._model.geom_bodyid[np.maximum(geoms, 0)])

    def close(self) -> None:
        self._renderer.close()
