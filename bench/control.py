"""The executor's timing, with default parameters and a policy that takes 300 ms."""

import gc
import random
import time
from pathlib import Path

import numpy as np
from std_srvs.srv import Trigger

from rig.arm import START, driven, seconds, swing

CYCLE, STOPS = 0.01, 20


def timing(scratch: Path) -> dict[str, float]:
    # A collection over the kept commands would stall this process's joint states, and the executor would hold.
    gc.disable()
    with driven(scratch, swing(speed=0.1), latency=0.3) as (_, arm, _):
        arm.place(6, -1.7)
        arm.begin()
        arm.await_motion()
        time.sleep(1)
        began = time.time()
        time.sleep(30)
        steady = [(at, command) for at, command in arm.commands if at > began]

    # The stops come at the speed limit, from which braking takes longest.
    with driven(scratch, swing(speed=1.0), latency=0.3) as (_, arm, _):
        arm.begin()
        stop, delays, speeds = arm.client.node.create_client(Trigger, "gamma/stop"), [], []
        for _ in range(STOPS):
            arm.await_motion()
            time.sleep(random.uniform(0.5, 0.9))
            asked = time.time()
            stop.call_async(Trigger.Request())
            time.sleep(0.4)
            last = arm.commands[-1][1]
            delays.append(seconds(last.header.stamp) + seconds(last.points[-1].time_from_start) - asked)
            speeds.append(abs(last.points[0].velocities[len(START) - 1]))
            arm.client.call(Trigger, "gamma/resume")

    intervals = np.diff([at for at, _ in steady])
    velocities = np.array([command.points[0].velocities[6] for _, command in steady])
    return {
        "jitter_p99_ms": 1000 * float(np.percentile(abs(intervals - CYCLE), 99)),
        "longest_interval_ms": 1000 * float(intervals.max()),
        "slowest_over_mean_speed": float(velocities.min() / velocities.mean()),
        "stop_max_ms": 1000 * max(delays),
        "stop_median_ms": 1000 * float(np.median(delays)),
        "speed_at_stop": float(np.median(speeds)),
    }
