# RoboMME (Dai et al., 2026; Apache-2.0): VideoRepick, train episode 0, as its planner solves it.
bag: repick.mcap
pack: robomme
instruction: watch the video carefully, then repeatedly pick up and put down the same block that was previously
  picked up for two times, finally put it down and press the button to stop
execution_start: 16.05
