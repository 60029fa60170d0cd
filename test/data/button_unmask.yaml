# RoboMME (Dai et al., 2026; Apache-2.0): ButtonUnmask, train episode 0, as its planner solves it.
bag: button_unmask.mcap
pack: robomme
instruction: first press the button, then pick up the container hiding the red cube
execution_start: 0.0
